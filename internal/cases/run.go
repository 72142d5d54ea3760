package cases

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"saltgate/internal/value"
	"saltgate/internal/wait"
)

// patience is how long a step that Salt completes in the background may take.
const patience = 20 * time.Second

// Subject is a master with the file's proxies, set up for one case.
type Subject interface {
	// Call runs a job on the first proxy. kwargs may be nil.
	Call(fun string, args []value.Value, kwargs *value.Dict) Answer
	// Begin starts a job on it, and returns the job's id.
	Begin(fun string, args []value.Value) string
	// Ping returns the proxies that answer a target.
	Ping(target value.Value, kind, delimiter string) []string
	// SetPillar replaces the first proxy's pillar on the master.
	SetPillar(pillar *value.Dict)
	// Event returns the data of the latest event whose tag starts with prefix.
	Event(prefix string) (value.Value, bool)
}

// Answer is a job's return.
type Answer struct {
	Return  value.Value
	Retcode int
	// Success is nil where the subject has no such field.
	Success value.Value
	Out     string
}

// Run takes the case's steps, and fails t at each that differs from Salt.
func (c Case) Run(t testing.TB, subject Subject) {
	t.Helper()
	jid := ""
	for i, step := range c.steps {
		step = replaced(step, "$JID", jid).(*value.Dict)
		var err error
		switch {
		case step.Has("set_pillar"):
			subject.SetPillar(dummyPillar(step.Sub("set_pillar")))
		case step.Has("background"):
			jid = subject.Begin(value.Str(step.At("fun")), arguments(step))
		case step.Has("eventually"):
			err = lastTry(func() error { return take(step, subject) })
		default:
			err = take(step, subject)
		}
		if err != nil {
			t.Errorf("step %d, %s %s: %v", i+1, value.Str(cmp.Or(step.At("fun"), step.At("tgt"))), value.Repr(step.At("arg")), err)
		}
	}
}

func take(step *value.Dict, subject Subject) error {
	if step.Has("tgt") {
		delimiter, _ := step.At("delimiter").(string)
		got := slices.Sorted(slices.Values(subject.Ping(step.At("tgt"), value.Str(step.At("tgt_type")), cmp.Or(delimiter, ":"))))
		if want := listOf[string](step.At("expected")); !slices.Equal(got, want) {
			return fmt.Errorf("%q answer, want %q", got, want)
		}
		return nil
	}
	kwargs, _ := value.Copy(step.At("kwarg")).(*value.Dict)
	if err := check(step, subject.Call(value.Str(step.At("fun")), arguments(step), kwargs)); err != nil {
		return err
	}
	prefix, wanted := step.At("event").(string)
	if !wanted {
		return nil
	}
	return lastTry(func() error {
		data, fired := subject.Event(prefix)
		if !fired {
			return fmt.Errorf("no event %s*", prefix)
		}
		return checkEvent(step, data)
	})
}

// lastTry tries until there is no error, or no patience left.
func lastTry(try func() error) (err error) {
	wait.Within(patience, func() bool {
		err = try()
		return err == nil
	})
	return err
}

func arguments(step *value.Dict) []value.Value {
	args, _ := value.Items(value.Copy(step.At("arg")))
	return args
}
