package cli

import (
	"context"
	"strings"

	"saltgate/drivers"
)

// maxModeSteps allows for sub-modes that are left one at a time.
const maxModeSteps = 16

// Enter moves to the named mode, and returns what was echoed and printed on the way.
func (s *Session) Enter(ctx context.Context, name string) (string, error) {
	target := s.dialect.mode(name)
	if target == nil {
		return "", drivers.Errorf(drivers.ErrUnsupported, "this platform has no %s mode", name)
	}
	return s.enter(ctx, target)
}

// Leave returns to the mode that the session started in.
func (s *Session) Leave(ctx context.Context) (string, error) { return s.enter(ctx, s.home) }

func (s *Session) enter(ctx context.Context, target *mode) (string, error) {
	var transcript strings.Builder
	defer func() { s.heading = nil }()
	for steps := 0; s.mode != target; steps++ {
		c, asksSecret := s.stepTowards(target)
		from, prompt := s.mode, s.prompt
		if c.Text == "" || steps == maxModeSteps {
			return "", drivers.Errorf(drivers.ErrRejected, "no command leads from the prompt %q to %s mode", prompt, target.Name)
		}
		reply, err := s.Do(ctx, c)
		if err != nil {
			return "", err
		}
		reply.Output = s.settings.Scrub(reply.Output)
		if s.mode == from && s.prompt == prompt {
			if asksSecret {
				return "", s.secretRefused(c.Text, reply.Output)
			}
			return "", drivers.Errorf(drivers.ErrRejected, "%s refused %q: %s", s.settings.Host, c.Text, strings.TrimSpace(reply.Output))
		}
		record(&transcript, c.Text, reply)
	}
	return transcript.String(), nil
}

// stepTowards returns the command that goes down towards target if that is below us, and otherwise up.
func (s *Session) stepTowards(target *mode) (c Command, asksSecret bool) {
	below := target
	for below != nil && below.parent != s.mode {
		below = below.parent
	}
	if below == nil {
		s.heading = s.mode.parent
		return Command{Text: s.mode.Deescalate, NewPrompt: true}, false
	}
	s.heading = below
	c = Command{Text: below.Escalate, NewPrompt: true}
	if below.askSecret != nil {
		c.Answers = []Answer{{below.askSecret, s.settings.Enable.Reveal(), s.secretRefused(c.Text, "")}}
	}
	return c, below.askSecret != nil
}

func (s *Session) secretRefused(command, output string) error {
	fix := "check secret in optional_args"
	if s.settings.Enable.IsZero() {
		fix = "set secret in optional_args"
	}
	if i := strings.IndexByte(output, '%'); i >= 0 {
		fix = strings.TrimSpace(output[i:]) + "; " + fix
	}
	return drivers.Errorf(drivers.ErrLoginRefused, "Failed to enter enable mode: %s refused %q: %s", s.settings.Host, command, fix)
}

// record adds a command to a transcript, as the terminal showed it.
func record(transcript *strings.Builder, command string, reply Reply) {
	transcript.WriteString(command + "\n")
	if reply.Output != "" {
		transcript.WriteString(reply.Output + "\n")
	}
	transcript.WriteString(reply.Prompt)
}
