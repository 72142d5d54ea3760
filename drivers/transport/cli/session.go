// Package cli drives a device's command line, over SSH or telnet.
//
// Prompts, modes, error marks and login steps come from scrapligo's platform
// definitions. The reading is our own: scrapligo's channel polls, and ends a
// reply at any line that looks like a prompt.
//
// A session is for one goroutine at a time, apart from Alive and Close. After a
// timeout or an ended context it is closed, so that a late reply can never be
// taken for the next one.
package cli

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode"

	"saltgate/drivers"
)

// stream is a connection to a terminal.
type stream interface {
	io.ReadWriter
	drivers.Driver
}

// Session is one login to a command line. It is a drivers.Driver.
type Session struct {
	stream   stream
	dialect  *Dialect
	settings drivers.Settings
	maxReply int
	// prompt is the last line of the prompt, without trailing spaces.
	prompt string
	mode   *mode
	// home is the mode that commands usually run in, and heading the one being entered.
	home, heading *mode
}

// Command is a command with more to it than its text.
type Command struct {
	// Text may have several lines, if the device prompts only after the last.
	Text string
	// Label stands for Text in errors, when Text may hold a secret.
	Label string
	// Timeout replaces the settings' one.
	Timeout time.Duration
	// NewPrompt says that the command may change the mode or the device's name.
	// Without it, such a change is still noticed, but two seconds later.
	NewPrompt bool
	// Verbatim leaves bytes that are not UTF-8 in the output, for a reader that replaces them itself.
	Verbatim bool
	// Answers are for the questions that the command may ask.
	Answers []Answer
	// slow is set where lines of the echo may look like prompts.
	slow bool
}

// Answer is what to type, before Enter, when the last line matches Question.
type Answer struct {
	Question *regexp.Regexp
	Text     string
	// askedAgain is the error for a question that comes back, as after a wrong password.
	askedAgain error
}

// Reply is what a command printed.
type Reply struct {
	// Output has no echo, prompt or last line end. Its lines end in \n, and
	// bytes that are not UTF-8 have been replaced, unless the command is Verbatim.
	Output string
	// Prompt is the one that followed.
	Prompt string
}

// Run returns the output of a command of one line. A command that the device
// refuses is no error: see Dialect.Failed.
func (s *Session) Run(ctx context.Context, command string) (string, error) {
	command = strings.TrimRight(command, "\r\n")
	if err := s.checkLine(command); err != nil {
		return "", err
	}
	reply, err := s.Do(ctx, Command{Text: command})
	return reply.Output, err
}

// checkLine keeps one command from becoming two, or from editing itself.
func (s *Session) checkLine(line string) error {
	if strings.ContainsFunc(line, unicode.IsControl) {
		return fmt.Errorf("a command cannot hold a line break or other control character: %.100q", s.settings.Scrub(line))
	}
	return nil
}

// Do types c.Text as it is, and Enter, and reads up to the prompt.
func (s *Session) Do(ctx context.Context, c Command) (Reply, error) {
	c.slow = strings.ContainsAny(c.Text, "\r\n")
	return s.converse(ctx, c, c.Text+s.dialect.enter)
}

// Prompt returns the last prompt.
func (s *Session) Prompt() string { return s.prompt }

// Mode returns the name of the mode that the last prompt showed.
func (s *Session) Mode() string { return s.mode.Name }

// Alive is false once either side has closed the session.
func (s *Session) Alive() bool { return s.stream.Alive() }

// Close hangs up.
func (s *Session) Close() error { return s.stream.Close() }
