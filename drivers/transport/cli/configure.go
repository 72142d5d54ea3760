package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/conftree"
)

// SendConfig is that of drivers.Terminal. After a refused line it leaves
// configuration mode, unless stay is set.
func (s *Session) SendConfig(ctx context.Context, lines []string, stay bool) (string, error) {
	commands, err := s.commands(lines)
	if err != nil {
		return "", err
	}
	var entered, left string
	if !strings.HasPrefix(s.Mode(), Configuration) {
		if entered, err = s.Enter(ctx, Configuration); err != nil {
			return "", err
		}
	}
	typed, err := s.typeAll(ctx, commands)
	if !stay && s.Alive() {
		var errLeaving error
		left, errLeaving = s.Leave(ctx)
		err = errors.Join(errLeaving, err)
	}
	return entered + typed + left, err
}

// Type types lines of configuration in the present mode, each banner as one
// block, and returns what was echoed and printed. It stops at a refused line,
// with an ErrRejected that quotes it.
func (s *Session) Type(ctx context.Context, lines []string) (string, error) {
	commands, err := s.commands(lines)
	if err != nil {
		return "", err
	}
	return s.typeAll(ctx, commands)
}

func (s *Session) typeAll(ctx context.Context, commands []string) (string, error) {
	var transcript strings.Builder
	for _, command := range commands {
		first, text, isBlock := strings.Cut(command, "\n")
		keyword, _, _ := strings.Cut(strings.TrimSpace(first), " ")
		label := keyword + " ..." // The rest could be a password.
		typed := strings.ReplaceAll(command, "\n", s.dialect.enter)
		reply, err := s.Do(ctx, Command{Text: typed, Label: label, NewPrompt: true})
		if err != nil {
			return transcript.String(), err
		}
		record(&transcript, first, reply)
		if said := withoutLines(reply.Output, text, isBlock); s.dialect.Failed(said) {
			return transcript.String(), drivers.Errorf(drivers.ErrRejected, "%s", s.settings.Scrub(
				fmt.Sprintf("the device refused the line \"%s\": %s", strings.TrimSpace(first), strings.Trim(said, " \n^"))))
		}
	}
	return transcript.String(), nil
}

// withoutLines takes a block's echo out of output, since a banner may well say "% Invalid input".
func withoutLines(output, block string, isBlock bool) string {
	if isBlock {
		for line := range strings.SplitSeq(block, "\n") {
			output = strings.Replace(output, line, "", 1)
		}
	}
	return output
}

// commands groups lines into what is typed between two prompts, and checks them all before any is sent.
func (s *Session) commands(lines []string) ([]string, error) {
	text := strings.Join(lines, "\n")
	commands := conftree.Lines(text)
	if s.dialect.Banners {
		statements, err := conftree.Statements(text)
		if err != nil {
			return nil, drivers.Errorf(drivers.ErrRejected, "%w", err)
		}
		commands = commands[:0]
		for _, statement := range statements {
			commands = append(commands, strings.Repeat(" ", statement.Indent)+TypableBanner(statement.Text))
		}
	}
	for i, command := range commands {
		commands[i] = strings.TrimRight(strings.ReplaceAll(command, "\t", " "), " ") // A tab would complete a word.
		if err := s.checkLine(strings.ReplaceAll(commands[i], "\n", " ")); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(commands, func(command string) bool { return command == "" }), nil
}

// TypableBanner gives a banner whose delimiter is ^C, as a device shows it or
// as the control character that would end configuration mode, a delimiter that
// can be typed and that its text does not hold. It returns any other statement as it is.
func TypableBanner(statement string) string {
	words := strings.SplitN(statement, " ", 3)
	if len(words) < 3 || words[0] != "banner" {
		return statement
	}
	for _, shown := range []string{"^C", "\x03"} {
		text, ok := strings.CutPrefix(strings.TrimLeft(words[2], " "), shown)
		if !ok {
			continue
		}
		text, _, _ = strings.Cut(text, shown)
		for delimiter := range strings.SplitSeq("~@%&$|`=+#", "") {
			if !strings.Contains(text, delimiter) {
				return "banner " + words[1] + " " + delimiter + text + delimiter
			}
		}
	}
	return statement
}
