package snmp_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/gosnmp/gosnmp"

	"saltgate/drivers/transport/snmp/snmptest"
	"saltgate/internal/value"
	"saltgate/internal/wait"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

const private = "1.3.6.1.4.1.32473"

func settings(agent *snmptest.Agent) *value.Dict {
	return value.DictOf("host", "127.0.0.1", "port", agent.Settings.Port, "community", snmptest.Community, "timeout", 60, "retries", 0)
}

// bothWays runs a test on a minion of proxytype snmp, and on another with an snmp block.
func bothWays(t *testing.T, test func(*testing.T, *miniontest.Minion, *snmptest.Agent)) {
	for _, proxyType := range []string{"snmp", "dummy"} {
		t.Run(proxyType, func(t *testing.T) {
			agent := snmptest.Start(t, snmptest.Values{
				"sysName.0": "sw1.example.net", "sysLocation.0": "Zürich", "sysContact.0": "caf\xe9",
				"ifDescr.1": "eth0", "ifDescr.2": "eth1", "ifPhysAddress.1": "ABCDEF", "ifAdminStatus.1": 1,
				"ifHCInOctets.1":     snmptest.Typed(gosnmp.Counter64, uint64(1<<64-1)),
				private + ".1.1.2.7": "\x00\xff", private + ".1.1.3.7": snmptest.Typed(gosnmp.Gauge32, uint32(5)), private + ".2.0": "@",
				private + ".3.0": snmptest.Typed(gosnmp.IPAddress, "192.0.2.1"), private + ".4.0": snmptest.Typed(gosnmp.ObjectIdentifier, "1.3.6"),
			})
			proxy := settings(agent)
			if proxyType != "snmp" {
				proxy = value.DictOf("snmp", proxy)
			}
			proxy.Set("proxytype", proxyType)
			test(t, miniontest.New(t, miniontest.Options{Pillar: value.DictOf("proxy", proxy), Files: map[string]string{
				"direct.sls":  "x:\n  module.run:\n    - snmp.set: [sysLocation.0, changed]\n",
				"render.sls":  "{% do salt['snmp.set']('sysLocation.0', 'changed') %}\nx: test.nop\n",
				"onlyif.sls":  "x:\n  test.nop:\n    - onlyif:\n      - fun: snmp.set\n        args: [sysLocation.0, changed]\n",
				"slot.sls":    "x:\n  test.nop:\n    - name: __slot__:salt:snmp.set(sysLocation.0, changed)\n",
				"managed.sls": "sysLocation.0:\n  snmp.value:\n    - value: changed\n",
			}}), agent)
		})
	}
}

// expect runs each line, which must succeed with that "out" or, if the text begins with "!", fail and say it.
func expect(t *testing.T, m *miniontest.Minion, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		words := strings.Fields(strings.ReplaceAll(c[0], "P.", private+"."))
		result := m.Salt(words[0], words[1:]...)
		reply, _ := result.Value.(*value.Dict)
		want, fails := strings.CutPrefix(strings.ReplaceAll(c[1], "P.", private+"."), "!")
		if fails != (result.Retcode != 0) || fails && !strings.Contains(value.Repr(result.Value), want) || !fails && value.Repr(reply.At("out")) != want {
			t.Errorf("%s\ngot  %s\nwant %s", c[0], value.Repr(result.Value), c[1])
		}
	}
}

func TestAMIBThatTheAgentLacksIsEmptyAndNamed(t *testing.T) {
	proxy := settings(snmptest.Start(t, snmptest.Values{"sysName.0": "sw1"}))
	proxy.Set("proxytype", "snmp")
	m := miniontest.New(t, miniontest.Options{Pillar: value.DictOf("proxy", proxy)})
	for line, mib := range map[string]string{"net.lldp": "LLDP", "net.mac": "BRIDGE", "net.interfaces": "IF", "napalm.call get_arp_table": "IP"} {
		words := strings.Fields(line)
		reply, _ := m.Salt(words[0], words[1:]...).Value.(*value.Dict)
		if reply.At("result") != true || value.Truthy(reply.At("out")) || !strings.Contains(value.Str(reply.At("comment")), "does not have "+mib+"-MIB") {
			t.Errorf("%s gives %s", line, value.Repr(reply))
		}
	}
}

