package netmiko_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

// vendor is the outline of a command line. The prompts and commands are model-written, not recorded.
type vendor struct {
	// The prompts: at login, in configuration mode, and in a part of the configuration.
	exec, config, nested string
	enter, leave         string
	commit, discard      string
	refusal              string
}

var vendors = map[string]vendor{
	"arista_eos":       {"sw#", "sw(config)#", "sw(config-if-Et1)#", "configure terminal", "end", "", "", "% Invalid input"},
	"aruba_os":         {"(sw) [mynode] #", "(sw) [mynode] (config) #", "(sw) ^[mynode] (config-submode)#", "configure terminal", "end", "", "", "% Invalid input"},
	"cisco_ios":        {"sw#", "sw(config)#", "sw(config-if)#", "configure terminal", "end", "", "", "% Invalid input detected"},
	"cisco_nxos":       {"sw# ", "sw(config)# ", "sw(config-subif)# ", "configure terminal", "end", "", "", "% Invalid command"},
	"cisco_xr":         {"RP/0/RP0/CPU0:sw#", "RP/0/RP0/CPU0:sw(config)#", "RP/0/RP0/CPU0:sw(config-if)#", "configure terminal", "end", "commit", "abort", "% Invalid input detected"},
	"cumulus_linux":    {"ops@sw:mgmt:~$ ", "root@sw:mgmt:/home/ops# ", "root@sw:mgmt:/etc# ", "sudo su", "exit", "", "", "command not found"},
	"cumulus_vtysh":    {"sw# ", "sw(config)# ", "sw(config-router)# ", "configure terminal", "end", "", "", "% Unknown command"},
	"hp_comware":       {"<sw>", "[sw]", "[sw-GigabitEthernet1/0/1]", "system-view", "quit", "", "", "% Unrecognized command"},
	"huawei":           {"HRP_M<sw>", "HRP_M[sw]", "HRP_M[sw-Vlanif1]", "system-view", "return", "", "", "Error: Unrecognized command"},
	"huawei_vrpv8":     {"<sw>", "[~sw]", "[*sw-10GE1/0/1]", "system-view", "return", "commit", "clear configuration candidate", "Error: Unrecognized command"},
	"ipinfusion_ocnos": {"sw>", "sw(config)#", "sw(config-if)#", "configure terminal", "end", "commit", "abort transaction", "% Invalid input detected"},
	"juniper_junos":    {"{master:0}\nops@sw> ", "{master:0}[edit]\nops@sw# ", "[edit system]\nops@renamed# ", "configure", "exit configuration-mode", "commit", "", "syntax error."},
	"nokia_srl": {
		"--{ running }--[  ]--\nA:sw# ", "--{ candidate private private-ops }--[  ]--\nA:sw# ", "--{ * candidate private private-ops }--[ system ]--\nA:sw# ",
		"enter candidate private", "discard now", "commit stay", "discard stay", "Parsing error: Unknown token",
	},
	"nokia_sros":     {"[/]\nA:ops@sw# ", "(ex)[/]\nA:ops@sw# ", "*(ex)[/configure system]\nA:ops@sw# ", "edit-config exclusive", "quit-config", "commit", "discard", "MINOR: CLI #2069"},
	"alcatel_sros":   {"A:sw# ", "A:sw# ", "*A:sw>config>system# ", "", "", "", "", "Error: Bad command."},
	"paloalto_panos": {"ops@sw(active)> ", "[edit]\nops@sw(active)# ", "[edit network]\nops@sw(active)# ", "configure", "exit", "commit", "", "Unknown command: bogus"},
	"ruijie_os":      {"sw#", "sw(config)#", "sw(config-if-GigabitEthernet 0/1)#", "configure terminal", "end", "", "", "% Invalid input detected"},
	"vyos":           {"ops@sw:~$ ", "[edit]\nops@sw# ", "[edit system]\nops@sw# ", "configure", "exit discard", "commit", "discard", "Invalid command: [bogus]"},
}

// box has one user. Its configuration is the lines that start with "set".
type box struct {
	vendor
	prompt             string
	running, candidate []string
}

func (b *box) Running() string       { return strings.Join(b.running, ",") }
func (b *box) Locked() bool          { return false }
func (b *box) Prompt() string        { return b.prompt }
func (b *box) Refusal(string) string { return b.refusal + "\n" }

func (b *box) Shell(t *sim.Terminal) sim.CommandLine {
	t.Length, b.prompt = 0, b.exec
	return b
}

func (b *box) Run(line string) string {
	switch isSet := strings.HasPrefix(line, "set x"); {
	case line == "":
	case line == "show it":
		return "it\n"
	case line == "bogus":
		return b.Refusal(line)
	case line == b.enter:
		b.prompt = b.config
	case isSet && b.commit == "":
		b.prompt, b.running = b.nested, append(b.running, line)
	case isSet:
		b.prompt, b.candidate = b.nested, append(b.candidate, line)
	case line == b.commit:
		b.running, b.candidate = slices.Concat(b.running, b.candidate), nil
	case line == b.discard:
		b.candidate = nil
	case line == b.leave:
		if b.prompt = b.exec; b.discard != "" {
			b.candidate = nil
		}
	default: // Steps on the way to another mode.
		b.prompt = cmp.Or(map[string]string{"exit all": b.config, "enable": "sw#", "end": "sw#", "disable": b.exec}[line], b.prompt)
	}
	return ""
}

func startBox(t *testing.T, deviceType string, v vendor) *nettest.Rig {
	t.Helper()
	return nettest.New(t, &sim.Personality{
		Protocol: sim.SSH,
		Pillar:   func(d *sim.Device) map[string]any { return pillar(d, deviceType) },
		New:      func(*sim.Device) sim.Machine { return &box{vendor: v} },
	}, miniontest.Options{})
}

func TestEachDeviceType(t *testing.T) {
	for name, v := range vendors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := startBox(t, name, v)
			nettest.Equal(t, r.OK("netmiko.send_command", "show it"), "'it'")
			r.OK("netmiko.send_config", "config_commands=[set x1]")
			if v.commit != "" {
				r.Has("set x1", false)
				r.OK("netmiko.commit", "and_quit=True")
			}
			r.Has("set x1", true)
			r.Fails(v.refusal, "netmiko.send_config", "config_commands=[bogus, set x2]")
			if v.discard != "" {
				r.Fails("discarded", "netmiko.send_config", "config_commands=[set x2, bogus]", "commit=True")
				r.Fails("nothing to commit", "netmiko.commit")
				r.OK("netmiko.send_config", "config_commands=[set x3]", "commit=True")
				nettest.Equal(t, r.Sim.Running(), "'set x1,set x3'")
			}
			nettest.Equal(t, r.OK("netmiko.send_command", "show it"), "'it'")
		})
	}
}

func TestEnableLastsThroughAChange(t *testing.T) {
	v := vendors["cisco_ios"]
	v.exec, v.leave = "sw>", "never"
	r := nettest.New(t, &sim.Personality{
		Protocol: sim.SSH,
		Pillar:   func(d *sim.Device) map[string]any { return pillar(d, "cisco_ios") },
		New:      func(*sim.Device) sim.Machine { return &box{vendor: v} },
	}, miniontest.Options{})
	nettest.Equal(t, r.OK("netmiko.multi_call", "{name: find_prompt}", "{name: enable}"), `['sw>', 'enable\nsw#']`)
	r.OK("netmiko.send_config", "config_commands=[set x1]")
	nettest.Equal(t, r.OK("netmiko.call", "find_prompt"), "'sw#'")
}
