package sim

import (
	"slices"
	"strings"

	"saltgate/drivers/conftree"
)

// Mode is a configuration mode of an IOS-like command line. Its lists hold
// the first words of commands, such as "ip address", in full. "#" stands for a
// sequence number.
type Mode struct {
	// Prompt follows "config" in the prompt, as "-if" does.
	Prompt string
	// Commands are those that the mode takes, each also after "no" or "default".
	Commands []string
	// Except are those that it leaves to an outer mode, though they begin like one of its own.
	Except []string
	// Modes are the commands that enter another mode.
	Modes map[string]*Mode
	// Shown are the whole "no" commands that stay in the configuration.
	Shown []string
	// Hidden are the whole commands that set a default, which the configuration leaves out.
	Hidden []string
}

// Editor is one user's place in a configuration.
type Editor struct{ open []place }

type place struct {
	mode *Mode
	node *conftree.Node
}

// NewEditor starts in the global mode of config.
func NewEditor(global *Mode, config *conftree.Node) *Editor {
	return &Editor{[]place{{global, config}}}
}

// Prompt returns the current mode's.
func (e *Editor) Prompt() string { return e.open[len(e.open)-1].mode.Prompt }

// Exit goes up one mode. It is false in the global one, which the caller then leaves.
func (e *Editor) Exit() bool {
	if len(e.open) == 1 {
		return false
	}
	e.open = e.open[:len(e.open)-1]
	return true
}

// Type applies a command, or a whole banner, in the innermost open mode that
// takes it. It is false if none does.
func (e *Editor) Type(command string) bool {
	command = strings.TrimSpace(command)
	positive := strings.TrimPrefix(strings.TrimPrefix(command, "no "), "default ")
	begins := func(words string) bool {
		if words == "#" {
			return strings.IndexAny(positive, "0123456789") == 0
		}
		rest, ok := strings.CutPrefix(positive, words)
		return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\n')
	}
	for depth, at := range slices.Backward(e.open) {
		var inner *Mode
		longest := ""
		for words, mode := range at.mode.Modes {
			if begins(words) && len(words) > len(longest) {
				inner, longest = mode, words
			}
		}
		if inner == nil && !slices.ContainsFunc(at.mode.Commands, begins) || slices.ContainsFunc(at.mode.Except, begins) {
			continue
		}
		e.open = e.open[:depth+1]
		switch node := at.node.Apply(command); {
		case slices.Contains(at.mode.Shown, command):
			at.node.Add(command)
		case node == nil:
		case slices.Contains(at.mode.Hidden, command):
			node.Remove()
		case inner != nil:
			e.open = append(e.open, place{inner, node})
		}
		return true
	}
	return false
}
