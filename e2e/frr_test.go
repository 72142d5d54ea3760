//go:build full

package e2e

import (
	"strings"
	"testing"

	"saltgate/drivers/frr/frrtest"
	"saltgate/e2e/lab"
	"saltgate/internal/value"
	"saltgate/internal/wait"
)

const frrPeering = `interface e0
 ip address 192.0.2.{{ pillar.router }}/30
ip route 10.{{ pillar.router }}.0.0/16 blackhole
router bgp 6500{{ pillar.router }}
 no bgp ebgp-requires-policy
 neighbor 192.0.2.{{ pillar.peer }} remote-as 6500{{ pillar.peer }}
 neighbor 192.0.2.{{ pillar.peer }} timers connect 1
 address-family ipv4 unicast
  network 10.{{ pillar.router }}.0.0/16
`

func TestFullStateBringsUpBGPOnFRR(t *testing.T) {
	m := master3008(t)
	a, b := frrtest.Pair(t)
	ids := []string{"frr-1", "frr-2"}
	for i, router := range []*frrtest.Router{a, b} {
		m.SetPillar(t, ids[i], lab.Map{"router": i + 1, "peer": 2 - i, "proxy": lab.Map{
			"proxytype": "napalm", "driver": "frr", "host": "127.0.0.1", "username": "root", "optional_args": router.OptionalArgs(),
		}})
	}
	m.Serve(t, map[string]string{
		"frr/peering.jinja": frrPeering,
		"frr/init.sls":      "peering:\n  netconfig.managed:\n    - template_name: salt://frr/peering.jinja\n",
	})
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "frr-control", Members: ids})
	apply := func(wantChanges bool) {
		t.Helper()
		answers := m.Run(t, lab.Job{Target: ids, Fun: "state.apply", Args: []any{"frr"}})
		for _, id := range ids {
			if state := soleState(t, answers[id]); state.At("result") != true || value.Truthy(state.At("changes")) != wantChanges {
				t.Fatalf("%s returned %s", id, answers[id])
			}
		}
	}

	apply(true)
	wait.Until(t, "bgp.neighbors shows the session", func() bool {
		return strings.Contains(m.Call(t, "frr-1", "bgp.neighbors").String(), "'connection_state': 'Established'")
	})
	wait.Until(t, "each kernel has the other's route", func() bool {
		return strings.Contains(a.KernelRoutes(), "10.2.0.0/16") && strings.Contains(b.KernelRoutes(), "10.1.0.0/16")
	})
	apply(false)
}
