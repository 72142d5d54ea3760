package schedule

import (
	"fmt"
	"slices"
	"time"

	"saltgate/internal/value"
)

// windows are the times at which a job may not take its turn, and its extra turns.
type windows struct {
	only, skip   *span
	invert       bool
	after, until *moment
	// afterSkip makes up for turns lost to skip, once, when it ends.
	afterSkip bool
	// instead is the function that runs in place of a skipped turn.
	instead        string
	skipped, extra []time.Time
}

type span struct{ start, end moment }

func (s *span) holds(now time.Time) bool {
	start := s.start.on(now)
	if s.start.weekday != nil && start.After(now) {
		start = start.AddDate(0, 0, -7)
	}
	if s.end.weekday != nil {
		return !now.Before(start) && !now.After(s.end.next(start))
	}
	return !now.Before(start) && !now.After(s.end.on(now))
}

func (r *reader) windows(p *plan, all *value.Dict) {
	skip, own := r.def.Field("skip_during_range")
	if !own {
		skip = all.At("skip_during_range")
	}
	p.skip, p.only = r.span(skip, "skip_during_range"), r.span(r.def.At("range"), "range")
	p.invert = value.Truthy(r.def.Sub("range").At("invert"))
	p.afterSkip = value.Truthy(r.def.At("run_after_skip_range"))
	p.instead, _ = all.At("skip_function").(string)
	for key, bound := range map[string]**moment{"after": &p.after, "until": &p.until} {
		if v := r.def.At(key); v != nil {
			*bound = new(r.moment(v, key))
		}
	}
	p.skipped, p.extra = r.explicit("skip_explicit"), r.explicit("run_explicit")
}

func (r *reader) span(v value.Value, key string) *span {
	if !value.Truthy(v) {
		return nil
	}
	ends, _ := v.(*value.Dict)
	if !ends.Has("start") || !ends.Has("end") {
		r.fail(fmt.Errorf("%s must be a mapping with a start and an end", key))
		return nil
	}
	faults := len(r.errs)
	s := &span{r.moment(ends.At("start"), key), r.moment(ends.At("end"), key)}
	// Read from the start's own day, so that Friday to Monday is in order.
	if start := s.start.on(time.Now()); len(r.errs) == faults && !s.end.on(start).After(start) {
		r.fail(fmt.Errorf("%s must end after it starts", key))
	}
	return s
}

func (r *reader) explicit(key string) (times []time.Time) {
	items, _ := value.Items(r.def.At(key))
	for _, item := range items {
		entry, _ := item.(*value.Dict)
		format, _ := entry.At("time_fmt").(string)
		at, err := ParseTime(value.Str(entry.At("time")), format)
		if err != nil {
			r.fail(fmt.Errorf("%s: %w", key, err))
		}
		times = append(times, at)
	}
	return times
}

// The reasons for not taking a turn, under Salt's names.
const (
	inSkipRange  = "in_skip_range"
	notInRange   = "not_in_range"
	skipExplicit = "skip_explicit"
)

// closed returns why the turn that was due may not be taken now, or "".
func (w *windows) closed(due, now time.Time) string {
	switch {
	case w.until != nil && !now.Before(w.until.on(now)):
		return "until_passed"
	case w.after != nil && !now.After(w.after.on(now)):
		return "after_not_passed"
	case w.only != nil && w.only.holds(now) == w.invert:
		return notInRange
	case w.skip != nil && w.skip.holds(now):
		return inSkipRange
	case slices.ContainsFunc(w.skipped, due.Truncate(time.Second).Equal):
		return skipExplicit
	}
	return ""
}
