//go:build full

package e2e

import (
	"testing"

	"saltgate/devices/sim"
	restconf "saltgate/drivers/restconf/sim"
	"saltgate/e2e/lab"
)

const restconfStates = `
{% set interfaces = 'restconf/data/ietf-interfaces:interfaces' %}
replaced:
  restconf.config_manage:
    - path: {{ interfaces }}/interface=Ethernet1%2F2
    - method: PUT
    - config:
        ietf-interfaces:interface:
          - {name: Ethernet1/2, type: 'iana-if-type:ethernetCsmacd', description: 'café "uplink"', enabled: false}
made:
  restconf.config_manage:
    - path: {{ interfaces }}/interface=Loopback0
    - method: PATCH
    - config:
        ietf-interfaces:interface: [{name: Loopback0, enabled: true}]
    - init_path: {{ interfaces }}
    - init_config:
        ietf-interfaces:interfaces:
          interface: [{name: Loopback0, enabled: true}]
`

const restconfFailures = `
refused:
  restconf.config_manage:
    - path: restconf/data/ietf-system:system
    - method: PATCH
    - config: {'ietf-system:system': {colour: red}}
nowhere:
  restconf.config_manage:
    - path: restconf/data/ietf-system:system/ntp
    - method: PATCH
    - config: {a: b}
`

func TestFullRESTCONFMatchesStock(t *testing.T) {
	t.Parallel()
	tw := startTwins(t, restconf.Personality, twinOptions{
		Master: master3006(t),
		Device: sim.Options{Size: sim.Size{Interfaces: 3}},
		Files:  map[string]string{"restconf/init.sls": restconfStates, "restconf/failures.sls": restconfFailures},
	})
	const system = "restconf/data/ietf-system:system"
	tw.compare(t,
		both("test.ping"), both("restconf.info"), both("restconf.get_data", "restconf/data"),
		both("restconf.get_data", "restconf/data/ietf-interfaces:interfaces/interface=Ethernet1%2F1"), both("restconf.get_data", system+"/ntp"),
		both("restconf.path_check", system, nil), both("restconf.path_check", system+"/ntp", system),
		both("restconf.path_check", system+"/ntp", system+"/contact").failing(),
		both("restconf.set_data", system, "PATCH", lab.Map{"ietf-system:system": lab.Map{"location": "Zürich"}}),
		both("restconf.set_data", system, "POST", `{"ietf-system:contact": "ops"}`),
		both("restconf.set_data", system+"/contact", "DELETE", nil),
		both("state.apply", "restconf", "test=True"), both("state.apply", "restconf"), both("state.apply", "restconf"),
	)
	// Only the return code differs, or is a failure on both.
	for _, c := range []twinCall{both("restconf.set_data", system, "PATCH", lab.Map{"ietf-system:system": lab.Map{"colour": "red"}}), both("state.apply", "restconf.failures")} {
		returns := tw.master.Run(t, lab.Job{Target: []string{tw.stock.id, tw.ours.id}, Fun: c.Fun, Args: c.Args})
		ours := returns[tw.ours.id]
		if found := differences("", returns[tw.stock.id].Value, ours.Value, []string{"*:start_time", "*:duration"}); found != nil || ours.Retcode == 0 {
			t.Errorf("%s: return code %d, %q", c.Fun, ours.Retcode, found)
		}
	}
}
