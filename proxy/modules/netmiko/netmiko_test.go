package netmiko_test

import (
	"strings"
	"testing"

	"saltgate/devices/sim"
	ios "saltgate/drivers/ios/sim"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

func pillar(d *sim.Device, deviceType string) map[string]any {
	return map[string]any{
		"proxytype": "netmiko", "device_type": deviceType, "host": sim.Host, "port": d.Port, "username": d.User, "password": d.Password,
		"always_alive": true, "skip_connect_on_init": true, "timeout": 20,
	}
}

func TestTyping(t *testing.T) {
	personality := *ios.Personality
	personality.Pillar = func(d *sim.Device) map[string]any {
		proxy := pillar(d, "cisco_ios")
		proxy["commit_command"] = "do write"
		return proxy
	}
	r := nettest.New(t, &personality, miniontest.Options{})
	if got := r.OK("netmiko.send_config", "config_commands=['vlan {{ 6 * 7 }}']", "commit=True"); !strings.Contains(value.Str(got), "[OK]") {
		t.Errorf("the transcript is %q", got)
	}
	nettest.Equal(t, r.OK("netmiko.multi_call", "{name: send_command, args: ['show run | include vlan 42']}"), "['vlan 42']")

	r.Fails("method 2 must be", "netmiko.multi_call", "{name: send_config_set, args: [[vlan 43]]}", "{args: []}")
	r.Fails(`refused the line "bogus"`, "netmiko.send_config", "config_commands=[bogus, vlan 43]")
	r.Fails("own minion's device", "netmiko.send_command", "show version", "host=other.invalid")
	for _, call := range []string{"send_config'](config_commands='vlan 43')", "call']('send_config_set', ['vlan 43'])", "send_command']('write erase')", "commit']()"} {
		r.Fails("dry run", "net.load_template", "template_source={{ salt['netmiko."+call+" }}", "test=True")
	}
}
