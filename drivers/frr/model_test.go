package frr

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// running is model-written, after FRR 8.4.
const running = `frr version 8.4.4
frr defaults traditional
hostname host
hostname r1
!
interface e0
 description uplink
 ip address 192.0.2.1/30
exit
router bgp 65001
 neighbor 192.0.2.2 remote-as 65002
 neighbor 192.0.2.2 description peer
 address-family ipv4 unicast
  network 10.1.0.0/16
  neighbor 192.0.2.2 next-hop-self
 exit-address-family
exit
ip prefix-list A seq 5 permit 10.0.0.0/8
end
`

// plan returns the lines that a change would have typed, without their sections.
func plan(text string, replace bool) (typed []string, _ error) {
	before, err := parseRunning(running)
	if err != nil {
		return nil, err
	}
	change, err := parse(text)
	if err != nil {
		return nil, err
	}
	after := predict(before, []load{{change, replace}})
	for _, c := range slices.Concat(removals(before, after, nil), additions(before, after, nil)) {
		typed = append(typed, c.text)
	}
	return typed, nil
}

func TestPlan(t *testing.T) {
	for _, c := range []struct {
		text    string
		replace bool
		want    string
	}{
		{text: "interface e0\n no shutdown\ninterface e1\nip prefix-list A permit 10.0.0.0/8\nno ip route 10.9.0.0/16 blackhole"},
		{text: "router bgp 65001\n network  10.1.0.0/16\n neighbor 192.0.2.2 activate\n bgp ebgp-requires-policy"},
		{text: "router bgp 65001\n no bgp ebgp-requires-policy\n no bgp unheard-of", want: "no bgp ebgp-requires-policy;no bgp unheard-of"},
		{text: "router bgp 65001\n neighbor 192.0.2.2 remote-as 65003", want: "neighbor 192.0.2.2 remote-as 65003"},
		{text: "interface e0\n ip address 198.51.100.1/24\n no description", want: "no description;ip address 198.51.100.1/24"},
		{
			text: "router bgp 65001\n no neighbor 192.0.2.2",
			want: "no neighbor 192.0.2.2 next-hop-self;no neighbor 192.0.2.2 description peer;no neighbor 192.0.2.2 remote-as 65002",
		},
		{text: running, replace: true},
		{text: "ip prefix-list A permit 10.0.0.0/8", replace: true, want: "no router bgp 65001;no ip address 192.0.2.1/30;no description"},
	} {
		if got, err := plan(c.text, c.replace); err != nil || strings.Join(got, ";") != c.want {
			t.Errorf("%q gave %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}

func TestRoutesOfEveryRelease(t *testing.T) {
	const a, b = `{"10.1.0.0/16":[{"prefix":"10.1.0.0/16"}]}`, `{"10.2.0.0/16":[{"prefix":"10.2.0.0/16","vrfName":"red"}]}`
	for _, reply := range []string{a + "\n" + b, `{"default":` + a + `,"red":` + b + `}`} {
		entries, _ := members[json.RawMessage](reply)
		if routes, err := readRoutes(entries); err != nil || len(routes) != 2 || routes[1].VRFName != "red" {
			t.Errorf("%s gave %+v, %v", reply, routes, err)
		}
	}
	for _, reply := range []string{"bgpd is not running", a[:20], a + "% Error"} {
		if _, err := members[json.RawMessage](reply); err == nil {
			t.Errorf("%q was read", reply)
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(running, true)
	f.Add("router bgp 65001\n no neighbor 192.0.2.2\n address-family ipv4\n  no neighbor x activate", false)
	f.Fuzz(func(t *testing.T, text string, replace bool) {
		typed, _ := plan(text, replace)
		if slices.Contains(typed, "") {
			t.Errorf("an empty line is among %q", typed)
		}
	})
}

// BenchmarkPlan shows linear time as the same ns/line at both sizes.
func BenchmarkPlan(b *testing.B) {
	for _, lines := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			var text strings.Builder
			for i := range lines {
				fmt.Fprintf(&text, "ip route 10.%d.%d.0/24 blackhole\n", i>>8, i&255)
			}
			for b.Loop() {
				if typed, err := plan(text.String(), false); err != nil || len(typed) != lines {
					b.Fatalf("got %d lines, %v", len(typed), err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*lines), "ns/line")
		})
	}
}
