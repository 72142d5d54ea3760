package sim

import (
	"fmt"
	"strings"
	"sync"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

// shell is one user's state: an SSH login, or one eAPI request.
type shell struct {
	*machine
	privileged bool
	// editor is set in configuration mode, and session too unless that is "configure terminal".
	editor  *sim.Editor
	session *session
	edited  *conftree.Node
}

func (m *machine) newShell() *shell { return &shell{machine: m, privileged: m.Enable == ""} }

type object = map[string]any

// reply is what a command gives, in each form that it has.
type reply struct {
	data object
	text string
	// refusal, if set, is the reason that the command failed.
	refusal string
}

func done() reply { return reply{data: object{}} }

func refuse(format string, args ...any) reply { return reply{refusal: fmt.Sprintf(format, args...)} }

func invalid(line string) reply {
	word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return refuse("Invalid input (at token 0: '%s')", word)
}

type handler func(s *shell, args []string) reply

// commands are those of exec mode, which configuration mode takes too.
var commands = sync.OnceValue(func() sim.Commands[handler] {
	return sim.Commands[handler]{
		"cli vrf *":                           func(*shell, []string) reply { return done() },
		"configure":                           (*shell).configureTerminal,
		"configure terminal":                  (*shell).configureTerminal,
		"configure replace *":                 (*shell).replace,
		"configure session *":                 (*shell).enterSession,
		"configure session * abort":           (*shell).abort,
		"configure session * commit":          (*shell).commit,
		"configure session * commit timer *":  (*shell).commit,
		"copy * *":                            (*shell).copyConfig,
		"write":                               (*shell).write,
		"write memory":                        (*shell).write,
		"show configuration sessions ...":     (*shell).showSessions,
		"show session-config named * ...":     (*shell).showSessionConfig,
		"show running-config ...":             (*shell).showRunning,
		"show startup-config":                 (*shell).showStartup,
		"show version":                        (*shell).showVersion,
		"show hostname":                       (*shell).showHostname,
		"show clock":                          (*shell).showClock,
		"show system environment cooling":     (*shell).showCooling,
		"show system environment temperature": (*shell).showTemperature,
		"show system environment power":       (*shell).showPower,
		"show processes top once":             (*shell).showTop,
		"show users accounts":                 (*shell).showUsers,
		"show snmp v2-mib *":                  (*shell).showSNMP,
		"show ntp associations":               (*shell).showNTP,
		"ping * ...":                          (*shell).ping,
		"bash timeout * traceroute * ...":     (*shell).traceroute,
		"show interfaces":                     (*shell).showInterfaces,
		"show interfaces transceiver":         (*shell).showTransceivers,
		"show ip interface":                   (*shell).showIPInterfaces,
		"show ipv6 interface":                 (*shell).showIPv6Interfaces,
		"show lldp neighbors ...":             (*shell).showLLDP,
		"show mac address-table":              (*shell).showMACs,
		"show arp vrf all":                    (*shell).showARP,
		"show vlan":                           (*shell).showVLANs,
		"show vrf":                            (*shell).showVRFs,
		"show ip route vrf * * ...":           (*shell).showRoute,
		"show ip bgp summary vrf all":         (*shell).showBGPSummary,
		"show ip bgp neighbors ...":           (*shell).showBGPPeers,
		"show ip bgp * ...":                   (*shell).showBGPRoute,
		"show ipv6 bgp * ...":                 (*shell).showBGP6,
	}
})

// readsLines reports whether a command is followed by text, up to a line EOF.
func (s *shell) readsLines(line string) bool {
	return s.editor != nil && (line == "banner login" || line == "banner motd" || line == "comment")
}

// run carries out a command, given the text that follows it, if any.
func (s *shell) run(line, input string) reply {
	line = strings.TrimSpace(line)
	if s.editor != nil {
		if r, ok := s.configure(line, input); ok {
			return r
		}
	}
	if line == "" || line[0] == '!' {
		return done()
	}
	if _, ok := sim.Match("enable", line); ok {
		if !s.privileged && input != s.Enable {
			return refuse("Bad secret")
		}
		s.privileged = true
		return done()
	}
	line, pipe, piped := strings.Cut(line, "|")
	handle, args, ok := commands().Find(line)
	if !ok {
		return invalid(line)
	}
	if !s.privileged && (!strings.HasPrefix(line, "sh") || strings.Contains(line, "-config")) {
		return refuse("Invalid input (privileged mode required)")
	}
	r := handle(s, args)
	if !piped || r.refusal != "" {
		return r
	}
	text, err := sim.Filter(r.text, pipe)
	if err != nil {
		return invalid(pipe)
	}
	return reply{text: text}
}
