package drivers

import (
	"context"
	"encoding/json"

	"saltgate/internal/value"
)

// PyEZFactsGetter is a platform that has the facts of Salt's junos proxy type.
type PyEZFactsGetter interface {
	PyEZFacts(ctx context.Context) (*value.Dict, error)
}

// CommandAPI is a device that takes a batch of commands in one JSON request,
// as Arista's eAPI does.
type CommandAPI interface {
	// RunCommands returns each command's result as the device gave it. A refused command is ErrRejected.
	RunCommands(ctx context.Context, b Batch) ([]json.RawMessage, error)
}

// Batch is one request to a CommandAPI.
type Batch struct {
	Commands []APICommand
	// Text asks for what the commands print instead of their data.
	Text bool
	// Unprivileged leaves out entering privileged mode.
	Unprivileged bool
	// AutoComplete takes abbreviations, and ExpandAliases the device's aliases.
	AutoComplete, ExpandAliases bool
}

// APICommand is one command of a Batch.
type APICommand struct {
	Line string
	// Input, if set, is what the command reads, such as a banner's text.
	Input *string
	// Revision, if set, chooses among the forms that the result has had.
	Revision int
}

// APICommands returns commands that are only their lines.
func APICommands(lines ...string) []APICommand {
	commands := make([]APICommand, len(lines))
	for i, line := range lines {
		commands[i].Line = line
	}
	return commands
}

// InputMark is how pyeapi gives a command its input within the line: "banner motd MULTILINE:text".
const InputMark = "MULTILINE:"

// JSONRPC is a device that answers each command with a JSON-RPC response of
// its own, as Cisco's NX-API does.
type JSONRPC interface {
	// JSONRPC sends the commands under method, such as "cli" or "cli_ascii", and
	// returns the responses whole. A refused command is no error here: its
	// response says so.
	JSONRPC(ctx context.Context, commands []string, method string) ([]json.RawMessage, error)
}

// Terminal is a command line that is configured by typing at it, outside any
// transaction. Each method returns what was echoed and printed, prompts included.
type Terminal interface {
	// SendConfig enters configuration mode and types the lines. It then leaves
	// that mode, unless stay is set. It stops at a refused line, with ErrRejected.
	SendConfig(ctx context.Context, lines []string, stay bool) (string, error)
	// SendCommit commits what was typed and leaves configuration mode. It is
	// ErrUnsupported if CanCommit is false.
	SendCommit(ctx context.Context) (string, error)
	// CanCommit reports whether the platform has a commit command.
	CanCommit() bool
}

// SideLogin is a driver whose own session is not one to type in, and whose device also has a command line.
type SideLogin interface {
	// WithTerminal logs in over SSH, gives work that login, which is a CLI and a Terminal, and logs out.
	WithTerminal(ctx context.Context, work func(Driver) error) error
}

// Shell is a command line that may be a Unix shell, where a device's abbreviations and filters are other programs.
type Shell interface {
	// AtShell reports whether the next command may go to one.
	AtShell() bool
}

// SessionCandidate is a Terminal that may lose what was typed on leaving configuration mode.
type SessionCandidate interface {
	// StaysConfiguring reports whether it would, and so stays in that mode until the commit, as netmiko does.
	StaysConfiguring() bool
}