func TestReading(t *testing.T) {
	bothWays(t, func(t *testing.T, m *miniontest.Minion, _ *snmptest.Agent) {
		expect(t, m, [][2]string{
			{"snmp.get sysLocation.0 .1.3.6.1.2.1.1.4.0", "{'sysLocation.0': 'Zürich', '.1.3.6.1.2.1.1.4.0': 'caf\uFFFD'}"},
			{"snmp.get [ifPhysAddress.1,ifHCInOctets.1]", "{'ifPhysAddress.1': '41:42:43:44:45:46', 'ifHCInOctets.1': 18446744073709551615}"},
			{"snmp.get P.2.0 P.3.0 P.4.0 hex=True", "{'P.2.0': '40', 'P.3.0': '192.0.2.1', 'P.4.0': '1.3.6'}"},
			{"snmp.get sysName.0 sysName", "!'sysName': None}, 'result': False, 'comment': 'No such object"},
			{"snmp.get sysNom.0", "!give the OID by number"},
			{"snmp.walk ifDescr", "{'ifDescr.1': 'eth0', 'ifDescr.2': 'eth1'}"},
			{"snmp.walk P.1", "{'P.1.1.2.7': '00:FF', 'P.1.1.3.7': 5}"},
			{"snmp.walk .P.2.0", "{'.P.2.0': '@'}"},
			{"snmp.walk P.9", "{}"},
			{"snmp.walk .1", "!leave out its first dot"},
			{"snmp.table ifTable", "{'1': {'ifDescr': 'eth0', 'ifPhysAddress': '41:42:43:44:45:46', 'ifAdminStatus': 1}, '2': {'ifDescr': 'eth1'}}"},
			{"snmp.table ifXEntry", "{'1': {'ifHCInOctets': 18446744073709551615}}"},
			{"snmp.table P.1", "{'7': {'2': '00:FF', '3': 5}}"},
			{"snmp.table P.1.1", "!is not a table"},
			{"snmp.table system", "!is not a table"},
		})
	})
}

func TestSetting(t *testing.T) {
	bothWays(t, func(t *testing.T, m *miniontest.Minion, agent *snmptest.Agent) {
		expect(t, m, [][2]string{
			{"snmp.set sysLocation.0 attic test=True", "{'sysLocation.0': 'attic'}"},
			{"snmp.set sysLocation.0 1.10", "!put it in quotes"},
			{"snmp.set sysLocation.0", "!is missing"},
			{"snmp.set sysLocation x", "!check its index"},
			{"snmp.set sysLocation.0 1 type=integer", "!is of type string, not integer"},
			{"snmp.set sysLocation.0 1 type=real", "!cannot be set"},
			{"snmp.set ifAdminStatus.1 down", "!must be a whole number"},
			{"snmp.set ifAdminStatus.1 4294967298", "!fits in 32 bits"},
			{"snmp.set P.1.1.3.7 -1", "!from 0 to"},
			{"snmp.set P.3.0 2001:db8::1", "!an IPv4 address"},
			{"snmp.set P.2.0 C0", "!string or hex"},
			{"snmp.set ifPhysAddress.1 a:b:c:d:e:f", "!pairs of hexadecimal digits"},
		})
		if agent.Sets() != 0 {
			t.Fatalf("%d writes were sent", agent.Sets())
		}
		expect(t, m, [][2]string{
			{"snmp.set sysLocation.0 12", "{'sysLocation.0': '12'}"},
			{"snmp.set P.2.0 C0 type=x", "{'P.2.0': 'C0'}"},
			{"snmp.set ifPhysAddress.1 0a:0b:0c:0d:0e:0f", "{'ifPhysAddress.1': '0A:0B:0C:0D:0E:0F'}"},
			{`snmp.set {"P.1.1.3.7":4294967295,"P.3.0":"192.0.2.9","P.4.0":{"type":"oid","value":"ifTable"}}`,
				"{'P.1.1.3.7': 4294967295, 'P.3.0': '192.0.2.9', 'P.4.0': '1.3.6.1.2.1.2.2'}"},
			{"snmp.get sysLocation.0 P.2.0 P.1.1.3.7 P.3.0 P.4.0",
				"{'sysLocation.0': '12', 'P.2.0': 'C0', 'P.1.1.3.7': 4294967295, 'P.3.0': '192.0.2.9', 'P.4.0': '1.3.6.1.2.1.2.2'}"},
			{"snmp.set ifAdminStatus.9 1 type=i", "!noCreation for ifAdminStatus.9"},
		})
		if agent.Sets() != 5 {
			t.Errorf("%d writes were sent, want 5", agent.Sets())
		}
	})
}

