package sim

import (
	"strconv"
	"strings"
	"sync"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

const invalidInput = "                ^\n% Invalid input detected at '^' marker.\n\n"

// shell is one user's command line.
type shell struct {
	*machine
	term       *sim.Terminal
	privileged bool
	// editor is set in configuration mode, and edited is the tree that it changes.
	editor *sim.Editor
	edited *conftree.Node
	tcl    bool
	// block holds the lines of a banner or a Tcl command until closes is true of one.
	block  []string
	closes func(line string) bool
}

func (m *machine) Shell(t *sim.Terminal) sim.CommandLine {
	return &shell{machine: m, term: t, privileged: m.Enable == ""}
}

// Close hides the embedded device's, which a user who logs out must not call.
func (*shell) Close() {}

func (s *shell) Prompt() string {
	name := s.hostname()
	switch {
	case s.tcl && s.block != nil:
		return "+>"
	case s.tcl:
		return name + "(tcl)#"
	case s.block != nil:
		return ""
	case s.editor != nil:
		return name[:min(len(name), 20)] + "(config" + s.editor.Prompt() + ")#"
	case s.privileged:
		return name + "#"
	}
	return name + ">"
}

func (s *shell) Refusal(string) string {
	s.block = nil
	return invalidInput
}

func (s *shell) Run(line string) string {
	switch {
	case s.block != nil:
		return s.continueBlock(line)
	case strings.TrimSpace(line) == "" || strings.HasPrefix(strings.TrimSpace(line), "!"):
		return ""
	case s.editor != nil:
		return s.configure(strings.TrimSpace(line))
	case s.tcl && strings.HasPrefix(line, "puts [open "):
		s.block, s.closes = []string{}, func(line string) bool { return strings.HasSuffix(line, "}") }
		return s.continueBlock(line)
	}
	return s.exec(line)
}

func (s *shell) continueBlock(line string) string {
	if s.block = append(s.block, line); !s.closes(line) {
		return ""
	}
	text := strings.Join(s.block, "\n")
	s.block = nil
	if !s.tcl {
		return s.typeIn(text)
	}
	head, body, _ := strings.Cut(text, "{")
	_, name, _ := strings.Cut(head, `"`)
	name, _, _ = strings.Cut(name, `"`)
	s.files[sim.FileName(name)] = strings.TrimSuffix(body, "}") + "\n"
	return ""
}

func (s *shell) configure(line string) string {
	if delimiter, opens := conftree.OpensBanner(line); opens {
		s.block, s.closes = []string{line}, delimiter.ClosedBy
		return "Enter TEXT message.  End with the character '" + string(delimiter) + "'.\n"
	}
	if command, ok := strings.CutPrefix(line, "do "); ok {
		return s.exec(command)
	}
	if line == "end" || line == "exit" {
		if line == "end" || !s.editor.Exit() {
			s.editor, s.edited = nil, nil
		}
		return ""
	}
	return s.typeIn(line)
}

func (s *shell) typeIn(statement string) string {
	if s.edited != s.edit() { // Somebody has replaced the configuration.
		s.startEditing()
	}
	if !s.editor.Type(shownBanner(statement)) {
		return invalidInput
	}
	return ""
}

func (s *shell) startEditing() {
	s.edited = s.edit()
	s.editor = sim.NewEditor(grammar(), s.edited)
}

// shownBanner gives a banner the delimiter that IOS shows, whichever it was given.
func shownBanner(statement string) string {
	parts := strings.SplitN(statement, " ", 3)
	if len(parts) < 3 || parts[0] != "banner" || parts[2] == "" {
		return statement
	}
	text, _, _ := strings.Cut(parts[2][1:], parts[2][:1])
	return "banner " + parts[1] + " ^C" + text + "^C"
}

// A command gets the words that its pattern's wildcards took.
type command func(s *shell, args []string) string

func says(text string) command { return func(*shell, []string) string { return text } }

func (s *shell) exec(line string) string {
	line, pipe, piped := strings.Cut(line, "|")
	run, args, ok := userCommands().Find(line)
	if !ok && s.privileged {
		run, args, ok = privilegedCommands().Find(line)
	}
	if !ok {
		return invalidInput
	}
	output := run(s, args)
	if !piped || output == invalidInput {
		return output
	}
	filtered, err := sim.Filter(output, pipe)
	if err != nil {
		return invalidInput
	}
	return filtered
}

var userCommands = sync.OnceValue(func() sim.Commands[command] {
	return sim.Commands[command]{
		"enable":            (*shell).enable,
		"disable":           func(s *shell, _ []string) string { s.privileged = false; return "" },
		"exit":              func(s *shell, _ []string) string { s.term.Logout(); return "" },
		"terminal width *":  says(""),
		"terminal length *": (*shell).setLength,
		"ping ...":          (*shell).ping,
		"traceroute ...":    (*shell).traceroute,

		"show version":                (*shell).version,
		"show hosts":                  (*shell).hosts,
		"show clock":                  func(s *shell, _ []string) string { return s.Now().UTC().Format("15:04:05.000 UTC Mon Jan 2 2006") },
		"show processes cpu":          says("CPU utilization for five secs: 6%/0%; one minute: 5%; five minutes: 4%\n"),
		"show memory statistics":      says(memoryStatistics),
		"show env temperature status": says(temperatureStatus),
		"show ntp associations":       (*shell).associations,
		"show snmp chassis":           func(s *shell, _ []string) string { return s.Serial },

		"show interfaces":             (*shell).interfaces,
		"show interfaces summary":     (*shell).interfaceSummary,
		"show interfaces transceiver": (*shell).transceivers,
		"show ip interface":           (*shell).ipInterfaces,
		"show ip interface brief":     (*shell).briefInterfaces,
		"show ipv6 interface":         (*shell).ipv6Interfaces,
		"show ipv6 neighbors":         says(ipv6Neighbors),
		"show lldp neighbors ...":     (*shell).lldp,
		"show arp ...":                (*shell).arp,
		"show mac address-table":      (*shell).macTable,
		"show vlan all-ports":         (*shell).vlans,
		"show vlan brief":             (*shell).vlans,

		"show vrf":                             (*shell).vrfs,
		"show vrf detail":                      (*shell).vrfDetail,
		"show ip route ...":                    (*shell).route,
		"show ip protocols":                    says("Routing Protocol is \"bgp " + strconv.Itoa(localAS) + "\"\n"),
		"show ip bgp *":                        (*shell).bgpPaths,
		"show bgp all summary":                 (*shell).bgpSummary,
		"show ip bgp all summary":              (*shell).bgpSummary,
		"show ip bgp neighbors":                (*shell).bgpNeighbors,
		"show bgp ipv4 unicast neighbors":      (*shell).bgpNeighbors,
		"show ip bgp ipv4 unicast neighbors *": (*shell).bgpNeighbors,
		"show bgp * * neighbors":               says(""),
		"show bgp * * all neighbors":           says(""),
	}
})

func (s *shell) enable([]string) string {
	var ask func(triesLeft int)
	ask = func(triesLeft int) {
		s.term.AskSecret("Password: ", func(answer string) string {
			if s.privileged = answer == s.Enable; s.privileged {
				return ""
			}
			if triesLeft == 1 {
				return "% Bad secrets\n"
			}
			ask(triesLeft - 1)
			return ""
		})
	}
	if s.privileged = s.privileged || s.Enable == ""; !s.privileged {
		ask(3)
	}
	return ""
}

func (s *shell) setLength(args []string) string {
	length, err := strconv.Atoi(args[0])
	if err != nil {
		return invalidInput
	}
	s.term.Length = length
	return ""
}
