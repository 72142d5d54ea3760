//go:build full

package frr_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/drivers/frr"
	"saltgate/drivers/frr/frrtest"
	"saltgate/internal/wait"
)

type router struct {
	*frrtest.Router
	*devices.Device
	t *testing.T
}

func connect(t *testing.T, r *frrtest.Router, port int) router {
	args := r.OptionalArgs()
	args["port"] = port
	settings, err := frr.Platform.Settings(drivers.Settings{Host: "127.0.0.1", User: "root", Timeout: 20 * time.Second}, args)
	if err != nil {
		t.Fatal(err)
	}
	d := devices.New(devices.Options{ID: "r", Dir: t.TempDir(), Target: devices.Target{Platform: frr.Platform, Settings: settings}})
	t.Cleanup(d.Close)
	return router{r, d, t}
}

func (r router) try(text string, replace bool, terms devices.Terms) (devices.Result, error) {
	return r.Configure(r.t.Context(), devices.Change{Candidates: []drivers.Candidate{{Text: text, Replace: replace}}}, terms)
}

// apply also checks that a second apply changes nothing.
func (r router) apply(text string, replace bool) {
	r.t.Helper()
	for _, want := range []devices.Outcome{devices.Committed, devices.Unchanged} {
		if result, err := r.try(text, replace, devices.Terms{}); err != nil || result.Outcome != want {
			r.t.Fatalf("got %+v, %v; want %v for\n%s\non\n%s", result, err, want, text, r.Running())
		}
	}
}

func (r router) holds(config string) {
	r.t.Helper()
	if got := r.Running(); got != config {
		r.t.Fatalf("the router holds\n%s\nwant\n%s", got, config)
	}
}

