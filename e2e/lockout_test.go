package e2e

import (
	"strings"
	"testing"
	"time"

	"saltgate/devices/sim"
	eossim "saltgate/drivers/eos/sim"
	"saltgate/e2e/lab"
	"saltgate/internal/value"
)

// soleState returns the result of a run of one state.
func soleState(t *testing.T, answer lab.Return) *value.Dict {
	t.Helper()
	if states := answer.Dict(); states != nil && states.Len() == 1 {
		for _, state := range states.All() {
			return state.(*value.Dict)
		}
	}
	t.Fatalf("want the result of one state, got %s", answer)
	return nil
}

func TestAutoConfirmRevertsAChangeThatLocksUsOut(t *testing.T) {
	const id, fatal = "lockout", "ip route 0.0.0.0/0 Null0"
	m := master3008(t)
	device := m.AddDevice(t, eossim.Personality, sim.Options{Name: id}, nil)
	device.LockOutOn(fatal)
	m.Serve(t, map[string]string{"lockout.sls": `change:
  netconfig.managed:
    - template_name: inline
    - template_source: {{ pillar.line | json }}
    - revert_in: 2
    - auto_confirm: True
`})
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: id})
	audits := m.Watch(t, "saltgate/"+id+"/config/")
	apply := func(line string) *value.Dict {
		return soleState(t, m.Call(t, id, "state.apply", "lockout", lab.Kwargs{"pillar": lab.Map{"line": line}}))
	}

	if state := apply("snmp-server community s3cr3t ro"); state.At("result") != true {
		t.Fatalf("a harmless change gave %s", value.Repr(state))
	}
	for _, what := range []string{"/commit", "/confirm"} {
		if event := audits.Next(t); !strings.HasSuffix(event.Tag, what) ||
			!strings.Contains(value.Repr(event.Data), "snmp-server community *") || strings.Contains(value.Repr(event.Data), "s3cr3t") {
			t.Errorf("got the event %s: %s", event.Tag, value.Repr(event.Data))
		}
	}
	confirmed := device.Running()

	if state := apply(fatal); state.At("result") != false || !strings.Contains(value.Str(state.At("comment")), "revert") {
		t.Fatalf("a change that locks us out gave %s", value.Repr(state))
	}
	device.Advance(3 * time.Minute)
	if got := device.Running(); got != confirmed || !strings.Contains(got, "s3cr3t") {
		t.Errorf("the device holds\n%s", got)
	}
	if got := m.Call(t, id, "net.facts"); !strings.Contains(got.String(), device.Serial) {
		t.Errorf("after the revert, net.facts gave %s", got)
	}
}
