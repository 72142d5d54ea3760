//go:build full

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/transport/snmp"
	"saltgate/e2e/lab"
	"saltgate/internal/secret"
	"saltgate/internal/value"
	"saltgate/internal/wait"
)

// snmpV3 returns the keys for snmpd's user u1, with some replaced.
func snmpV3(changed lab.Map) lab.Map {
	keys := lab.Map{"version": 3, "username": "u1", "auth_protocol": "SHA-256", "auth_password": "auth-pa55", "priv_protocol": "AES", "priv_password": "priv-pa55"}
	maps.Copy(keys, changed)
	return keys
}

// snmpPool gives each id a pillar of proxytype snmp, with its own keys laid over the port, and starts them all.
func snmpPool(t *testing.T, m *lab.Master, control string, port int, config lab.Map, minions map[string]lab.Map) *lab.Proxy {
	for id, keys := range minions {
		proxy := lab.Map{"proxytype": "snmp", "host": "127.0.0.1", "port": port, "timeout": 60}
		if keys["proxytype"] != nil {
			proxy = lab.Map{}
		}
		maps.Copy(proxy, keys)
		m.SetPillar(t, id, lab.Map{"proxy": proxy})
	}
	return m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: control, Members: slices.Collect(maps.Keys(minions)), Config: config})
}

// snmpOut returns the "out" of a call that must succeed.
func snmpOut(t *testing.T, m *lab.Master, id, fun string, args ...any) value.Value {
	t.Helper()
	answer := m.Call(t, id, fun, args...)
	if answer.Dict().At("result") != true {
		t.Fatalf("%s %s: %.500s", id, fun, answer)
	}
	return answer.Dict().At("out")
}