func get[T any](r router, name string, args map[string]any) (result T) {
	r.t.Helper()
	getter, _ := drivers.FindGetter(name)
	err := r.Read(r.t.Context(), func(ctx context.Context, d drivers.Driver) error {
		got, err := getter.Call(ctx, d, args)
		result, _ = got.(T)
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return result
}

func peering(n, peer int) string {
	return fmt.Sprintf(`hostname r%[1]d
interface e0
 description to r%[2]d
 ip address 192.0.2.%[1]d/30
 ipv6 address 2001:db8::%[1]d/64
 no shutdown
ip route 10.%[1]d.0.0/16 blackhole
ip prefix-list OURS permit 10.0.0.0/8 le 24
route-map OUT permit 10
 match ip address prefix-list OURS
 set metric 7
router bgp 6500%[1]d
 bgp router-id 192.0.2.%[1]d
 no bgp ebgp-requires-policy
 neighbor 192.0.2.%[2]d remote-as 6500%[2]d
 neighbor 192.0.2.%[2]d description the other end
 neighbor 192.0.2.%[2]d password bgp-Pa55word
 neighbor 192.0.2.%[2]d timers connect 1
 network 10.%[1]d.0.0/16
 address-family ipv4 unicast
  neighbor 192.0.2.%[2]d activate
  neighbor 192.0.2.%[2]d route-map OUT out
 exit-address-family
`, n, peer)
}

func TestFullGetters(t *testing.T) {
	a, b := frrtest.Pair(t)
	r1, r2 := connect(t, a, a.Port), connect(t, b, b.ShellPort)
	withoutMD5 := strings.NewReplacer("password bgp-Pa55word", "timers connect 1") // Not every kernel has it.
	r1.apply(withoutMD5.Replace(peering(1, 2)), false)
	r2.apply(withoutMD5.Replace(peering(2, 1)), false)
	wait.Until(t, "the peer's route is in the kernel", func() bool { return strings.Contains(a.KernelRoutes(), "10.2.0.0/16") })

	facts := get[drivers.Facts](r2, "get_facts", nil)
	if facts.Hostname != "r2" || facts.Vendor != "FRRouting" || facts.OSVersion == "" || !slices.Contains(facts.InterfaceList, "e0") {
		t.Errorf("got %+v", facts)
	}
	e0 := get[drivers.Table[string, drivers.Interface]](r1, "get_interfaces", nil).Find("e0")
	if !e0.IsUp || !e0.IsEnabled || e0.Description != "to r2" || e0.MTU != 1500 || len(e0.MACAddress) != 17 {
		t.Errorf("got %+v", e0)
	}
	addresses := get[drivers.Table[string, drivers.InterfaceIP]](r1, "get_interfaces_ip", nil).Find("e0")
	if addresses.IPv4.Find("192.0.2.1").PrefixLength != 30 || addresses.IPv6.Find("2001:db8::1").PrefixLength != 64 {
		t.Errorf("got %+v", addresses)
	}
	global := get[drivers.Table[string, drivers.BGPInstance]](r1, "get_bgp_neighbors", nil).Find("global")
	peer := global.Peers.Find("192.0.2.2")
	if global.RouterID != "192.0.2.1" || !peer.IsUp || peer.RemoteAS != 65002 || peer.RemoteID != "192.0.2.2" ||
		peer.Description != "the other end" || peer.AddressFamily.Find("ipv4").AcceptedPrefixes != 1 {
		t.Errorf("got %+v", peer)
	}
	details := get[drivers.BGPDetails](r1, "get_bgp_neighbors_detail", map[string]any{"neighbor_address": "192.0.2.2"})
	if d := (*details.Find("global").Find(65002))[0]; !d.Up || d.LocalAddress != "192.0.2.1" || d.ExportPolicy != "OUT" || d.Holdtime != 180 ||
		d.AcceptedPrefixCount != 1 || d.InputMessages == 0 {
		t.Errorf("got %+v", d)
	}
	for _, args := range []map[string]any{
		{"destination": "10.2.0.0/16"}, {"destination": "10.2.3.4"}, {"destination": "10.0.0.0/8", "longer": true, "protocol": "bgp"}, {"protocol": "BGP"},
	} {
		routes := get[drivers.Table[string, []drivers.Route]](r1, "get_route_to", args)
		if paths := routes.Find("10.2.0.0/16"); routes.Len() != 1 || paths == nil || (*paths)[0].NextHop != "192.0.2.2" || !(*paths)[0].CurrentActive {
			t.Errorf("%v gave %v: %+v", args, routes.Keys(), paths)
		}
	}
	if none := get[drivers.Table[string, []drivers.Route]](r1, "get_route_to", map[string]any{"destination": "10.9.0.1"}); none.Len() != 0 {
		t.Errorf("got routes to %v", none.Keys())
	}
}

func TestFullChanges(t *testing.T) {
	a, _ := frrtest.Pair(t)
	r := connect(t, a, a.Port)
	r.apply("hostname r1\nip route 203.0.113.0/24 blackhole\n", false)
	bare := r.Running()
	r.apply(peering(1, 2), false)
	peered := r.Running()
	if config := get[drivers.Config](r, "get_config", map[string]any{"sanitized": true}); strings.Contains(config.Running, "Pa55word") ||
		!strings.Contains(config.Running, "router bgp 65001") {
		t.Errorf("got the sanitized configuration\n%s", config.Running)
	}

	// Refused by vtysh, by a daemon, and at the head of a section.
	for _, bad := range []string{"bogus line", "router bgp 65001\n neighbor 192.0.2.9 shutdown", "router bgp 65009\n neighbor 192.0.2.9 remote-as 1"} {
		result, err := r.try("interface e0\n description changed\n ip address 198.51.100.1/24\nno ip route 10.1.0.0/16 blackhole\n"+bad, false, devices.Terms{})
		if !errors.Is(err, drivers.ErrRejected) || result.Outcome != devices.Unchanged {
			t.Errorf("%q gave %+v, %v", bad, result, err)
		}
		r.holds(peered)
	}

	for _, change := range []string{
		"router bgp 65001\n neighbor 192.0.2.2 remote-as 65003\n",
		"router bgp 65001\n no neighbor 192.0.2.2\n",
		"router bgp 65001\n bgp ebgp-requires-policy\n no neighbor 192.0.2.2 activate\n no neighbor 192.0.2.2 description\n",
		"interface e0\n no description\n ip address 198.51.100.1/24\nroute-map OUT permit 10\n set metric 9\n",
		"no router bgp 65001\nrouter bgp 65005\n neighbor 192.0.2.2 remote-as 65002\n",
		"no route-map OUT\nno ip prefix-list OURS\n",
	} {
		r.apply(change, false)
		if result, err := r.Rollback(t.Context(), devices.Origin{}); err != nil {
			t.Fatalf("after %q: %+v, %v", change, result, err)
		}
		r.holds(peered)
	}

	r.apply(bare, true)
	r.holds(bare)
	if result, err := r.try(peered, true, devices.Terms{RevertIn: time.Second}); err != nil || result.Timer != devices.OurTimer {
		t.Fatalf("got %+v, %v", result, err)
	}
	wait.Until(t, "the change is reverted", func() bool { return r.Running() == bare })
}
