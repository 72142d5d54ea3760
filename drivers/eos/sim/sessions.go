package sim

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
	"saltgate/drivers/netparse"
)

// The states of a configuration session.
const (
	pending   = "pending"
	timed     = "pendingCommitTimer"
	completed = "completed"
)

const maxPending = 5

type session struct {
	name, state string
	config      *conftree.Node
	// timer and expiry are set while the commit awaits confirmation, and before is what it replaced.
	timer  *sim.Timer
	expiry time.Time
	before *conftree.Node
}

func (s *shell) configureTerminal([]string) reply {
	s.leave()
	s.edited = s.running.Clone()
	s.editor = sim.NewEditor(grammar(), s.edited)
	return done()
}

func (s *shell) enterSession(args []string) reply {
	entered := s.sessions[args[0]]
	if entered == nil {
		maps.DeleteFunc(s.sessions, func(_ string, old *session) bool { return old.state == completed })
		if len(s.sessions) >= maxPending {
			return refuse("Maximum number of pending sessions has been reached. Please commit or abort a previous session to continue.")
		}
		entered = &session{name: args[0], state: pending, config: s.running.Clone()}
		s.sessions[entered.name] = entered
	} else if entered.state != pending {
		return refuse("Cannot enter session %s (%s)", entered.name, entered.state)
	}
	s.leave()
	s.session, s.editor = entered, sim.NewEditor(grammar(), entered.config)
	return done()
}

// leave ends configuration mode. What "configure terminal" changed takes effect here.
func (s *shell) leave() {
	if s.edited != nil {
		s.running = s.edited
	}
	s.editor, s.session, s.edited = nil, nil, nil
}

// configure carries out a line in configuration mode, unless that mode does not know it.
func (s *shell) configure(line, input string) (reply, bool) {
	if s.session != nil && s.session.state != pending {
		s.leave()
		return reply{}, false
	}
	switch {
	case line == "end":
		s.leave()
	case line == "exit":
		if !s.editor.Exit() {
			s.leave()
		}
	case s.session != nil && line == "rollback clean-config":
		s.session.config = new(conftree.Node)
		s.editor = sim.NewEditor(grammar(), s.session.config)
	case s.session != nil && (line == "commit" || line == "abort" || strings.HasPrefix(line, "commit timer ")):
		name := s.session.name
		s.leave()
		return s.run("configure session "+name+" "+line, ""), true
	case line == "comment":
		for remark := range netparse.Lines(input) {
			s.editor.Type("!! " + remark)
		}
	case s.readsLines(line):
		s.editor.Type(line + "\n" + strings.TrimSuffix(input, "\n") + "\nEOF")
	default:
		return done(), s.editor.Type(line)
	}
	return done(), true
}

func (m *machine) timedSession() *session {
	for _, s := range m.sessions {
		if s.state == timed {
			return s
		}
	}
	return nil
}

func (s *shell) commit(args []string) reply {
	c := s.sessions[args[0]]
	if c == nil || c.state == completed {
		return refuse("Cannot commit session %s: it is not pending", args[0])
	}
	if other := s.timedSession(); other != nil && other != c {
		return refuse("Cannot commit: session %s is pending commit timer", other.name)
	}
	seconds := 0
	if len(args) > 1 {
		var err error
		if seconds, err = netparse.Age(args[1]); err != nil || seconds < 1 {
			return invalid(args[1])
		}
	}
	if c.state == timed {
		c.timer.Stop()
	} else {
		c.before, s.running = s.running, c.config
	}
	if seconds == 0 {
		*c = session{name: c.name, state: completed}
		return done()
	}
	wait, m := time.Duration(seconds)*time.Second, s.machine
	c.state, c.expiry, c.timer = timed, s.Now().Add(wait), s.After(wait, func() { m.drop(c) })
	return done()
}

func (s *shell) abort(args []string) reply {
	c := s.sessions[args[0]]
	if c == nil || c.state == completed {
		return refuse("Cannot abort session %s: it is not pending", args[0])
	}
	s.drop(c)
	return done()
}

func (m *machine) drop(c *session) {
	if c.state == timed {
		c.timer.Stop()
		m.running = c.before
	}
	c.state = completed
	delete(m.sessions, c.name)
}

func (s *shell) showSessions([]string) reply {
	sessions := object{}
	r := reply{data: object{"sessions": sessions, "maxOpenSessions": maxPending, "maxSavedSessions": 1}}
	for name, c := range s.sessions {
		entry := object{"state": c.state}
		sessions[name] = entry
		r.text += fmt.Sprintf("  %-32s %s\n", name, c.state)
		if c.state != timed {
			continue
		}
		if uptime := c.expiry.Sub(s.Booted()).Seconds(); netparse.CompareNatural(s.version, "4.32") < 0 {
			entry["commitBy"] = uptime
		} else {
			r.data["commitTimerSessionName"], r.data["commitTimerExpireTime"] = name, uptime
		}
	}
	return r
}

func (s *shell) showSessionConfig(args []string) reply {
	c := s.sessions[args[0]]
	if c == nil || c.config == nil {
		return refuse("Session %s does not exist", args[0])
	}
	if args[1] != "diffs" {
		return s.listing("show session-configuration named "+c.name, c.config, args[1])
	}
	diff := conftree.FormatDiff(conftree.Diff(s.running, c.config), indent)
	if diff != "" {
		diff = "--- system:/running-config\n+++ session:/" + c.name + "-session-config\n" + diff
	}
	return reply{text: diff}
}

func (s *shell) showRunning(args []string) reply {
	return s.listing("show running-config", s.running, args[0])
}

func (s *shell) showStartup([]string) reply { return s.listing("show startup-config", s.startup, "") }

func (s *shell) listing(title string, config *conftree.Node, options string) reply {
	text := format(config)
	for option := range strings.FieldsSeq(options) {
		if option == "sanitized" {
			text = netparse.Sanitize(text)
		} else if option != "all" {
			return invalid(option)
		}
	}
	return reply{text: fmt.Sprintf("! Command: %s\n! device: %s (%s, EOS-%s)\n!\n%s", title, s.hostname(), model, s.version, text)}
}

func (s *shell) stored(name string) *conftree.Node {
	switch name {
	case "running-config":
		return s.running
	case "startup-config":
		return s.startup
	}
	return s.files[sim.FileName(name)]
}

func (s *shell) copyConfig(args []string) reply {
	config := s.stored(args[0])
	switch {
	case config == nil:
		return refuse("Error copying %s to %s (No such file or directory)", args[0], args[1])
	case args[1] == "startup-config":
		s.startup = config
	case strings.HasPrefix(args[1], "flash:"):
		s.files[sim.FileName(args[1])] = config
	default:
		return invalid(args[1])
	}
	const message = "Copy completed successfully."
	return reply{data: object{"messages": []string{message}}, text: message + "\n"}
}

func (s *shell) write([]string) reply {
	return s.copyConfig([]string{"running-config", "startup-config"})
}

func (s *shell) replace(args []string) reply {
	config := s.stored(args[0])
	if config == nil {
		return refuse("Error opening %s (No such file or directory)", args[0])
	}
	s.running = config
	return done()
}
