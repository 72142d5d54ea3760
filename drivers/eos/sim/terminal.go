package sim

import (
	"encoding/json"
	"strconv"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

// commandLine is a shell on a terminal.
type commandLine struct {
	*shell
	terminal *sim.Terminal
	// reading is the command whose text is being typed, and typed is that text so far.
	reading string
	typed   []string
}

// Shell implements sim.Shell.
func (m *machine) Shell(t *sim.Terminal) sim.CommandLine {
	return &commandLine{shell: m.newShell(), terminal: t}
}

func (c *commandLine) Close() { c.leave() }

func (c *commandLine) Prompt() string {
	switch {
	case c.reading != "":
		return ""
	case !c.privileged:
		return c.hostname() + ">"
	case c.editor == nil:
		return c.hostname() + "#"
	case c.session == nil:
		return c.hostname() + "(config" + c.editor.Prompt() + ")#"
	}
	return c.hostname() + "(config-s-" + c.session.name[:min(6, len(c.session.name))] + c.editor.Prompt() + ")#"
}

func (c *commandLine) Refusal(line string) string { return printed(invalid(line)) }

func (c *commandLine) Run(line string) string {
	if c.reading != "" {
		if !conftree.EOF.ClosedBy(line) {
			c.typed = append(c.typed, line)
			return ""
		}
		command, input := c.reading, strings.Join(c.typed, "\n")
		c.reading, c.typed = "", nil
		return printed(c.run(command, input))
	}
	line = strings.TrimSpace(line)
	if args, ok := sim.Match("terminal length *", line); ok {
		if c.terminal.Length, _ = strconv.Atoi(args[0]); c.terminal.Length > 0 {
			return "Pagination set to " + args[0] + " lines."
		}
		return "Pagination disabled."
	}
	if args, ok := sim.Match("terminal width *", line); ok {
		return "Width set to " + args[0] + " columns."
	}
	switch {
	case c.readsLines(line):
		c.reading = line
		return "Enter TEXT message. Type 'EOF' on its own line to end."
	case line == "enable" && !c.privileged:
		c.terminal.AskSecret("Password: ", func(secret string) string { return printed(c.run(line, secret)) })
		return ""
	case c.editor == nil && (line == "exit" || line == "logout"):
		c.terminal.Logout()
		return ""
	}
	line, asJSON := strings.CutSuffix(line, "| json")
	r := c.run(line, "")
	if asJSON && r.refusal == "" {
		text, err := json.MarshalIndent(r.data, "", "    ")
		if r.text = string(text); r.data == nil || err != nil {
			r.refusal = "This is an unconverted command"
		}
	}
	return printed(r)
}

func printed(r reply) string {
	if r.refusal != "" {
		return "% " + r.refusal
	}
	return r.text
}
