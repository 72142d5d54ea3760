package drivertest

import (
	_ "embed" // For the script.
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"saltgate/devices"
	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/internal/judge"
)

//go:embed napalm.py
var napalmScript string

// napalm is NAPALM in a process of its own, logged in to one device.
type napalm struct {
	requests *json.Encoder
	answers  *json.Decoder
}

type answer struct {
	Result any
	cost
	Missing bool
	Error   string
}

func (s Suite) startNAPALM(t testing.TB, optionalArgs map[string]any) *napalm {
	python := exec.CommandContext(t.Context(), judge.Salt3008.Python(t), "-W", "ignore", "-c", napalmScript)
	python.Stderr = os.Stderr
	in, err := python.StdinPipe()
	must(t, err)
	out, err := python.StdoutPipe()
	must(t, err)
	must(t, python.Start())
	t.Cleanup(func() { _ = python.Wait() }) // The end of the test's context kills it.
	n := &napalm{json.NewEncoder(in), json.NewDecoder(out)}
	n.call(t, "open", map[string]any{
		"driver": s.Personality.Name, "hostname": sim.Host, "username": s.user(), "password": s.password(), "optional_args": optionalArgs,
	})
	return n
}

func (n *napalm) ask(t testing.TB, request map[string]any) (a answer) {
	t.Helper()
	must(t, n.requests.Encode(request))
	must(t, n.answers.Decode(&a))
	return a
}

func (n *napalm) call(t testing.TB, method string, args map[string]any) answer {
	t.Helper()
	a := n.ask(t, map[string]any{"method": method, "args": args})
	if a.Error != "" {
		t.Fatalf("NAPALM's %s failed: %s", method, a.Error)
	}
	return a
}

// Comparison says where a platform may differ from NAPALM.
type Comparison struct {
	// Args replace a getter's usual arguments, which are those of the recordings.
	Args map[string]map[string]any
	// Volatile adds to the keys whose values move with the clock.
	Volatile []string
	// SetAside gives the reason for each getter that is not compared. The
	// names "merge diff" and "replace diff" do the same for a diff's text,
	// and "replace" for that whole change.
	SetAside map[string]string
	// ExtraCommands begin the commands that our getters may send and NAPALM does not.
	ExtraCommands []string
}

func (c Comparison) args(getter string) map[string]any {
	if args, ok := c.Args[getter]; ok {
		return maps.Clone(args)
	}
	return usualArgs(getter)
}

// CompareWithNAPALM has NAPALM and the platform read, and then change, two
// identical simulated devices. Results, diffs and the devices must agree, and
// our getters may send only the commands that NAPALM's do.
func CompareWithNAPALM(t *testing.T, s Suite, c Comparison) {
	theirs, _ := s.Start(t)
	n := s.startNAPALM(t, s.args(t, theirs))
	driver, ours := s.Open(t)
	volatile := append([]string{"uptime", "last_flapped"}, c.Volatile...)
	for _, getter := range drivers.Getters() {
		t.Run(getter.Name, func(t *testing.T) {
			if reason, ok := c.SetAside[getter.Name]; ok {
				t.Skip(reason)
			}
			want := n.call(t, getter.Name, c.args(getter.Name))
			if want.Missing {
				return
			}
			ours.ClearCommands()
			got := resultJSON(t, callGetter(t, driver, getter.Name, c.args(getter.Name)))
			if diff := difference(want.Result, got, volatile); diff != "" {
				t.Errorf("(-NAPALM +ours)\n%s", diff)
			}
			c.checkCommands(t, theirs.Commands(), ours.Commands())
		})
	}
	if drivers.Supports[drivers.Configurer](s.Platform) {
		t.Run("changes", func(t *testing.T) { c.compareChanges(s.rig(t), n, theirs) })
	}
}

func (c Comparison) checkCommands(t *testing.T, theirs, ours []string) {
	for _, command := range ours {
		same := func(other string) bool { return slices.Equal(strings.Fields(other), strings.Fields(command)) }
		allowed := func(start string) bool { return strings.HasPrefix(command, start) }
		if !slices.ContainsFunc(theirs, same) && !slices.ContainsFunc(c.ExtraCommands, allowed) {
			t.Errorf("NAPALM does not send %q", command)
		}
	}
}

func (c Comparison) compareChanges(r *rig, n *napalm, theirs *sim.Device) {
	old := theirs.Running()
	for _, change := range []devices.Change{merge(r.Merge), r.replacement(old)} {
		candidate, kind := change.Candidates[0], "merge"
		if candidate.Replace {
			kind = "replace"
		}
		if c.SetAside[kind] != "" {
			continue
		}
		n.call(r.t, "load_"+kind+"_candidate", map[string]any{"config": candidate.Text})
		want := n.call(r.t, "compare_config", nil).Result
		n.call(r.t, "commit_config", nil)
		if got := r.apply(change).Diff; got != want && c.SetAside[kind+" diff"] == "" {
			r.t.Errorf("our %s diff is %q, and NAPALM's %q", kind, got, want)
		}
		r.holds(theirs.Running())
	}
	n.call(r.t, "rollback", nil)
	r.want(devices.Reverted)(r.device.Rollback(r.t.Context(), devices.Origin{}))
	r.holds(theirs.Running())
}
