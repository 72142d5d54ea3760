package netmiko_test

import (
	"strings"
	"testing"
	"time"

	"saltgate/devices/sim"
	ios "saltgate/drivers/ios/sim"
	nxosssh "saltgate/drivers/nxosssh/sim"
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
	for _, call := range []string{"send_config'](config_commands='vlan 43')", "call']('send_config_set', ['vlan 43'])", "send_command']('write erase')", "commit']()", "call']('save_config')"} {
		r.Fails("dry run", "net.load_template", "template_source={{ salt['netmiko."+call+" }}", "test=True")
	}
}

func TestMethodsOfASession(t *testing.T) {
	personality := *ios.Personality
	personality.Pillar = func(d *sim.Device) map[string]any { return pillar(d, "cisco_ios") }
	r := nettest.New(t, &personality, miniontest.Options{})
	nettest.Equal(t, r.OK("netmiko.multi_call", "{name: enable}", "{name: find_prompt}", "{name: check_config_mode}"), "['', 'sw1#', False]")
	r.Fails("must be in configuration mode", "netmiko.send_config", "config_commands=vlan 42", "enter_config_mode=False")
	r.OK("netmiko.send_config", "config_commands=vlan 42", "enter_config_mode=True", "exit_config_mode=False", "strip_prompt=False")
	nettest.Equal(t, r.OK("netmiko.call", "check_config_mode"), "True")
	r.OK("netmiko.send_config", "config_commands=name answer", "enter_config_mode=False")
	nettest.Equal(t, r.OK("netmiko.call", "save_config"), `'write mem\nBuilding configuration...\n[OK]\nsw1#'`)
	if saved := value.Str(r.OK("netmiko.send_command", "show startup-config")); !strings.Contains(saved, "vlan 42\n name answer") {
		t.Errorf("saved:\n%s", saved)
	}
}

func TestReadTimeoutLengthensTheWait(t *testing.T) {
	t.Parallel()
	personality := *ios.Personality
	personality.Pillar = func(d *sim.Device) map[string]any {
		proxy := pillar(d, "cisco_ios")
		proxy["timeout"] = 3
		return proxy
	}
	r := nettest.New(t, &personality, miniontest.Options{})
	r.Sim.Inject(sim.Fault{Action: sim.Hang, Match: "copy"})
	r.Fails((3100 * time.Millisecond).String(), "netmiko.send_command", "copy a b", "read_timeout=3.1")
}

func TestFormsForANAPALMProxy(t *testing.T) {
	r := nettest.New(t, nxosssh.Personality, miniontest.Options{})
	const show = "show running-config | include location"
	r.OK("napalm.netmiko_fun", "send_config", "config_commands=snmp-server location one")
	nettest.Equal(t, r.OK("napalm.netmiko_call", "send_command", show), "'snmp-server location one'")
	both := r.OK("napalm.netmiko_multi_call", "{name: send_config_set, args: [[snmp-server location two]]}", "{name: send_command, args: ['"+show+"']}")
	nettest.Equal(t, both.(*value.List).Items[1], "'snmp-server location two'")

	// The next job's command must not become configuration.
	r.OK("napalm.netmiko_config", "vlan 42", "exit_config_mode=False")
	r.Fails("not implemented", "napalm.netmiko_call", "config_mode")
	r.OK("napalm.netmiko_commands", "hostname other")
	r.Has("hostname other", false)

	r.Fails("own minion's device", "napalm.netmiko_fun", "send_command", show, "host=other.invalid")
	r.Fails("dry run", "net.load_template", "template_source={{ salt['napalm.netmiko_call']('send_config_set', ['vlan 43']) }}", "test=True")
}
