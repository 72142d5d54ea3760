//go:build full

package e2e

import (
	"testing"

	"saltgate/devices/sim"
	ios "saltgate/drivers/ios/sim"
	"saltgate/e2e/lab"
)

func TestFullNetmikoMatchesStock(t *testing.T) {
	t.Parallel()
	tw := startTwins(t, ios.Personality, twinOptions{
		Master: master3006(t),
		Device: sim.Options{Size: sim.Size{Interfaces: 4}},
		Proxy: func(d *sim.Device) lab.Map {
			return lab.Map{"proxytype": "netmiko", "device_type": "cisco_ios", "ip": sim.Host, "port": d.Port, "username": d.User, "password": d.Password}
		},
		Files: map[string]string{"netmiko/vlan.jinja": "vlan {{ 20 + 1 }}\n\n name {{ name }}\n"},
	})
	tw.compare(t,
		both("test.ping"), both("netmiko.send_command", "show hosts"), both("netmiko.send_command", "show bogus"),
		both("netmiko.call", "send_command", "show vlan all-ports"),
		twinCall{Fun: "netmiko.send_config", Kwargs: lab.Kwargs{"config_commands": []string{"vlan 20", " name voice"}}},
		twinCall{Fun: "netmiko.send_config", Kwargs: lab.Kwargs{"config_file": "salt://netmiko/vlan.jinja", "context": lab.Map{"name": "data"}}},
		twinCall{Fun: "netmiko.multi_call", Args: []any{lab.Map{"name": "send_command", "args": []string{"show hosts"}, "kwargs": lab.Map{}}}},
		both("netmiko.call", "enable"), both("netmiko.call", "find_prompt"), both("netmiko.call", "check_config_mode"), both("netmiko.call", "save_config"),
		both("netmiko.commit").failing(),
	)
}