func TestFullSNMPAgainstSNMPD(t *testing.T) {
	t.Parallel()
	m, port := master3008(t), freeUDPPort(t)
	startSNMPD(t, port, snmpRows(300)...)
	p := snmpPool(t, m, "snmpd-control", port, nil, map[string]lab.Map{
		"snmpd-v1": {"version": 1, "community": "wr1te"}, "snmpd-v2": {"version": "2c", "community": "wr1te"}, "snmpd-v3": snmpV3(nil),
		"snmpd-block":     {"proxytype": "dummy", "snmp": snmpV3(lab.Map{"host": "127.0.0.1", "port": port, "timeout": 60})},
		"snmpd-auth":      {"username": "u2", "auth_protocol": "MD5", "auth_password": "auth-pa55"},
		"snmpd-read":      {"community": "r3ad"},
		"snmpd-community": {"community": "bad-pa55", "timeout": 0.5},
		"snmpd-user":      snmpV3(lab.Map{"username": "nobody"}),
		"snmpd-digest":    snmpV3(lab.Map{"auth_password": "bad-pa55"}),
		"snmpd-priv":      snmpV3(lab.Map{"priv_password": "bad-pa55", "timeout": 0.5}),
		"snmpd-level":     snmpV3(lab.Map{"priv_protocol": nil, "priv_password": nil}),
		"snmpd-closed":    {"community": "r3ad", "port": freeUDPPort(t)},
	})

	t.Run("reading", func(t *testing.T) {
		for _, id := range []string{"snmpd-v1", "snmpd-v2", "snmpd-v3", "snmpd-auth", "snmpd-block"} {
			holds(t, value.Repr(snmpOut(t, m, id, "snmp.get", "sysName.0", ".1.3.6.1.2.1.1.1.0")),
				"{'sysName.0': 'agent.example.net', '.1.3.6.1.2.1.1.1.0': 'Invented OS, Version 4.2'}")
			holds(t, m.Call(t, id, "snmp.get", "sysName.0", "sysName.1").String(), "'result': False", "'sysName.1': None")
			for _, root := range []string{snmpExample, "1.3.6.1.2.1.1.9", "1.3.6.1.2.1.4.20"} {
				sameAsBulkWalk(t, m, id, snmpAgent(port, "r3ad"), root)
			}
		}
		holds(t, value.Repr(snmpOut(t, m, "snmpd-v3", "snmp.table", snmpExample+".1")), "'300': {'2': 'row 300'}}")
	})

	t.Run("grains and getters tell of this host", func(t *testing.T) {
		m.WaitMatched(t, "snmpd-v* and G@vendor:Net-SNMP and G@hostname:agent and G@version:4.2 and G@sys_name:agent.example.net", 3)
		links, err := net.Interfaces()
		lab.Check(t, err)
		loopback := links[slices.IndexFunc(links, func(i net.Interface) bool { return i.Flags&net.FlagLoopback != 0 })]
		for _, id := range []string{"snmpd-v1", "snmpd-v3"} {
			of := func(fun string, args ...any) string {
				return value.Repr(snmpOut(t, m, id, fun, args...).(*value.Dict).At(loopback.Name))
			}
			holds(t, of("net.interfaces"), "'is_up': True", fmt.Sprint("'mtu': ", loopback.MTU))
			holds(t, of("net.ipaddrs"), "'ipv4': {'127.0.0.1': {'prefix_length': 8}}")
			holds(t, of("napalm.call", "get_interfaces_counters"), "'rx_errors': 0")
			snmpOut(t, m, id, "net.arp")
			holds(t, m.Call(t, id, "net.lldp").String(), "does not have LLDP-MIB")
		}
	})

	t.Run("writing", func(t *testing.T) {
		location := func() string {
			output, err := netSNMP(t, "snmpget", "-v2c", "-cr3ad", "-t60", "-Oqv", fmt.Sprint("127.0.0.1:", port), "1.3.6.1.2.1.1.6.0").Output()
			lab.Check(t, err)
			return strings.Trim(string(output), "\"\n")
		}
		m.Serve(t, map[string]string{"snmpd/init.sls": "sysLocation.0:\n  snmp.value:\n    - value: rack of {{ grains.id }}\n"})
		for _, id := range []string{"snmpd-v1", "snmpd-v2", "snmpd-v3", "snmpd-block"} {
			before, after := location(), "rack of "+id
			change := fmt.Sprintf("{'old': '%s', 'new': '%s'}", before, after)
			for _, step := range []struct {
				test         bool
				result       any
				changes, now string
			}{{true, nil, change, before}, {false, true, change, after}, {false, true, "{}", after}} {
				state := soleState(t, m.Call(t, id, "state.apply", "snmpd", lab.Kwargs{"test": step.test}))
				if state.At("result") != step.result || value.Repr(state.At("changes")) != step.changes || location() != step.now {
					t.Fatalf("%s returned %s, and the location is %q", id, value.Repr(state), location())
				}
			}
		}
		snmpOut(t, m, "snmpd-v3", "snmp.set", "sysLocation.0", "attic")
		holds(t, m.Call(t, "snmpd-read", "snmp.set", "sysLocation.0", "cellar").String(), "'result': False", "noAccess for sysLocation.0")
		holds(t, m.Call(t, "snmpd-v3", "snmp.set", lab.Map{"sysLocation.0": "cellar", "sysName.0": "fixed"}).String(), "notWritable for sysName.0")
		if now := location(); now != "attic" {
			t.Errorf("the location is %q", now)
		}
	})

	t.Run("wrong credentials", func(t *testing.T) {
		for id, want := range map[string]string{
			"snmpd-community": "wrong community", "snmpd-user": "check username", "snmpd-digest": "check auth_protocol and auth_password",
			"snmpd-priv": "priv_password", "snmpd-level": "security level", "snmpd-closed": "no agent can be reached",
		} {
			answer := m.Call(t, id, "snmp.walk", "system")
			holds(t, answer.String(), "'result': False", "'out': {}", want)
			if ping := m.Call(t, id, "test.ping"); ping.Value != false {
				t.Errorf("%s answers a ping with %s", id, ping)
			}
			if seen := answer.String() + m.Call(t, id, "grains.items").String() + p.Log(); strings.Contains(seen, "-pa55") {
				t.Errorf("a secret of %s shows", id)
			}
		}
	})
}

func TestFullSNMPFindsARestartedEngine(t *testing.T) {
	t.Parallel()
	port := freeUDPPort(t)
	agent := snmpAgent(port, "")
	agent.Version, agent.User, agent.AuthProtocol, agent.PrivProtocol = "3", "u1", "SHA256", "AES"
	agent.AuthPassword, agent.PrivPassword = secret.New("auth-pa55"), secret.New("priv-pa55")
	starts := [][]string{{"engineID first", "engineBoots 1"}, {"engineID first", "engineBoots 7"}, {"engineID second", "engineBoots 3"}}
	_, err := snmp.With(t.Context(), agent, func(c *snmp.Client) (any, error) {
		for i, wantBoots := range []int{2, 8, 4} {
			// snmpd counts boots on only from a record of the same engine.
			p := startSNMPD(t, port, append(starts[i], fmt.Sprintf("oldEngineID 0x80001f8804%x", strings.Fields(starts[i][0])[1]))...)
			vars, err := c.Get(snmp.MustOID("snmpEngineBoots.0"))
			if p.Kill(); err != nil || vars[0].Value != wantBoots {
				t.Fatalf("after start %d: %v, %v", i+1, vars, err)
			}
		}
		return c.Get(snmp.MustOID("sysName.0"))
	})
	if !errors.Is(err, drivers.ErrUnreachable) {
		t.Errorf("with the agent gone: %v", err)
	}
}

