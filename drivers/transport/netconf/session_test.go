package netconf_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/transport/netconf"
	"saltgate/drivers/transport/pin"
	"saltgate/drivers/xmlreply"
	"saltgate/internal/secret"
)

// echo answers each operation with what is inside it.
type echo struct{ base string }

func (echo) Running() string { return "" }
func (echo) Locked() bool    { return false }

func (e echo) Subsystem(string) func(*sim.Stream) {
	return sim.NETCONF{Capabilities: []string{e.base}, Answer: func(operation *xmlreply.Node) string { return operation.Inner() }}.Serve
}

func open(t *testing.T, base string) (*sim.Device, *netconf.Session) {
	t.Helper()
	d, err := sim.Start(&sim.Personality{Name: "echo", Protocol: sim.SSH, New: func(*sim.Device) sim.Machine { return echo{base} }}, sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	settings := drivers.Settings{Host: "127.0.0.1", Port: d.Port, User: d.User, Password: secret.New(d.Password)}
	session, err := netconf.Open(t.Context(), settings, pin.Set{Dir: t.TempDir()}, netconf.Port)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return d, session
}

func TestCalls(t *testing.T) {
	const warning = "<rpc-error><error-severity>\nwarning\n</error-severity></rpc-error>"
	for _, base := range []string{sim.NETCONF10, sim.NETCONF11} {
		d, session := open(t, base)
		text := strings.Repeat("é]]>]]>\n##\n", 20_000)
		if reply, err := session.Call(t.Context(), "<get>"+warning+"<data>"+xmlreply.Escape(text)+"</data></get>"); err != nil || reply.Find("data").Content != text {
			t.Errorf("%s: a large reply gave %v", base, err)
		}
		_, err := session.Call(t.Context(), "<load><results>"+warning+sim.RPCError("x", "syntax error", "vlna")+"</results></load>")
		if !errors.Is(err, drivers.ErrRejected) || err.Error() != "syntax error (at vlna)" {
			t.Errorf("%s: a nested error gave %v", base, err)
		}
		d.ClearCommands()
		if _, err := session.Call(t.Context(), "<get/></rpc><rpc><commit/>"); err == nil || len(d.Commands()) > 0 || !session.Alive() {
			t.Errorf("%s: a request that breaks out gave %v, and sent %q", base, err, d.Commands())
		}
	}
}

func TestASessionEndsAtAHangOrADrop(t *testing.T) {
	for action, want := range map[sim.Action]error{sim.Hang: drivers.ErrTimedOut, sim.Drop: drivers.ErrUnreachable} {
		d, session := open(t, sim.NETCONF11)
		if action == sim.Hang {
			session.Timeout = 50 * time.Millisecond
		}
		d.Inject(sim.Fault{Action: action})
		if _, err := session.Call(t.Context(), "<get/>"); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if _, err := session.Call(t.Context(), "<get/>"); err == nil {
			t.Error("the session is still used")
		}
	}
}
