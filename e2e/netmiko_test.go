//go:build full

package e2e

import (
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	ios "saltgate/drivers/ios/sim"
	junos "saltgate/drivers/junos/sim"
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

// Salt 3008 has no netmiko module. Salt gives netmiko and paramiko the pillar's port, so EOS is reached by SSH alone.
func TestFullSeparateLoginsMatchStock(t *testing.T) {
	t.Parallel()
	files := map[string]string{"netmiko/a.txt": "copied\n"}
	put := func(path string) twinCall {
		return both("napalm.scp_put", "salt://netmiko/a.txt", path, "auto_add_policy=True")
	}
	config := func(keywords lab.Kwargs, lines ...any) twinCall {
		return twinCall{Fun: "napalm.netmiko_config", Args: lines, Kwargs: keywords}
	}
	t.Run("eos", func(t *testing.T) {
		overSSH := *eos.Personality
		overSSH.Protocol, overSSH.OptionalArgs = sim.SSH, map[string]any{"transport": "ssh"}
		tw := startTwins(t, &overSSH, twinOptions{Master: master3006(t), Files: files})
		tw.compare(t,
			both("napalm.netmiko_commands", "show hostname", "show bogus"), config(nil, "vlan 20", "name voice"),
			both("napalm.netmiko_call", "find_prompt"), both("napalm.netmiko_fun", "send_command", "show hostname"), put("flash:a.txt"),
		)
	})
	t.Run("junos", func(t *testing.T) {
		tw := startTwins(t, junos.Personality, twinOptions{Master: master3006(t), Files: files})
		step := func(name string, keywords lab.Map, args ...any) lab.Map {
			return lab.Map{"name": name, "args": append([]any{}, args...), "kwargs": keywords}
		}
		// The transcripts differ, since we configure under the lock. The configurations must not.
		tw.compare(t,
			both("napalm.netmiko_commands", "show version", "show configuration | display set"),
			config(lab.Kwargs{"commit": true}, "set system ntp peer 192.0.2.4").ignoring(""),
			both("napalm.netmiko_multi_call",
				step("send_config_set", lab.Map{}, []string{"set snmp location attic"}), step("send_command", lab.Map{}, "show version"),
				step("commit", lab.Map{"comment": "moved"})).ignoring("0", "2"),
			config(lab.Kwargs{"commit": true}, "delete system root-authentication").failing(), put("/var/tmp/a.txt"),
		)
	})
}
