package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"saltgate/internal/value"
)

// Job is one run of a scheduled function. Its values are shared, so whoever runs it copies them.
type Job struct {
	Name, Function string
	Args           []value.Value
	Kwargs         *value.Dict
	Metadata       *value.Dict
	// JID is what the return goes under: "req", "nocache", or "" for no return.
	JID string
	// Returner is what the definition names as its returner, if anything.
	Returner value.Value
}

// plan is a definition, read.
type plan struct {
	job Job
	// next returns the turn that follows now, or the zero time.
	next       func(now time.Time) time.Time
	interval   time.Duration
	onStart    bool
	splay      [2]time.Duration
	maxRunning int
	// dry is Salt's dry_run: the job keeps its turns, and never starts.
	dry bool
	windows
}

// reader collects the faults of a definition.
type reader struct {
	def *value.Dict
	// whens gives names to times.
	whens *value.Dict
	errs  []error
}

// readPlan reads a definition. all is the whole schedule, whose settings are the defaults.
func readPlan(name string, def, all, whens *value.Dict) (*plan, error) {
	r := &reader{def: def, whens: whens}
	p := &plan{job: r.job(name), maxRunning: int(r.number(def.At("maxrunning"), "maxrunning")), dry: value.Truthy(def.At("dry_run"))}
	if p.maxRunning == 0 {
		p.maxRunning = 1
	}
	r.timing(p)
	r.windows(p, all)
	splay, own := def.Field("splay")
	if !own {
		splay = all.At("splay")
	}
	if span, ok := splay.(*value.Dict); ok {
		p.splay = [2]time.Duration{r.seconds(span.At("start"), "splay"), r.seconds(span.At("end"), "splay")}
	} else if most := r.seconds(splay, "splay"); most > 0 {
		p.splay = [2]time.Duration{min(time.Second, most), most}
	}
	if p.splay[1] < p.splay[0] {
		r.fail(errors.New("splay ends before it starts"))
	}
	return p, errors.Join(r.errs...)
}

func (r *reader) fail(err error) { r.errs = append(r.errs, err) }

func (r *reader) job(name string) Job {
	job := Job{Name: name, JID: "req", Kwargs: r.def.Sub("kwargs"), Metadata: r.def.Sub("metadata"), Returner: r.def.At("returner")}
	for _, key := range []string{"fun", "func", "function"} {
		if text, ok := r.def.At(key).(string); ok {
			job.Function = text
		}
	}
	if job.Function == "" {
		r.fail(errors.New("it names no function"))
	}
	var isList bool
	if job.Args, isList = value.Items(r.def.At("args")); !isList && r.def.At("args") != nil {
		r.fail(errors.New("args must be a list"))
	}
	if job.Kwargs == nil && r.def.At("kwargs") != nil {
		r.fail(errors.New("kwargs must be a mapping"))
	}
	// Dropping these would run the function without its arguments, test=True among them.
	if r.def.Has("job_args") || r.def.Has("job_kwargs") {
		r.fail(errors.New("job_args and job_kwargs belong to schedule.add; here they are args and kwargs"))
	}
	switch returns, set := r.def.Field("return_job"); {
	case returns == "nocache":
		job.JID = "nocache"
	case set && !value.Truthy(returns):
		job.JID = ""
	}
	return job
}

func (r *reader) timing(p *plan) {
	kinds, seconds := 0, 0.0
	for unit, length := range map[string]float64{"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400} {
		if r.def.Has(unit) {
			kinds = 1
			seconds += length * r.number(r.def.At(unit), unit)
		}
	}
	if kinds == 1 {
		p.interval, p.onStart = r.seconds(max(seconds, 1), "the interval in seconds"), true
		p.next = func(now time.Time) time.Time { return now.Add(p.interval) }
	}
	for key, read := range map[string]func(value.Value) []turns{"when": r.when, "once": r.once, "cron": r.cron} {
		if v := r.def.At(key); v != nil {
			kinds++
			p.next = firstOf(read(v))
		}
	}
	switch {
	case kinds > 1:
		r.fail(errors.New("it must have only one of an interval, when, once and cron"))
	case kinds == 0: // It runs only through schedule.run_job.
		p.next = firstOf(nil)
		return
	}
	if v, set := r.def.Field("run_on_start"); set {
		p.onStart = value.Truthy(v)
	}
}

type turns = func(now time.Time) time.Time

func firstOf(all []turns) turns {
	return func(now time.Time) (first time.Time) {
		for _, next := range all {
			first = earliest(first, next(now))
		}
		return first
	}
}

func (r *reader) when(v value.Value) (all []turns) {
	items, isList := value.Items(v)
	if !isList {
		items = []value.Value{v}
	}
	for _, item := range items {
		if named, ok := r.whens.Field(value.Str(item)); ok {
			item = named
		}
		all = append(all, r.moment(item, "when").next)
	}
	return all
}

func (r *reader) once(v value.Value) []turns {
	format, _ := r.def.At("once_fmt").(string)
	at, err := ParseTime(value.Str(v), format)
	if err != nil {
		r.fail(fmt.Errorf("once: %w", err))
	}
	return []turns{moment{at: at, dated: true}.next}
}

// sunday matches a weekday field's 7, alone or at the end of a range.
var sunday = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|,|-)7(,|$)`) })

func (r *reader) cron(v value.Value) []turns {
	fields := strings.Fields(value.Str(v))
	if len(fields) >= 5 {
		// The parser knows Sunday only as 0, and takes the seconds first, where Salt has them last.
		fields[4] = sunday().ReplaceAllStringFunc(fields[4], strings.NewReplacer("-7", "-6,0", "7", "0").Replace)
		fields = append(fields[5:len(fields):len(fields)], fields[:5]...)
	}
	parser := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	if len(fields) == 0 || strings.Contains(fields[0], "=") {
		r.fail(errors.New("cron needs five fields"))
		return nil
	}
	parsed, err := parser.Parse(strings.Join(fields, " "))
	if err != nil {
		r.fail(fmt.Errorf("cron: %w", err))
		return nil
	}
	return []turns{parsed.Next}
}

func (r *reader) moment(v value.Value, key string) moment {
	m, err := parseMoment(value.Str(v))
	if _, isNumber := v.(int); isNumber {
		err = fmt.Errorf("YAML read this time as the number %v; put it in quotes", v)
	}
	if err != nil {
		r.fail(fmt.Errorf("%s: %w", key, err))
	}
	return m
}

// maxNumber, in seconds, is over 30 years, and well within a Duration.
const maxNumber = 1_000_000_000

func (r *reader) number(v value.Value, key string) float64 {
	if !value.Truthy(v) {
		return 0
	}
	n, err := strconv.ParseFloat(value.Str(v), 64)
	if err != nil || !(n >= 0 && n <= maxNumber) {
		r.fail(fmt.Errorf("%s must be a number from 0 to %d, not %s", key, maxNumber, value.Repr(v)))
		return 0
	}
	return n
}

func (r *reader) seconds(v value.Value, key string) time.Duration {
	return time.Duration(r.number(v, key) * float64(time.Second))
}
