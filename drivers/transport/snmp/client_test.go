package snmp_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gosnmp/gosnmp"

	"saltgate/drivers"
	"saltgate/drivers/transport/snmp"
	"saltgate/drivers/transport/snmp/snmptest"
	"saltgate/internal/secret"
)

const rows = 60

type meddler = func(request, reply *gosnmp.SnmpPacket) bool

func startTable(t *testing.T) *snmptest.Agent {
	values := snmptest.Values{"sysName.0": "sw1", "ifType.1": 6}
	for i := 1; i <= rows; i++ {
		values[fmt.Sprint("ifDescr.", i)] = fmt.Sprint("port", i)
	}
	return snmptest.Start(t, values)
}

func walk(t *testing.T, agent snmp.Agent, root string) ([]snmp.Var, error) {
	return snmp.With(t.Context(), agent, func(c *snmp.Client) ([]snmp.Var, error) { return c.Walk(snmp.MustOID(root)) })
}

func row(n int) string { return "." + snmp.MustOID(fmt.Sprint("ifDescr.", n)).String() }

// atRow meddles with each reply that holds one row.
func atRow(n int, f func(reply *gosnmp.SnmpPacket, at int) bool) meddler {
	return func(_, reply *gosnmp.SnmpPacket) bool {
		at := slices.IndexFunc(reply.Variables, func(pdu gosnmp.SnmpPDU) bool { return "."+pdu.Name == row(n) })
		return at < 0 || f(reply, at)
	}
}

func status(code gosnmp.SNMPError) func(*gosnmp.SnmpPacket, int) bool {
	return func(reply *gosnmp.SnmpPacket, _ int) bool {
		reply.Error = code
		return true
	}
}

func TestWalkIsWhole(t *testing.T) {
	for name, meddle := range map[string]meddler{
		"plain": nil,
		"tooBig": func(_, reply *gosnmp.SnmpPacket) bool {
			if len(reply.Variables) > 3 {
				reply.Error, reply.Variables = gosnmp.TooBig, nil
			}
			return true
		},
		"cut to nothing": func(request, reply *gosnmp.SnmpPacket) bool {
			if request.MaxRepetitions > 0 {
				reply.Variables = nil
			}
			return true
		},
		"a fault past the end": func(_, reply *gosnmp.SnmpPacket) bool {
			if reply.Variables[len(reply.Variables)-1].Type == gosnmp.EndOfMibView {
				reply.Error = gosnmp.GenErr
			}
			return true
		},
	} {
		for _, version := range []string{"1", "2c"} {
			agent := startTable(t)
			agent.Meddle(meddle)
			agent.Settings.Version = version
			vars, err := walk(t, agent.Settings, "ifDescr")
			if err != nil || len(vars) != rows || vars[rows-1].Value != "port60" {
				t.Errorf("%s, v%s: %d values, %v", name, version, len(vars), err)
			}
		}
	}
}

func TestWalkToTheAgentsEnd(t *testing.T) {
	agent := startTable(t).Settings
	for _, agent.Version = range []string{"1", "2c"} {
		if vars, err := walk(t, agent, "1"); err != nil || len(vars) != rows+2 {
			t.Errorf("v%s: %d values, %v", agent.Version, len(vars), err)
		}
	}
}

func TestBrokenWalkGivesNothing(t *testing.T) {
	rename := func(name string) func(*gosnmp.SnmpPacket, int) bool {
		return func(reply *gosnmp.SnmpPacket, at int) bool {
			reply.Variables[at].Name = name
			return true
		}
	}
	for want, meddle := range map[string]meddler{
		"genErr":                 atRow(40, status(gosnmp.GenErr)),
		"authorizationError":     atRow(40, status(gosnmp.AuthorizationError)),
		"tooBig":                 atRow(40, status(gosnmp.TooBig)),
		"noSuchName":             atRow(40, status(gosnmp.NoSuchName)),
		"repeats ifDescr.39":     atRow(40, rename(row(39))),
		"set unordered":          atRow(40, rename(row(2))),
		"went back to sysName.0": atRow(40, rename("1.3.6.1.2.1.1.5.0")),
	} {
		agent := startTable(t)
		agent.Meddle(meddle)
		if vars, err := walk(t, agent.Settings, "ifDescr"); vars != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d values and %v, want none and %q", len(vars), err, want)
		}
	}
}

