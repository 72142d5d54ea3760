package sim

import (
	"crypto/md5"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

const (
	archiveOff     = "%Please turn config archive on before using Rollback Confirmed Change\n"
	nothingPending = "%No Rollback Confirmed Change pending\n"
	enterCommands  = "Enter configuration commands, one per line.  End with CNTL/Z.\n"
	flashSize      = 122_185_728
)

var privilegedCommands = sync.OnceValue(func() sim.Commands[command] {
	return sim.Commands[command]{
		"show running-config ...": func(s *shell, _ []string) string {
			text := s.Running()
			return fmt.Sprintf("Building configuration...\n\nCurrent configuration : %d bytes\n%s", len(text), asFile(text))
		},
		"show startup-config": func(s *shell, _ []string) string { return asFile(s.startup) },
		"write ...":           func(s *shell, _ []string) string { return s.save() },
		"tclsh":               func(s *shell, _ []string) string { s.tcl = true; return "" },
		"tclquit":             func(s *shell, _ []string) string { s.tcl = false; return "" },

		"dir ...":       (*shell).dir,
		"more *":        withFile(func(_ *shell, text string, _ []string) string { return text }),
		"verify /md5 *": withFile(verify),
		"copy * *":      (*shell).copy,

		"configure terminal":                func(s *shell, _ []string) string { s.startEditing(); return enterCommands },
		"configure terminal revert timer *": (*shell).configureWithTimer,
		"configure replace * force ...":     withFile((*shell).replace),
		"configure confirm":                 func(s *shell, _ []string) string { return s.settle(false) },
		"configure revert now":              func(s *shell, _ []string) string { return s.settle(true) },

		"show archive":                       (*shell).archive,
		"show archive config rollback timer": (*shell).rollbackTimer,
		"show archive config differences * *": func(s *shell, args []string) string {
			return withFile((*shell).differences)(s, args[1:])
		},
		"show archive config incremental-diffs * ...": withFile((*shell).incrementalDiffs),
	}
})

func asFile(config string) string { return "!\n" + config + "!\nend\n" }

func (m *machine) save() string {
	m.startup = m.Running()
	return "Building configuration...\n[OK]\n"
}

func noSuchFile(name string) string {
	return "%Error opening " + name + " (No such file or directory)\n"
}

// withFile makes a command whose first argument names a file.
func withFile(run func(s *shell, text string, args []string) string) command {
	return func(s *shell, args []string) string {
		text, ok := s.files[sim.FileName(args[0])]
		if !ok {
			return noSuchFile(args[0])
		}
		return run(s, text, args)
	}
}

func verify(_ *shell, text string, args []string) string {
	return fmt.Sprintf(".Done!\nverify /md5 (%s) = %x\n", args[0], md5.Sum([]byte(text)))
}

func (s *shell) dir(args []string) string {
	title, names := "flash:/", slices.Sorted(maps.Keys(s.files))
	if name := sim.FileName(args[0]); name != "" && name != "flash:" {
		if !slices.Contains(names, name) {
			return noSuchFile(args[0])
		}
		title, names = args[0], []string{name}
	}
	listing, free := "Directory of "+title+"\n\n", flashSize
	for i, name := range names {
		listing += fmt.Sprintf("%5d  -rwx  %10d   Jan 1 2020 00:00:00 +00:00  %s\n", i+2, len(s.files[name]), strings.TrimPrefix(name, "flash:"))
		free -= len(s.files[name])
	}
	return listing + fmt.Sprintf("\n%d bytes total (%d bytes free)\n", flashSize, free)
}

func (s *shell) copy(args []string) string {
	from, to := args[0], args[1]
	is := func(typed, keyword string) bool { return strings.HasPrefix(keyword, typed) }
	text, ok := s.files[sim.FileName(from)]
	switch {
	case is(from, "running-config"):
		text = asFile(s.Running())
	case !ok && from != "null:":
		return noSuchFile(from)
	}
	finish := func(string) string {
		done := fmt.Sprintf("%d bytes copied in 0.025 secs\n", len(text))
		switch {
		case is(to, "running-config"):
			return typeFile(s.edit(), text) + done
		case is(to, "startup-config"):
			return s.save()
		}
		s.files[sim.FileName(to)] = text
		return done
	}
	if s.has("file prompt quiet") {
		return finish("")
	}
	s.term.Ask("Destination filename ["+to[strings.LastIndexAny(to, ":/")+1:]+"]? ", func(string) string {
		if _, exists := s.files[sim.FileName(to)]; !exists {
			return finish("")
		}
		s.term.Ask("Do you want to over write? [confirm]", finish)
		return "%Warning:There is a file already existing with this name\n"
	})
	return ""
}

// typeFile applies a file up to its "end". Like IOS, it carries on past the lines that it refuses, and returns its complaints.
func typeFile(config *conftree.Node, text string) string {
	statements, err := conftree.Statements(text)
	if err != nil {
		return "%Error: " + err.Error() + "\n"
	}
	var complaints strings.Builder
	editor := sim.NewEditor(grammar(), config)
	for _, statement := range statements {
		switch {
		case statement.Text == "end":
			return complaints.String()
		case statement.IsComment():
		case statement.Text == "exit":
			editor.Exit()
		case !editor.Type(shownBanner(statement.Text)):
			complaints.WriteString(statement.Text + "\n" + invalidInput)
		}
	}
	return complaints.String()
}

func (s *shell) replace(text string, args []string) string {
	options := strings.Fields(args[1])
	if len(options) > 0 && !s.hasArchive() {
		return archiveOff
	}
	next := new(conftree.Node)
	complaints := typeFile(next, text)
	if complaints != "" && slices.Contains(options, "error") {
		return "Failed to apply command " + complaints + "Aborting Rollback.\nThe original configuration has been successfully restored.\n"
	}
	if i := slices.Index(options, "timer"); i >= 0 {
		if refusal := s.startTimer(options[len(options)-1]); refusal != "" {
			return refusal
		}
	}
	s.load(next.Format(" "))
	if complaints != "" {
		return "The following commands failed to apply:\n" + complaints + "Rollback aborted after 5 passes\n"
	}
	return "Total number of passes: 1\nRollback Done\n"
}

func (m *machine) hasArchive() bool { return m.has("archive") }

func (s *shell) archive([]string) string {
	if !s.hasArchive() {
		return " Archive feature not enabled\n"
	}
	return "The maximum archive configurations allowed is 10.\nThe next archive file will be named flash:archive-<timestamp>-0\n"
}

func (s *shell) configureWithTimer(args []string) string {
	if refusal := s.startTimer(args[0]); refusal != "" {
		return refusal
	}
	s.startEditing()
	return "Rollback Confirmed Change: Backing up current running config to flash:archive-0\n\n" + enterCommands
}

func (m *machine) startTimer(word string) (refusal string) {
	minutes, err := strconv.Atoi(word)
	switch {
	case err != nil || minutes < 1 || minutes > 120:
		return invalidInput
	case !m.hasArchive():
		return archiveOff
	case m.pending != nil:
		return "%Error: Rollback Confirmed Change is already pending\n"
	}
	m.pending = &pendingChange{m.Running(), minutes, m.After(time.Duration(minutes)*time.Minute, func() { m.settle(true) })}
	return ""
}

// settle ends the wait for a confirmation.
func (m *machine) settle(revert bool) string {
	pending := m.pending
	if pending == nil {
		return nothingPending
	}
	m.pending = nil
	pending.timer.Stop()
	if !revert {
		return ""
	}
	m.load(pending.before)
	return "Rollback Confirmed Change: rolling to:flash:archive-0\n\nTotal number of passes: 1\nRollback Done\n"
}

func (s *shell) rollbackTimer([]string) string {
	if s.pending == nil {
		return nothingPending
	}
	started := s.pending.timer.Due.Add(-time.Duration(s.pending.minutes) * time.Minute)
	return fmt.Sprintf("Time configured(or reconfigured): %s\nTimer type: absolute timer\nTimer value: %d min\nUser: %s\n",
		started.UTC().Format("15:04:05 UTC Mon Jan 2 2006"), s.pending.minutes, s.User)
}

// readFile takes a file's lines as they stand, without checking them.
func readFile(text string) *conftree.Node {
	tree, err := conftree.Parse(text)
	if err != nil {
		return new(conftree.Node)
	}
	for node := range tree.Children() {
		if shown := shownBanner(node.Text()); shown != node.Text() && !strings.Contains(node.Text(), " ^C") {
			node.Remove()
			tree.Add(shown)
		}
	}
	return tree
}

func (s *shell) differences(text string, _ []string) string {
	var out strings.Builder
	for _, c := range conftree.Diff(s.config(), readFile(text)) {
		out.WriteString(strings.Repeat(" ", c.Depth) + strings.TrimSpace(string(c.Op)) + c.Text + "\n")
	}
	if out.Len() == 0 {
		out.WriteString("!No changes were found\n")
	}
	return "!Contextual Config Diffs:\n" + out.String()
}

// incrementalDiffs lists the file's lines that the configuration does not show, as IOS does: "no shutdown" is always among them.
func (s *shell) incrementalDiffs(text string, _ []string) string {
	missing := s.config().Missing(readFile(text))
	list := "!List of Commands:\n" + missing.Format(" ") + "end\n"
	if missing.Len() == 0 {
		list += "\n!No changes were found\n"
	}
	return list
}
