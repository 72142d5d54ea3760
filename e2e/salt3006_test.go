//go:build full

package e2e

import (
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	ios "saltgate/drivers/ios/sim"
)

// The other NAPALM comparisons are with 3008. 3006 has NAPALM's modules built in.
func TestFullTheMainJobMatchesStockOn3006(t *testing.T) {
	t.Parallel()
	for _, personality := range []*sim.Personality{eos.Personality, ios.Personality} {
		t.Run(personality.Name, func(t *testing.T) {
			tw := startTwins(t, personality, twinOptions{Master: master3006(t), Files: map[string]string{
				"main/site.jinja": "snmp-server contact {{ who }}-{{ grains.os }}\n",
				"main/site.sls":   "site:\n  netconfig.managed:\n    - template_name: salt://main/site.jinja\n    - context: {who: noc}\n",
			}})
			tw.compare(t,
				both("test.ping"), both("grains.item", "os", "hostname", "model", "serial", "vendor", "version", "interfaces"),
				both("net.connected"), both("net.facts"), both("net.cli", "show running-config"), both("net.config", "source=running"),
			)
			if personality == eos.Personality {
				tw.compare(t,
					both("net.load_config", "text=snmp-server location ams", "test=True"), both("net.load_config", "text=snmp-server location ams"),
					both("state.apply", "main.site", "test=True"), both("state.apply", "main.site"), both("state.apply", "main.site"),
				)
			}
		})
	}
}