func TestSilenceHalfwayIsATimeout(t *testing.T) {
	agent := startTable(t)
	agent.Meddle(atRow(40, func(*gosnmp.SnmpPacket, int) bool { return false }))
	vars, err := snmp.With(t.Context(), agent.Settings, func(c *snmp.Client) ([]snmp.Var, error) {
		if _, err := c.Get(snmp.MustOID("sysName.0")); err != nil {
			return nil, err
		}
		c.Timeout = 50 * time.Millisecond
		return c.Walk(snmp.MustOID("ifDescr"))
	})
	if vars != nil || !errors.Is(err, drivers.ErrTimedOut) {
		t.Errorf("%d values and %v", len(vars), err)
	}
}

func TestUnorderedWalk(t *testing.T) {
	agent := startTable(t)
	agent.Settings.Unordered = true
	agent.Meddle(atRow(10, func(reply *gosnmp.SnmpPacket, at int) bool {
		slices.Reverse(reply.Variables[at : at+3])
		return true
	}))
	if vars, err := walk(t, agent.Settings, "ifDescr"); err != nil || len(vars) != rows || vars[9].Value != "port12" {
		t.Errorf("%d values, %v", len(vars), err)
	}
	agent.Meddle(atRow(50, func(reply *gosnmp.SnmpPacket, at int) bool {
		reply.Variables[at].Name = row(3)
		return true
	}))
	if vars, err := walk(t, agent.Settings, "ifDescr"); vars != nil || !strings.Contains(fmt.Sprint(err), "repeats ifDescr.3") {
		t.Errorf("a cycle gave %d values and %v", len(vars), err)
	}
}

func TestEndlessWalkIsBounded(t *testing.T) {
	agent, next := startTable(t), 0
	agent.Meddle(func(_, reply *gosnmp.SnmpPacket) bool {
		next++
		reply.Variables = []gosnmp.SnmpPDU{{Name: row(next), Type: gosnmp.OctetString, Value: strings.Repeat("x", 50_000)}}
		return true
	})
	for want, limit := range map[string]func(*snmp.Client){
		"limit of 5 values": func(c *snmp.Client) { c.Limit(5, 1<<30, time.Hour) },
		"limit of 1 MiB":    func(c *snmp.Client) { c.Limit(1000, 1<<20, time.Hour) },
		"limit of 1ms":      func(c *snmp.Client) { c.Limit(1e9, 1<<40, time.Millisecond) },
	} {
		vars, err := snmp.With(t.Context(), agent.Settings, func(c *snmp.Client) ([]snmp.Var, error) {
			limit(c)
			return c.Walk(snmp.MustOID("ifDescr"))
		})
		if vars != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%d values and %v, want %q", len(vars), err, want)
		}
	}
}

func get(ctx context.Context, agent snmp.Agent, names ...string) ([]snmp.Var, error) {
	var oids []snmp.OID
	for _, name := range names {
		oids = append(oids, snmp.MustOID(name))
	}
	return snmp.With(ctx, agent, func(c *snmp.Client) ([]snmp.Var, error) { return c.Get(oids...) })
}

func TestGetKeepsEachValueWithItsOID(t *testing.T) {
	agent := startTable(t)
	var names []string
	for i := rows + 2; i >= 0; i-- {
		names = append(names, fmt.Sprint("ifDescr.", i))
	}
	for _, agent.Settings.Version = range []string{"1", "2c"} {
		vars, err := get(t.Context(), agent.Settings, names...)
		if err != nil || len(vars) != len(names) {
			t.Fatal(len(vars), err)
		}
		for i, v := range vars {
			n := rows + 2 - i
			if exists := n >= 1 && n <= rows; v.OID.Name() != names[i] || exists && v.Value != fmt.Sprint("port", n) || !exists && v.Type != snmp.Absent {
				t.Errorf("%s is %v", names[i], v)
			}
		}
	}
	agent.Meddle(func(_, reply *gosnmp.SnmpPacket) bool {
		slices.Reverse(reply.Variables)
		return true
	})
	if vars, err := get(t.Context(), agent.Settings, "ifDescr.1", "ifDescr.2"); !strings.Contains(fmt.Sprint(err), "other OIDs") {
		t.Errorf("swapped values gave %v, %v", vars, err)
	}
}

