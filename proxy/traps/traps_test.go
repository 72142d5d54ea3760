package traps

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gosnmp/gosnmp"

	"saltgate/drivers/transport/snmp"
	"saltgate/internal/secret"
	"saltgate/internal/value"
)

var here = netip.MustParseAddr("127.0.0.1")

type rig struct {
	*Listener
	t testing.TB

	mu     sync.Mutex
	events []string
}

func start(t testing.TB) *rig {
	l, err := Listen("127.0.0.1:0", "control", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	return &rig{Listener: l, t: t}
}

func (r *rig) add(id string, agent snmp.Agent) *Source {
	source := r.Add(id, func(_ context.Context, tag string, data value.Value) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.events = append(r.events, tag+" "+value.Repr(data))
		return nil
	})
	source.Set(agent)
	return source
}

// taken returns the events since the last call.
func (r *rig) taken() (events []string) {
	r.sending.Wait()
	events, r.events = r.events, nil
	return events
}

// expect checks which minion gets a datagram from here, or why none does.
func (r *rig) expect(want string, datagram []byte) {
	r.t.Helper()
	_, reason := r.handle(datagram, here)
	got := string(reason)
	for _, event := range r.taken() {
		got += strings.Split(event, "/")[1]
	}
	if got != want {
		r.t.Errorf("got %q, want %q", got, want)
	}
}

func community(host, text string) snmp.Agent {
	return snmp.Agent{Host: host, Version: "2c", Community: secret.New(text)}
}

func user(password string) snmp.Agent {
	return snmp.Agent{
		Host: "127.0.0.1", Version: "3", User: "u", AuthProtocol: "SHA", AuthPassword: secret.New(password), PrivProtocol: "DES", PrivPassword: secret.New(password),
	}
}

func linkDown(uptime int, more ...gosnmp.SnmpPDU) []gosnmp.SnmpPDU {
	return append([]gosnmp.SnmpPDU{
		{Name: "1.3.6.1.2.1.1.3.0", Type: gosnmp.TimeTicks, Value: uint32(uptime)},
		{Name: "1.3.6.1.6.3.1.1.4.1.0", Type: gosnmp.ObjectIdentifier, Value: "1.3.6.1.6.3.1.1.5.3"},
	}, more...)
}

