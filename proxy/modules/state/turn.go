package state

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
	"saltgate/proxy/state/run"
)

// takeTurn keeps two state runs on one minion apart. A run inside another, as
// through module.run, shares its turn.
func (s *session) takeTurn(ctx context.Context) (release func(), err error) {
	j := s.job
	release, holder, err := j.Minion.LockStates(ctx, j, false)
	if err != nil || holder == nil {
		return release, err
	}
	if holder.Request == j.Request {
		return func() {}, nil
	}
	queue := s.Value("queue")
	if queue == nil {
		queue = run.Option(j, "state_queue")
	}
	waits := queue == true
	if longest, ok := queue.(int); ok {
		earlier := slices.DeleteFunc(otherRuns(j), func(other *call.Job) bool { return other.Arrived.After(j.Arrived) })
		waits = longest == 0 || len(earlier) < longest
	}
	switch {
	case waits:
		release, _, err = j.Minion.LockStates(ctx, j, true)
		return release, err
	case s.Flag("concurrent"):
		return func() {}, nil
	}
	return nil, compile.Errors{describeRun(holder)}
}

// otherRuns returns the minion's other state.* jobs.
func otherRuns(j *call.Job) []*call.Job {
	return slices.DeleteFunc(slices.Clone(j.Minion.Running()), func(other *call.Job) bool {
		return other.Request == j.Request || !slices.ContainsFunc(state.ListOf(other.Load.At("fun")), func(fun value.Value) bool {
			return call.Module(value.Str(fun)) == "state"
		})
	})
}

func describeRun(j *call.Job) string {
	started := j.Arrived.UTC()
	if len(j.JID) >= 20 {
		if sent, err := time.Parse("20060102150405.000000", j.JID[:14]+"."+j.JID[14:20]); err == nil {
			started = sent
		}
	}
	return fmt.Sprintf(`The function "%s" is running as PID %d and was started at %s with jid %s`,
		value.Str(j.Load.At("fun")), os.Getpid(), started.Format("2006, Jan 02 15:04:05.000000"), j.JID)
}

func running(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	list := value.NewList()
	for _, other := range otherRuns(j) {
		if !a.Flag("concurrent") {
			list.Append(describeRun(other))
		}
	}
	return list, nil
}

// disabled returns the Errors for the SLS files that state.disable has turned off.
func disabled(j *call.Job, names []string) error {
	var faults compile.Errors
	for _, name := range names {
		for _, off := range state.Texts(state.ListOf(j.Minion.Grains().At(run.DisabledGrain))) {
			if strings.Contains(off, ".*") && strings.HasPrefix(name, call.Module(off)+".") {
				faults = append(faults, fmt.Sprintf(`The state file "%s" is currently disabled by "%[2]s", to re-enable, run state.enable %[2]s.`, name, off))
			} else if off == name {
				faults = append(faults, fmt.Sprintf(`The state file "%[1]s" is currently disabled, to re-enable, run state.enable %[1]s.`, name))
			}
		}
	}
	if faults != nil {
		return faults
	}
	return nil
}

// toggle returns state.disable or state.enable.
func toggle(disable bool) func(context.Context, *call.Job, call.Args) (value.Value, error) {
	return func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
		if j.DryRun() {
			return nil, call.ErrDryRun
		}
		off := state.Texts(state.ListOf(j.Minion.Grains().At(run.DisabledGrain)))
		word := map[bool]string{true: "disabled", false: "enabled"}[disable]
		var lines []string
		for _, name := range state.Texts(state.Split(a.Value("states"))) {
			already := ""
			switch i := slices.Index(off, name); {
			case disable == (i >= 0):
				already = "already "
			case disable:
				off = append(off, name)
			default:
				off = slices.Delete(off, i, i+1)
			}
			lines = append(lines, fmt.Sprintf("Info: %s state %s%s.", name, already, word))
		}
		err := j.Minion.EditGrains(func(set *value.Dict) { set.Set(run.DisabledGrain, value.ListOf(off)) })
		return value.DictOf("res", true, "msg", strings.Join(lines, "\n")), err
	}
}

func listDisabled(_ context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	if off := j.Grains().At(run.DisabledGrain); off != nil {
		return off, nil
	}
	return "", nil
}
