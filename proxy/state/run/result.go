package run

import (
	"time"

	"saltgate/internal/secret"
	"saltgate/internal/value"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
)

// result is a state's result, and how it came about.
type result struct {
	state.Result
	// name replaces the chunk's once its slot is filled.
	name    value.Value
	started time.Time
	took    time.Duration
	// notRun is for a state that its requisites held back, and excused for one that its conditions did.
	notRun, excused bool
	// malformed is for a state that names no function, or lacks an argument.
	malformed bool
	// alone is for a dry run of one state among real ones.
	alone bool
}

// changed reports whether watchers fire. Real states do not react to a change that was only predicted.
func (res *result) changed() bool {
	return res.Changes.Len() > 0 && (!res.alone || res.Outcome != state.Pending)
}

func begin() *result { return &result{started: time.Now()} }

// data returns the result in Salt's form.
func (res *result) data(c *compile.Chunk, number int) *value.Dict {
	name, changes := res.name, res.Changes
	if name == nil {
		name = c.Name
	}
	if changes == nil {
		changes = value.NewDict(0)
	}
	d := value.NewDict(10)
	d.Set("name", name)
	d.Set("changes", changes)
	d.Set("result", res.Outcome.Value())
	d.Set("comment", res.Comment)
	d.Update(res.Extra)
	if value.Truthy(c.Args.At("no_log")) && !res.notRun {
		for _, key := range []string{"name", "changes", "comment"} {
			d.Set(key, masked(value.Copy(d.At(key)), map[value.Value]bool{}))
		}
	}
	d.Set("__run_num__", number)
	if res.malformed {
		return d
	}
	if d.Set("__sls__", c.SLS); c.SLS == "" {
		d.Set("__sls__", nil)
	}
	d.Set("start_time", res.started.Format("15:04:05.000000"))
	d.Set("duration", float64(res.took.Microseconds())/1000)
	d.Set("__id__", c.ID)
	if res.notRun {
		d.Set("__state_ran__", false)
	}
	if res.excused {
		d.Set("skip_watch", true)
	}
	return d
}

// masked hides, in place, every value that is not empty. Keys stay.
func masked(v value.Value, seen map[value.Value]bool) value.Value {
	switch v := v.(type) {
	case *value.Dict:
		if !seen[v] {
			seen[v] = true
			for key, item := range v.All() {
				v.Set(key, masked(item, seen))
			}
		}
		return v
	case *value.List:
		if !seen[v] {
			seen[v] = true
			for i, item := range v.Items {
				v.Items[i] = masked(item, seen)
			}
		}
		return v
	}
	if value.Truthy(v) {
		return secret.Mask
	}
	return v
}