func TestFullSNMPTraps(t *testing.T) {
	t.Parallel()
	m, listen := master3008(t), fmt.Sprint("127.0.0.1:", freeUDPPort(t))
	// A device with no SNMP settings, behind the address of trap-nat.
	listener, err := net.Listen("tcp", "127.0.0.4:0")
	lab.Check(t, err)
	bare := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.NotFoundHandler(), ReadHeaderTimeout: time.Minute}}
	bare.Start()
	t.Cleanup(bare.Close)
	p := snmpPool(t, m, "trap-control", freeUDPPort(t), lab.Map{"saltgate": lab.Map{"trap_listen": listen}}, map[string]lab.Map{
		"trap-a": {"community": "a-pa55"}, "trap-b": {"proxytype": "dummy", "snmp": lab.Map{"host": "127.0.0.1", "community": "b-pa55"}},
		"trap-v3": snmpV3(nil), "trap-twin1": {"community": "twin"}, "trap-twin2": {"community": "twin"}, "trap-far": {"community": "far", "trap_source": "127.0.0.2"},
		"trap-nat": {"community": "nat", "trap_source": "127.0.0.4"}, "trap-bare": {"proxytype": "rest", "url": bare.URL},
	})
	// A ping returns once the minion has its pillar.
	m.Run(t, lab.Job{Target: []string{"trap-a", "trap-b", "trap-v3", "trap-twin1", "trap-twin2", "trap-far", "trap-nat", "trap-bare"}, Fun: "test.ping"})
	events := m.Watch(t, "saltgate/trap-")
	send := func(program, options string, rest ...string) error {
		return netSNMP(t, program, slices.Concat(strings.Fields(options), []string{listen}, rest)...).Run()
	}
	const v3 = "-v3 -u u1 -a SHA-256 -x AES -X priv-pa55 -l authPriv -A "
	linkDown := []string{"42", "1.3.6.1.6.3.1.1.5.3", "1.3.6.1.2.1.2.2.1.1.7", "i", "7"}

	for _, options := range []string{
		"-v2c -c wrong", "-v2c -c twin", "-v2c -c far", v3 + "bad-pa55", "-v3 -u u1 -l noAuthNoPriv",
		"-v2c -c a-pa55 --clientaddr=127.0.0.3", "-v2c -c nat --clientaddr=127.0.0.4",
	} {
		lab.Check(t, send("snmptrap", options, linkDown...))
	}
	if send("snmpinform", "-v2c -c wrong -r0 -t0.2", linkDown...) == nil {
		t.Error("an inform with a wrong community was answered")
	}
	long := strings.Repeat("x", 9000)
	for _, c := range []struct {
		program, options string
		rest             []string
		id, want         string
	}{
		{"snmptrap", "-v2c -c a-pa55", linkDown, "a", "'version': '2c', 'inform': False, 'oid': '1.3.6.1.6.3.1.1.5.3', 'name': 'linkDown', 'uptime': 42, " +
			"'varbinds': [{'oid': '1.3.6.1.2.1.2.2.1.1.7', 'name': 'ifIndex', 'index': '7', 'type': 'integer', 'value': 7}]"},
		{"snmptrap", "-v1 -c a-pa55", []string{snmpExample, "192.0.2.1", "3", "0", "42"}, "a", "'name': 'linkUp', 'uptime': 42"},
		{"snmptrap", "-v1 -c b-pa55", []string{snmpExample, "192.0.2.1", "6", "17", "42", snmpExample + ".1", "s", long}, "b", "'oid': '" + snmpExample + ".0.17'"},
		{"snmpinform", "-v2c -c b-pa55 -t60", append(linkDown, snmpExample+".1", "s", long), "b", long},
		{"snmptrap", "-v2c -c far --clientaddr=127.0.0.2", linkDown, "far", "'source': '127.0.0.2'"},
		{"snmptrap", v3 + "auth-pa55", linkDown, "v3", "'version': '3', 'inform': False"},
		{"snmpinform", "-t60 " + v3 + "auth-pa55", linkDown, "v3", "'version': '3', 'inform': True"},
	} {
		if err := send(c.program, c.options, c.rest...); err != nil {
			t.Fatalf("%s %s: %v", c.program, c.options, err)
		}
		event := events.Next(t)
		for !strings.HasSuffix(event.Tag, "/trap") {
			event = events.Next(t)
		}
		holds(t, event.Tag+value.Repr(event.Data), "saltgate/trap-"+c.id+"/trap", c.want)
	}
	address := status(t, p).Metrics
	wait.Until(t, "the events are counted", func() bool { return strings.Contains(scrape(t, address, "/metrics"), "saltgate_traps_total 7\n") })
	const dropped = "saltgate_traps_dropped_total"
	holds(t, scrape(t, address, "/metrics"), dropped+`{reason="credentials"} 5`, dropped+`{reason="ambiguous"} 2`, dropped+`{reason="unknown_sender"} 1`, dropped+`{reason="rate_limit"} 0`)
	if strings.Contains(p.Log(), "-pa55") {
		t.Error("a secret is in the log")
	}
}