func encode(t testing.TB, sender *gosnmp.GoSNMP, kind gosnmp.PDUType, vars []gosnmp.SnmpPDU) []byte {
	datagram, err := sender.SnmpEncodePacket(kind, vars, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	return datagram
}

func v2(text string) *gosnmp.GoSNMP {
	return &gosnmp.GoSNMP{Version: gosnmp.Version2c, Community: text}
}

func v3(t testing.TB, level gosnmp.SnmpV3MsgFlags, password string, clock snmp.Clock) *gosnmp.GoSNMP {
	usm := &gosnmp.UsmSecurityParameters{
		UserName: "u", AuthenticationProtocol: gosnmp.SHA, AuthenticationPassphrase: password, PrivacyProtocol: gosnmp.DES, PrivacyPassphrase: password,
		AuthoritativeEngineID: clock.Engine, AuthoritativeEngineBoots: clock.Boots, AuthoritativeEngineTime: clock.Time,
	}
	if err := usm.InitSecurityKeys(); err != nil {
		t.Fatal(err)
	}
	return &gosnmp.GoSNMP{Version: gosnmp.Version3, SecurityModel: gosnmp.UserSecurityModel, MsgFlags: level, SecurityParameters: usm}
}

func (r *rig) trap(text string) []byte { return encode(r.t, v2(text), gosnmp.SNMPv2Trap, linkDown(1)) }

func (r *rig) signed(level gosnmp.SnmpV3MsgFlags, password string, boots, seconds uint32) []byte {
	return encode(r.t, v3(r.t, level, password, snmp.Clock{Engine: "device-1", Boots: boots, Time: seconds}), gosnmp.SNMPv2Trap, linkDown(1))
}

func TestEvent(t *testing.T) {
	r := start(t)
	r.add("sw1", community("127.0.0.1", "s3cret"))
	r.handle(encode(t, v2("s3cret"), gosnmp.SNMPv2Trap, linkDown(7,
		gosnmp.SnmpPDU{Name: "1.3.6.1.2.1.2.2.1.2.3", Type: gosnmp.OctetString, Value: "eth\xff"},
		gosnmp.SnmpPDU{Name: "1.3.6.1.6.3.18.1.4.0", Type: gosnmp.OctetString, Value: "s3cret"},
	)), here)
	want := "saltgate/sw1/trap {'id': 'sw1', 'source': '127.0.0.1', 'version': '2c', 'inform': False, 'oid': '1.3.6.1.6.3.1.1.5.3', 'name': 'linkDown', 'uptime': 7, " +
		"'varbinds': [{'oid': '1.3.6.1.2.1.2.2.1.2.3', 'name': 'ifDescr', 'index': '3', 'type': 'string', 'value': 'eth\uFFFD'}]}"
	if got := strings.Join(r.taken(), "\n"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSenderAndCommunity(t *testing.T) {
	r := start(t)
	r.add("far", community("192.0.2.1", "a"))
	r.expect("unknown_sender", r.trap("a"))
	one, two := r.add("one", community("127.0.0.1", "b")), r.add("two", community("127.0.0.1", "c"))
	r.expect("credentials", r.trap("a"))
	r.expect("credentials", r.trap(""))
	r.expect("one", r.trap("b"))
	r.expect("two", r.trap("c"))
	r.expect("malformed", r.trap("b")[:30])
	r.expect("malformed", encode(t, v2("b"), gosnmp.SetRequest, linkDown(1)))
	r.expect("malformed", encode(t, v2("b"), gosnmp.SNMPv2Trap, linkDown(1)[:1]))

	two.Set(community("127.0.0.1", "b"))
	r.expect("ambiguous", r.trap("b"))
	r.expect("credentials", r.trap("c"))
	apart := community("192.0.2.2", "b")
	apart.TrapSource, apart.TrapCommunity = "::ffff:127.0.0.1", secret.New("d")
	two.Set(apart)
	r.expect("one", r.trap("b"))
	r.expect("two", r.trap("d"))
	one.Close()
	one.Set(community("127.0.0.1", "b"))
	r.expect("credentials", r.trap("b"))
	two.Close()
	r.expect("unknown_sender", r.trap("d"))
}

func TestANeighbourWithNoSettingsMayHaveAnyCredentials(t *testing.T) {
	r := start(t)
	bare := r.add("bare", snmp.Agent{Host: "127.0.0.1"})
	r.expect("unknown_sender", r.trap(""))
	r.add("gone", community("127.0.0.1", "a")).Close()
	r.add("v2", community("127.0.0.1", "a"))
	r.add("v3", user("password-1"))
	r.expect("ambiguous", r.trap("a"))
	r.expect("ambiguous", r.signed(gosnmp.AuthPriv, "password-1", 5, 1000))
	r.expect("credentials", r.trap(""))
	bare.Set(community("127.0.0.1", "b"))
	r.expect("v2", r.trap("a"))
	bare.Set(snmp.Agent{Host: "192.0.2.1"})
	r.expect("v2", r.trap("a"))
}

func TestTrapsWaitForMinionsThatAreNotKnownYet(t *testing.T) {
	for name, c := range map[string]struct {
		settle    func(*Source)
		patience  time.Duration
		ambiguous uint64
	}{
		"a twin":         {func(s *Source) { s.Set(community("127.0.0.1", "a")) }, time.Hour, 1},
		"a twin by name": {func(s *Source) { s.Set(community("twin.example.net", "a")) }, time.Hour, 1},
		"no SNMP":        {func(s *Source) { s.Set(snmp.Agent{}) }, time.Hour, 0},
		"a pending key":  {func(s *Source) { s.Await(false) }, time.Hour, 0},
		"it leaves":      {(*Source).Close, time.Hour, 0},
		"never":          {func(*Source) {}, 20 * time.Millisecond, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			r.patience = c.patience
			r.resolver = func(context.Context, string, string) ([]netip.Addr, error) {
				time.Sleep(10 * time.Millisecond)
				return []netip.Addr{here}, nil
			}
			late := r.Add("late", nil)
			r.add("early", community("127.0.0.1", "a"))
			if _, err := r.conn.WriteTo(r.trap("a"), r.conn.LocalAddr()); err != nil {
				t.Fatal(err)
			}
			time.Sleep(10 * time.Millisecond) // Time for it to go astray.
			c.settle(late)
			for r.Stats().Delivered+r.Stats().Dropped[Ambiguous] == 0 {
				time.Sleep(time.Millisecond)
			}
			if got := r.Stats(); got.Dropped[Ambiguous] != c.ambiguous {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestV3Traps(t *testing.T) {
	r := start(t)
	r.add("one", user("password-1"))
	r.add("two", user("password-2"))
	r.expect("two", r.signed(gosnmp.AuthPriv, "password-2", 5, 1000))
	r.expect("one", r.signed(gosnmp.AuthPriv, "password-1", 5, 1000))
	r.expect("credentials", r.signed(gosnmp.AuthPriv, "password-3", 5, 1000))
	r.expect("credentials", r.signed(gosnmp.AuthNoPriv, "password-1", 5, 1000))
	r.expect("credentials", r.signed(gosnmp.NoAuthNoPriv, "password-1", 5, 1000))
	r.expect("credentials", r.trap("u"))
	other := v3(t, gosnmp.AuthPriv, "password-1", snmp.Clock{Engine: "device-1", Boots: 5, Time: 1000})
	otherModel := strings.Replace(string(encode(t, other, gosnmp.SNMPv2Trap, linkDown(1))), "\x04\x01\x07\x02\x01\x03", "\x04\x01\x07\x02\x01\x02", 1)
	r.expect("malformed", []byte(otherModel))

	r.expect("one", r.signed(gosnmp.AuthPriv, "password-1", 5, 900))
	r.expect("stale", r.signed(gosnmp.AuthPriv, "password-1", 5, 800))
	r.expect("stale", r.signed(gosnmp.AuthPriv, "password-1", 4, 5000))
	r.expect("one", r.signed(gosnmp.AuthPriv, "password-1", 6, 3))

	r.add("three", user("password-1"))
	r.expect("ambiguous", r.signed(gosnmp.AuthPriv, "password-1", 6, 4))
}

// An inform's sender may have our id and time from before a restart, or none.
func TestV3InformLearnsOurEngine(t *testing.T) {
	r := start(t)
	r.add("one", user("password-1"))
	for _, clock := range []snmp.Clock{{}, {Engine: r.engine.ID(), Boots: 1, Time: 99}} {
		sender := v3(t, gosnmp.AuthPriv, "password-1", clock)
		sender.Target, sender.Port, sender.Timeout = "127.0.0.1", uint16(r.conn.LocalAddr().(*net.UDPAddr).Port), time.Minute
		if err := sender.Connect(); err != nil {
			t.Fatal(err)
		}
		reply, err := sender.SendTrap(gosnmp.SnmpTrap{IsInform: true, Variables: linkDown(1)})
		if _ = sender.Close(); err != nil || reply.PDUType != gosnmp.GetResponse {
			t.Fatalf("%v, %v", reply, err)
		}
	}
	r.Close()
	if events := r.taken(); len(events) != 2 || !strings.Contains(events[1], "'version': '3', 'inform': True") {
		t.Error(events)
	}
}

func TestRepeatedInformIsOneEvent(t *testing.T) {
	r := start(t)
	r.add("one", community("127.0.0.1", "a"))
	sender := v2("a")
	first, second := encode(t, sender, gosnmp.InformRequest, linkDown(1)), encode(t, sender, gosnmp.InformRequest, linkDown(1))
	for _, datagram := range [][]byte{first, second, first} {
		if reply, _ := r.handle(datagram, here); reply == nil {
			t.Error("an inform got no answer")
		}
	}
	if events := r.taken(); len(events) != 2 {
		t.Error(events)
	}
	if reply, _ := r.handle(encode(t, v2("b"), gosnmp.InformRequest, linkDown(1)), here); reply != nil {
		t.Error("a wrong community got an answer")
	}
}

// stillTime runs a test in which no time passes unless it sleeps.
func stillTime(t *testing.T, test func(*rig)) {
	r := start(t)
	synctest.Test(t, func(t *testing.T) {
		r.t, r.life = t, t.Context()
		test(r)
	})
}

func TestStormIsLimitedAndInOrder(t *testing.T) {
	stillTime(t, func(r *rig) {
		r.add("loud", community("127.0.0.1", "a"))
		r.add("quiet", community("127.0.0.1", "b"))
		for i := range minionBurst + 50 {
			reply, reason := r.handle(encode(t, v2("a"), gosnmp.InformRequest, linkDown(i)), here)
			if over := i >= minionBurst; over != (reason == RateLimit) || over != (reply == nil) {
				r.t.Fatalf("number %d: %q, answered: %v", i, reason, reply != nil)
			}
		}
		for i, event := range r.taken() {
			if !strings.Contains(event, fmt.Sprintf("'uptime': %d,", i)) {
				r.t.Fatalf("event %d is %s", i, event)
			}
		}
		r.expect("quiet", r.trap("b"))
		time.Sleep(time.Second)
		r.expect("loud", r.trap("a"))
	})
}

func TestMasterAwayBoundsTheQueue(t *testing.T) {
	stillTime(t, func(r *rig) {
		r.Add("one", func(ctx context.Context, _ string, _ value.Value) error {
			<-ctx.Done()
			return ctx.Err()
		}).Set(community("127.0.0.1", "a"))
		r.waiting.Store(maxWaiting - 1)
		for _, want := range []Reason{"", RateLimit} {
			if _, reason := r.handle(r.trap("a"), here); reason != want {
				r.t.Errorf("got %q, want %q", reason, want)
			}
		}
		if r.taken(); r.Stats().Dropped[Undelivered] != 1 || r.waiting.Load() != maxWaiting-1 {
			r.t.Errorf("%v with %d waiting", r.Stats(), r.waiting.Load())
		}
	})
}

func TestNameIsLookedUpAgain(t *testing.T) {
	stillTime(t, func(r *rig) {
		answers := make(chan netip.Addr, 2)
		answers <- here
		answers <- netip.MustParseAddr("192.0.2.1")
		r.resolver = func(context.Context, string, string) ([]netip.Addr, error) { return []netip.Addr{<-answers}, nil }
		defer r.add("one", community("sw1.example.net", "a")).Close()
		time.Sleep(time.Second)
		r.expect("one", r.trap("a"))
		time.Sleep(nameLife)
		r.expect("unknown_sender", r.trap("a"))
	})
}

func FuzzHandle(f *testing.F) {
	r := start(f)
	r.add("one", community("127.0.0.1", "a"))
	r.add("two", user("password-1"))
	f.Add(encode(f, v2("a"), gosnmp.InformRequest, linkDown(1)))
	f.Add(r.signed(gosnmp.AuthPriv, "password-2", 1, 1))
	f.Add(encode(f, v3(f, gosnmp.NoAuthNoPriv, "password-2", snmp.Clock{}), gosnmp.GetRequest, nil))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		r.handle(datagram, here)
		for _, event := range r.taken() {
			if !strings.HasPrefix(event, "saltgate/one/") {
				t.Errorf("a datagram without the keys gave %s", event)
			}
		}
	})
}

// BenchmarkIdentify finds the sender among minions that all have one address.
func BenchmarkIdentify(b *testing.B) {
	for _, minions := range []int{1, 10_000} {
		b.Run(fmt.Sprint(minions), func(b *testing.B) {
			r := start(b)
			for i := range minions {
				r.add(fmt.Sprint("sw", i), community("127.0.0.1", fmt.Sprint("c", i)))
			}
			datagram := r.trap("c0")
			for b.Loop() {
				m, _ := snmp.ReadMessage(datagram)
				if source, _, _ := r.identify(r.senders[here], m); source.id != "sw0" {
					b.Fatal(source.id)
				}
			}
		})
	}
}
