package restconf_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"saltgate/devices/sim"
	restconf "saltgate/drivers/restconf/sim"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

const (
	interfaces = "restconf/data/ietf-interfaces:interfaces"
	port       = interfaces + "/interface=Ethernet1%2F2"
	system     = "restconf/data/ietf-system:system"
)

func writes(r *nettest.Rig) []string {
	return slices.DeleteFunc(r.Sim.Commands(), func(command string) bool { return strings.HasPrefix(command, "GET ") })
}

// converge checks that a state predicts its change, makes it with one request, and then has none. It returns the diff.
func converge(t *testing.T, r *nettest.Rig, arguments string) string {
	t.Helper()
	r.Sim.ClearCommands()
	tried := r.State("restconf.config_manage", arguments+", test: True")
	if tried.At("result") != nil || len(writes(r)) != 0 {
		t.Fatalf("the dry run gave %s and sent %q", tried, writes(r))
	}
	done, again := r.State("restconf.config_manage", arguments), r.State("restconf.config_manage", arguments)
	if done.At("result") != true || !value.Equal(done.At("changes"), tried.At("changes")) {
		t.Errorf("the run gave %s after %s", done, tried)
	}
	if again.At("result") != true || value.Truthy(again.At("changes")) || len(writes(r)) != 1 {
		t.Errorf("the second run gave %s, and the two sent %q", again, writes(r))
	}
	return value.Str(done.Sub("changes").At("changed"))
}

func TestConfigManage(t *testing.T) {
	r := nettest.New(t, restconf.At("/top/api"), miniontest.Options{})
	const text = `é "quoted" \ <&>`
	converge(t, r, fmt.Sprintf(`path: '%s', method: patch, config: {'ietf-interfaces:interface': {name: Ethernet1/2, description: '%s'}}`, port, text))
	if got, _ := value.LookupKeys(r.OK("restconf.get_data", port+"/description"), "dict", "ietf-interfaces:description"); got != text {
		t.Errorf("the description is %q", got)
	}
	// The device has a description, which PUT takes away.
	converge(t, r, `path: '`+port+`', method: PUT, config: {'ietf-interfaces:interface': [{name: Ethernet1/2, enabled: true}]}`)
	r.Has("quoted", false)
	// Other ports are disabled or have this type, but the one that is named has to.
	converge(t, r, `path: '`+interfaces+`', method: PATCH, config: {'ietf-interfaces:interfaces': {interface: [{name: Ethernet1/9, enabled: false}]}}`)
	converge(t, r, `path: '`+interfaces+`', method: PATCH, config: {'ietf-interfaces:interfaces': {interface: [{name: Ethernet1/8, enabled: false}]}}`)

	const loopback = `path: '` + interfaces + `/interface=Loop back#1', config: {'ietf-interfaces:interface': {name: 'Loop back#1'}}, init_path: '` + interfaces + `'`
	converge(t, r, loopback+", method: PUT, init_method: POST")
	r.Has("Loop back#1", true)
	converge(t, r, loopback+", method: DELETE")
	r.Has("Loop back", false)

	for _, password := range []string{"first-hunter2", "second-hunter2"} {
		diff := converge(t, r, `path: '`+system+`', method: PATCH, config: {'ietf-system:system': {authentication: {user: [{name: ops, password: `+password+`}]}}}`)
		if strings.Contains(diff, "hunter2") || !strings.Contains(diff, "+       password: '****") {
			t.Errorf("the diff is\n%s", diff)
		}
	}
}

func TestFailures(t *testing.T) {
	r := nettest.New(t, restconf.Personality, miniontest.Options{})
	const hostname = `path: '` + system + `/hostname', method: PUT, config: {'ietf-system:hostname': x}, init_path: '` + system + `'`
	for _, c := range []struct {
		fault           sim.Fault
		arguments, want string
		writes          int
	}{
		{sim.Fault{}, `path: '` + system + `', method: PATCH, config: {'ietf-system:system': {colour: red}}`, "unknown element: colour", 1},
		{sim.Fault{}, `path: '` + system + `', method: GET, config: {a: b}`, "sets nothing", 0},
		{sim.Fault{}, `path: '` + system + `/ntp', method: PUT, config: {a: b}`, "could not find a working PATH", 0},
		{sim.Fault{Action: sim.Refuse, Match: "/hostname"}, hostname, "operation-failed: the request is refused", 0},
		{sim.Fault{Action: sim.Drop, Match: "PUT", After: true}, hostname, "not known whether the PUT took effect", 1},
	} {
		r.Sim.ClearCommands()
		r.Sim.Inject(c.fault)
		if got := r.State("restconf.config_manage", c.arguments); got.At("result") != false || !strings.Contains(got.String(), c.want) || len(writes(r)) != c.writes {
			t.Errorf("%s gave %s and sent %q; want %q", c.arguments, got, writes(r), c.want)
		}
	}
	r.Fails("HTTP 400", "restconf.set_data", system, "PATCH", "not JSON")
	nettest.Equal(t, r.Reply("restconf.get_data", system+"/ntp").At("status"), "404")
	r.Sim.SetPassword("another")
	r.Fails("'status': 401", "restconf.info")
	r.Fails("lock the account", "restconf.info")
}

func TestADryRunWritesNothing(t *testing.T) {
	calls := []string{
		`restconf.set_data']('` + port + `', 'delete', None)`,
		`restconf.get_data']('` + port + `?_method=DELETE')`,
		`rest.request']('` + port + `', 'DELETE')`,
		`rest.request']('` + port + `', headers={'x-http-method-override': 'DELETE'})`,
	}
	files := map[string]string{"module.sls": "a:\n  module.run:\n    - restconf.set_data: ['" + port + "', DELETE, null]\n"}
	for i, call := range calls {
		files[fmt.Sprint("call", i, ".sls")] = "{% do salt['" + call + " %}"
	}
	r := nettest.New(t, restconf.Personality, miniontest.Options{Files: files})
	for i := range calls {
		r.Fails("dry run", "state.apply", fmt.Sprint("call", i), "test=True")
	}
	r.OK("state.apply", "module", "test=True")
	if sent := writes(r); len(sent) != 0 {
		t.Errorf("sent %q", sent)
	}
	r.OK("state.apply", "module")
	r.Has(`"Ethernet1/2"`, false)
}