func apply(t *testing.T, m *miniontest.Minion, want string, words ...string) {
	t.Helper()
	results := m.Salt("state.apply", words...).Value.(*value.Dict)
	result := results.Sub(results.Keys()[0].(string))
	nettest.Equal(t, value.Tuple{result.At("result"), result.At("changes")}, want)
}

func TestState(t *testing.T) {
	bothWays(t, func(t *testing.T, m *miniontest.Minion, agent *snmptest.Agent) {
		apply(t, m, "(None, {'old': 'Zürich', 'new': 'changed'})", "managed", "test=True")
		for _, sls := range []string{"direct", "render", "onlyif", "slot"} {
			m.Salt("state.apply", sls, "test=True")
		}
		if agent.Sets() != 0 {
			t.Fatalf("dry runs sent %d writes", agent.Sets())
		}
		apply(t, m, "(True, {'old': 'Zürich', 'new': 'changed'})", "managed")
		apply(t, m, "(True, {})", "managed")
		apply(t, m, "(True, {})", "managed", "test=True")
		for i, sls := range []string{"direct", "render", "onlyif", "slot"} {
			if result := m.Salt("state.apply", sls); agent.Sets() != i+2 {
				t.Fatalf("%d writes after %s, which gave %s", agent.Sets(), sls, value.Repr(result.Value))
			}
		}

		// An agent may take a value and keep another.
		agent.Meddle(func(request, reply *gosnmp.SnmpPacket) bool {
			if request.PDUType == gosnmp.GetRequest {
				reply.Variables[0].Value = "fixed"
			}
			return true
		})
		apply(t, m, "(False, {})", "managed")
	})
}

func TestWithoutSettings(t *testing.T) {
	expect(t, miniontest.New(t, miniontest.Options{}), [][2]string{{"snmp.get sysName.0", "!add an snmp block"}})
}

func TestIdleDeviceHoldsNothing(t *testing.T) {
	bothWays(t, func(t *testing.T, first *miniontest.Minion, _ *snmptest.Agent) {
		held := func() (files, goroutines int) {
			open, err := os.ReadDir("/dev/fd")
			if err != nil {
				t.Fatal(err)
			}
			return len(open), runtime.NumGoroutine()
		}
		files, goroutines := held()
		for range 5 {
			m := miniontest.New(t, miniontest.Options{Pillar: first.Minion.Pillar().Copy()})
			expect(t, m, [][2]string{{"snmp.walk sysName", "{'sysName.0': 'sw1.example.net'}"}})
		}
		wait.Until(t, "the sockets and goroutines are gone", func() bool {
			filesNow, goroutinesNow := held()
			return filesNow <= files && goroutinesNow <= goroutines
		})
	})
}
