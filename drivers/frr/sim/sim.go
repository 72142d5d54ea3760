// Package sim is a simulated FRR router: as much of vtysh as sessions and
// changes need. It has no routing table, so it answers no question about one.
package sim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

// Personality is driver: frr, on an account whose shell is vtysh.
var Personality = &sim.Personality{Name: "frr", Protocol: sim.SSH, New: newMachine}

const version = "8.4.4"

// grammar knows the first words of common commands. Any other line is refused.
var grammar = sync.OnceValue(func() *sim.Mode {
	mode := func(prompt, commands string) *sim.Mode {
		return &sim.Mode{Prompt: prompt, Commands: strings.Split(commands, ",")}
	}
	bgp := mode("-router", "bgp,neighbor,timers")
	bgp.Modes = map[string]*sim.Mode{"address-family": mode("-router-af", "neighbor,network,redistribute,maximum-paths")}
	global := mode("", "hostname,log,ip route,ipv6 route,ip prefix-list,ipv6 prefix-list,access-list")
	global.Modes = map[string]*sim.Mode{
		"interface":  mode("-if", "description,shutdown,ip address,ipv6 address"),
		"route-map":  mode("-route-map", "match,set,description"),
		"router bgp": bgp,
	}
	return global
})

type machine struct {
	*sim.Device
	running, startup *conftree.Node
}

func newMachine(d *sim.Device) sim.Machine {
	m := &machine{Device: d, startup: new(conftree.Node)}
	m.startup.Add("hostname " + d.Name)
	m.startup.Add("ip route 203.0.113.0/24 blackhole")
	m.Reboot()
	return m
}

func (m *machine) Reboot()         { m.running = m.startup.Clone() }
func (m *machine) Locked() bool    { return false }
func (m *machine) Running() string { return shown(m.running) }

// shown is in an order of its own, as FRR's is, and leaves out an interface with no setting.
func shown(config *conftree.Node) string {
	ordered := new(conftree.Node)
	for _, line := range slices.SortedFunc(config.Children(), func(a, b *conftree.Node) int { return cmp.Compare(a.Text(), b.Text()) }) {
		if line.Len() > 0 || !strings.HasPrefix(line.Text(), "interface ") {
			ordered.Add(line.Text()).Union(line)
		}
	}
	return "frr version " + version + "\n" + ordered.Format(" ") + "end\n"
}

// shell is one user's vtysh.
type shell struct {
	*machine
	term *sim.Terminal
	// editor is set in configuration mode.
	editor *sim.Editor
}

func (m *machine) Shell(t *sim.Terminal) sim.CommandLine {
	t.Length, t.Greeting = 0, "\nHello, this is FRRouting (version "+version+").\n\n"
	return &shell{machine: m, term: t}
}

// Close hides the embedded device's, which a user who logs out must not call.
func (*shell) Close() {}

func (s *shell) hostname() string { return s.running.ValueOr("hostname", s.Name) }

func (s *shell) Prompt() string {
	if s.editor != nil {
		return s.hostname() + "(config" + s.editor.Prompt() + ")# "
	}
	return s.hostname() + "# "
}

func (*shell) Refusal(line string) string { return "% Unknown command: " + line + "\n" }

func (s *shell) Run(line string) string {
	switch line = strings.TrimSpace(line); {
	case line == "" || line[0] == '!':
	case s.editor == nil:
		if run, _, ok := commands().Find(line); ok {
			return run(s)
		}
		return s.Refusal(line)
	case line == "end" || line == "exit":
		if line == "end" || !s.editor.Exit() {
			s.editor = nil
		}
	case !s.editor.Type(line):
		return s.Refusal(line)
	}
	return ""
}

var commands = sync.OnceValue(func() sim.Commands[func(*shell) string] {
	return sim.Commands[func(*shell) string]{
		"no terminal paginate":        func(*shell) string { return "" },
		"exit":                        func(s *shell) string { s.term.Logout(); return "" },
		"configure terminal":          func(s *shell) string { s.editor = sim.NewEditor(grammar(), s.running); return "" },
		"show startup-config":         func(s *shell) string { return shown(s.startup) },
		"show interface vrf all json": (*shell).interfaces,
		"show running-config": func(s *shell) string {
			return "Building configuration...\n\nCurrent configuration:\n!\n" + s.Running()
		},
		"show version": func(s *shell) string {
			return fmt.Sprintf("FRRouting %s (%s) on Linux(6.1.0).\nconfigured with:\n    '--with-pkg-extra-version=%s'\n", version, s.hostname(), s.Serial)
		},
		"write memory": func(s *shell) string {
			s.startup = s.running.Clone()
			return "Building Configuration...\nIntegrated configuration saved to /etc/frr/frr.conf\n[OK]\n"
		},
	}
})

func (s *shell) interfaces() string {
	links := map[string]any{}
	for i := range s.Size.Interfaces {
		name := fmt.Sprint("eth", i)
		settings, state, addresses := cmp.Or(s.running.Child("interface "+name), new(conftree.Node)), "up", []any{}
		if settings.Child("shutdown") != nil {
			state = "down"
		}
		for _, command := range []string{"ip address", "ipv6 address"} {
			for address := range settings.Under(command) {
				addresses = append(addresses, map[string]string{"address": address})
			}
		}
		links[name] = map[string]any{
			"administrativeStatus": state, "operationalStatus": state, "description": settings.ValueOr("description", ""),
			"mtu": 1500, "speed": 10000, "hardwareAddress": sim.MAC(i).String(), "ipAddresses": addresses,
		}
	}
	text, _ := json.Marshal(links) // It holds only text and numbers.
	return string(text)
}
