package sim

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/xmlreply"
)

// commandLine is the CLI, which works on the same candidate as NETCONF does.
type commandLine struct {
	*session
	terminal    *sim.Terminal
	configuring bool
	// level is where "edit" has led.
	level []string
}

// Shell implements sim.Shell.
func (m *machine) Shell(t *sim.Terminal) sim.CommandLine {
	return &commandLine{session: &session{machine: m}, terminal: t}
}

// Exec implements sim.Executor.
func (m *machine) Exec(s *sim.Stream, command string) int { return s.SCP(command, m.files) }

func (c *commandLine) Close() { c.end() }

func (c *commandLine) Prompt() string {
	who := c.User + "@" + c.hostname()
	if c.configuring {
		return "\n[" + strings.Join(append([]string{"edit"}, c.level...), " ") + "]\n" + who + "# "
	}
	return "\n" + who + "> "
}

func (*commandLine) Refusal(string) string { return "error: permission denied" }

func (c *commandLine) Run(line string) string {
	switch line = strings.TrimSpace(line); {
	case line == "":
		return ""
	case c.configuring:
		return c.edit(line)
	}
	return c.operate(line)
}

const uncommitted = "The configuration has been changed but not committed\n"

func (c *commandLine) operate(line string) string {
	type handler func(args []string) string
	if run, args, found := (sim.Commands[handler]{
		"set cli screen-width *":        func(args []string) string { return "Screen width set to " + args[0] },
		"set cli complete-on-space off": func([]string) string { return "Disabling complete-on-space" },
		"set cli screen-length *": func(args []string) string {
			c.terminal.Length, _ = strconv.Atoi(args[0])
			return "Screen length set to " + args[0]
		},
		"configure": func([]string) string {
			if c.configuring = true; c.modified() {
				return "Entering configuration mode\n" + uncommitted
			}
			return "Entering configuration mode"
		},
		"configure exclusive": func([]string) string {
			if refusal := c.open(false); refusal != ok {
				return printed(refusal)
			}
			c.configuring = true
			return "warning: uncommitted changes will be discarded on exit\nEntering configuration mode"
		},
		"exit": func([]string) string {
			c.terminal.Logout()
			return ""
		},
	}).Find(line); found {
		return run(args)
	}
	return printed(c.command(parsed(el(`command format="text"`, escaper.Replace(line)))))
}

func (c *commandLine) edit(line string) string {
	switch verb, rest, _ := strings.Cut(line, " "); {
	case verb == "run":
		return c.operate(rest)
	case verb == "edit":
		c.level = append(c.level, strings.Fields(rest)...)
	case line == "top" || line == "exit" && c.level != nil:
		c.level = nil
	case verb == "exit":
		return c.leave()
	case line == "show | compare":
		return compare(c.running(), c.candidate())
	case c.lockedOut() != "":
		return printed(c.lockedOut())
	case line == "rollback 0":
		c.setCandidate(nil)
		return "load complete"
	case verb == "commit":
		return c.commitTyped(rest)
	default:
		l := loader{config: c.candidate().clone()}
		err := l.setCommands(strings.Join(slices.Concat([]string{verb}, c.level, []string{rest}), " "))
		if _, isSyntax := errors.AsType[syntaxError](err); isSyntax {
			return "    ^\nsyntax error."
		} else if err != nil {
			return "error: " + err.Error()
		}
		c.setCandidate(l.config)
	}
	return ""
}

func (c *commandLine) commitTyped(options string) string {
	options, comment, _ := strings.Cut(options, "comment ")
	request, said := leaves("log", strings.Trim(comment, `"`)), "commit complete\n"
	switch word, minutes, _ := strings.Cut(strings.TrimSpace(options), " "); word {
	case "check":
		request, said = "<check/>", "configuration check succeeds"
	case "confirmed":
		request += "<confirmed/>" + leaves("confirm-timeout", minutes)
	}
	if refusal := printed(c.commit(parsed(el("commit-configuration", request)))); refusal != "" {
		return refusal
	}
	if options == "and-quit" {
		said += c.leave()
	}
	return said
}

func (c *commandLine) leave() string {
	answered := func(answer string) string {
		if answer == "no" {
			return ""
		}
		c.end()
		c.configuring, c.level = false, nil
		return "Exiting configuration mode"
	}
	switch {
	case !c.modified():
		return answered("yes")
	case c.holder == c.session:
		c.terminal.Ask("Discard uncommitted changes? [yes,no] (yes) ", answered)
		return uncommitted + "warning: Auto rollback on exiting 'configure exclusive'"
	}
	c.terminal.Ask("Exit with uncommitted changes? [yes,no] (yes) ", answered)
	return uncommitted
}

// parsed reads XML that the simulator itself wrote.
func parsed(xml string) *node {
	root, err := xmlreply.Parse(xml)
	if err != nil {
		panic(err)
	}
	return root
}

// printed is what the CLI shows for the answer to an RPC.
func printed(answer string) string {
	reply := parsed(el("rpc-reply", answer))
	var text strings.Builder
	for _, message := range reply.All("//error-message") {
		text.WriteString("error: " + message.Text("") + "\n")
	}
	for _, output := range slices.Concat(reply.All("//output"), reply.All("//configuration-output")) {
		text.WriteString(strings.TrimPrefix(output.Content, "\n"))
	}
	return text.String()
}