func TestWrongCommunity(t *testing.T) {
	agent := startTable(t).Settings
	agent.Community, agent.Timeout = secret.New("wr0ng"), 30*time.Millisecond
	_, err := get(t.Context(), agent, "sysName.0")
	if !errors.Is(err, drivers.ErrUnreachable) || !strings.Contains(err.Error(), "wrong community") || strings.Contains(err.Error(), "wr0ng") {
		t.Error(err)
	}
}

func TestCancellingEndsTheWait(t *testing.T) {
	agent := startTable(t)
	ctx, cancel := context.WithCancel(t.Context())
	agent.Settings.Timeout = time.Hour
	agent.Meddle(func(_, _ *gosnmp.SnmpPacket) bool {
		cancel()
		return false
	})
	if _, err := get(ctx, agent.Settings, "sysName.0"); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestOnlyReadsAreSentAgain(t *testing.T) {
	agent, lost := startTable(t), false
	agent.Meddle(func(request, _ *gosnmp.SnmpPacket) bool {
		defer func() { lost = true }()
		return lost && request.PDUType != gosnmp.SetRequest
	})
	settings := agent.Settings
	settings.Timeout, settings.Retries = time.Minute, 2000
	_, err := snmp.With(t.Context(), settings, func(c *snmp.Client) (any, error) {
		if _, err := c.Get(snmp.MustOID("sysName.0")); err != nil {
			t.Errorf("one lost reply failed a read: %v", err)
		}
		c.Timeout, c.Retries = 100*time.Millisecond, 5
		return nil, c.Set(snmp.Var{OID: snmp.MustOID("sysName.0"), Type: snmp.String, Value: "new"})
	})
	// The agent takes requests in order, so it has seen every write before it answers this.
	vars, _ := get(t.Context(), agent.Settings, "sysName.0")
	if drivers.KindOf(err) != drivers.ErrOutcomeUnknown || agent.Sets() != 1 || vars[0].Value != "new" {
		t.Errorf("%d writes, %v, %v", agent.Sets(), vars, err)
	}
}

func TestParseOID(t *testing.T) {
	for text, want := range map[string]string{
		"sysName.0": "1.3.6.1.2.1.1.5.0", "SNMPv2-MIB::sysName.0": "1.3.6.1.2.1.1.5.0", ".1.3.6": "1.3.6", "ifTable": "1.3.6.1.2.1.2.2",
		"iso.3.6.1": "1.3.6.1", "enterprises.9.4294967295": "1.3.6.1.4.1.9.4294967295", "ifAlias.7": "1.3.6.1.2.1.31.1.1.1.18.7",
		"": "", ".": "", "1..3": "", "1.3.": "", "sysName.": "", "3.1": "", "1.40": "", "1.3.4294967296": "", "1.3.-1": "", "1.3.+1": "", "nope.0": "",
		"1" + strings.Repeat(".1", 128): "",
	} {
		if oid, err := snmp.ParseOID(text); oid.String() != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %s, %v", text, oid, err)
		}
	}
}

func FuzzParseOID(f *testing.F) {
	f.Add("IF-MIB::ifDescr.1")
	f.Add(".1.3.6.1.4.1.9")
	f.Fuzz(func(t *testing.T, text string) {
		if oid, err := snmp.ParseOID(text); err == nil && !slices.Equal(snmp.MustOID(oid.Name()), oid) {
			t.Errorf("%s is named %s", oid, oid.Name())
		}
	})
}
