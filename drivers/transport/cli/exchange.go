package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"saltgate/drivers"
	"saltgate/drivers/transport/sshdial"
	"saltgate/internal/scratch"
)

const (
	// maxPrompt is the longest line that is taken for a prompt or a question.
	maxPrompt = 512
	// echoLength is how much of a command's end must come back. Its start may have scrolled away.
	echoLength = 20
	// patience is how long a line that only looks like a prompt must stand before it is put to the test.
	patience = 2 * time.Second
	// briefPatience replaces it where a new prompt is to be expected.
	briefPatience = 50 * time.Millisecond
	// writeSize keeps SSH's packet buffer small, and a write within any device's window.
	writeSize = 1024
)

var pagerMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*(?:<?-{2,} ?\(?more\b[^-]*\)? ?-{2,}>?(?:,? (?:next page|or \(q\)uit|\(press).*)?|press any key to continue.*)\s*$`)
})

// Buffers belong to a command, not to a session, so that an idle session holds none.
var texts, reads scratch.Pool

// exchange is one command and the reading of its reply.
//
// Whatever comes before the command's echo is stale, and dropped. The reply
// ends when the last line is the session's prompt, whole and alone. A last
// line that only looks like a prompt may be output, or the device may have
// been renamed. If nothing follows it for a while, we press Enter: a prompt
// comes straight back, and output does not.
type exchange struct {
	*Session
	Command
	screen screen
	// echo is what is still awaited of the command's echo, and echoFrom where the search goes on.
	echo     []byte
	echoFrom int
	// answered is where the last question ended, so that it gets one answer.
	answered int
	asked    map[*regexp.Regexp]bool
	// suspect is the line under test, which ended at suspectEnd. probe will press Enter.
	suspect    string
	suspectEnd int
	probe      *time.Timer
	probed     bool
}

// converse sends input, which may be empty, and reads up to the next prompt.
func (s *Session) converse(ctx context.Context, c Command, input string) (Reply, error) {
	if !s.Alive() {
		return Reply{}, drivers.Errorf(drivers.ErrUnreachable, "the session with %s is closed", s.settings.Host)
	}
	text := texts.Get()
	x := exchange{Session: s, Command: c, screen: screen{text: text.Bytes()}, echo: echoOf(c.Text)}
	watch := sshdial.Watch(ctx, cmp.Or(c.Timeout, s.settings.Timeout), s)
	var writing sync.WaitGroup
	if len(input) > writeSize {
		writing.Go(func() { s.send(input) }) // The device may not take it all until we read its echo.
	} else {
		s.send(input)
	}
	reply, err := x.read()
	x.stopProbe()
	if err != nil {
		_ = s.Close()
	}
	writing.Wait()
	if err = cmp.Or(watch.Stop(), err); err != nil {
		err = x.explain(err)
	}
	*text = *bytes.NewBuffer(x.screen.text)
	texts.Put(text)
	return reply, err
}

// send closes the session if it fails, and the read then reports that.
func (s *Session) send(input string) {
	for len(input) > 0 {
		n := min(len(input), writeSize)
		if _, err := io.WriteString(s.stream, input[:n]); err != nil {
			_ = s.Close()
			return
		}
		input = input[n:]
	}
}

func (x *exchange) read() (Reply, error) {
	room := reads.Get()
	defer reads.Put(room)
	for total := 0; ; {
		room.Grow(scratch.ReadSize(total))
		buf := room.AvailableBuffer()[:scratch.ReadSize(total)]
		if x.prompt == "" {
			x.wakeConsole()
		}
		n, err := x.stream.Read(buf)
		x.stopProbe()
		if total += n; total > x.maxReply {
			return Reply{}, drivers.Errorf(drivers.ErrUnreachable, "the reply is over the limit of %d MB, so the session was closed", x.maxReply>>20)
		}
		if x.settings.Transcript != nil {
			_, _ = x.settings.Transcript.Write(buf[:n])
		}
		x.screen.write(buf[:n])
		if x.skipEcho() {
			if end, done, err := x.examine(n == len(buf)); done || err != nil {
				return x.reply(end), err
			}
		}
		if err != nil {
			return Reply{}, drivers.Errorf(drivers.ErrUnreachable, "the connection was lost")
		}
	}
}

// wakeConsole presses Enter for a console that shows no prompt until then. It
// keeps clear of questions, and of a telnet login that may be about to ask one.
func (x *exchange) wakeConsole() {
	silent := len(x.screen.lastLine()) == 0 && (!x.settings.SSH.Telnet || x.asked[askPassword()])
	if x.probe == nil && !x.probed && (silent || bytes.Contains(x.screen.text[x.screen.tail(4):], []byte("Press RETURN"))) {
		x.startProbe(x.patience())
	}
}

// echoOf returns the characters of a command's first line that any terminal echoes.
func echoOf(command string) []byte {
	first, _, _ := strings.Cut(strings.ReplaceAll(command, "\r", "\n"), "\n")
	echo := make([]byte, 0, len(first))
	for _, b := range []byte(first) {
		if echoed(b) {
			echo = append(echo, b)
		}
	}
	return echo
}

func echoed(b byte) bool { return b > ' ' && b < unicode.MaxASCII && b != '?' }

// skipEcho reports whether the echo has come.
func (x *exchange) skipEcho() bool {
	for len(x.echo) > 0 {
		i := bytes.IndexByte(x.screen.text[x.echoFrom:x.screen.line], '\n')
		if i < 0 {
			return false
		}
		x.echoFrom += i + 1
		if endsWithEcho(x.screen.text[max(0, x.echoFrom-maxPrompt):x.echoFrom], x.echo) {
			x.screen.dropBefore(x.echoFrom)
			x.echo = nil
		}
	}
	return true
}

// endsWithEcho looks past the spaces and line breaks that a terminal adds when it wraps.
func endsWithEcho(text, echo []byte) bool {
	i := len(text) - 1
	for matched := 0; matched < min(len(echo), echoLength); i-- {
		switch {
		case i < 0:
			return false
		case text[i] == echo[len(echo)-1-matched]:
			matched++
		case echoed(text[i]) && text[i] != '^' && text[i] != '$':
			return false
		}
	}
	// "end" is not echoed by a log message that ends in "backend".
	return len(echo) > echoLength || i < 0 || !unicode.IsLetter(rune(text[i])) && !unicode.IsDigit(rune(text[i]))
}

// examine acts on the last line. When the reply is done, it returns where its output ends.
func (x *exchange) examine(bufferFull bool) (end int, done bool, err error) {
	line := bytes.TrimRight(x.screen.lastLine(), " ")
	endsInPrompt := x.prompt != "" && bytes.HasSuffix(line, []byte(x.prompt))
	switch {
	case len(line) > maxPrompt && endsInPrompt:
		x.putToTest(line, x.patience())
		fallthrough
	case len(line) == 0 || len(line) > maxPrompt || len(x.screen.text) == x.answered:
		return 0, false, nil
	}
	known := string(line) == x.prompt
	switch {
	case known && bufferFull && !x.probed: // It may be our own read that stopped there.
		x.putToTest(line, briefPatience)
		return 0, false, nil
	case known && !x.dialect.tallPrompts && !x.NewPrompt:
		return x.outputEnd(x.screen.line), true, nil
	case !known:
		if answered, err := x.answer(line); answered || err != nil {
			return 0, false, err
		}
	}
	from := x.screen.tail(3)
	if !x.dialect.tallPrompts {
		from = x.screen.line
	}
	mode, at := x.dialect.promptIn(x.screen.text[from:], cmp.Or(x.heading, x.mode))
	sameDevice := x.NewPrompt && x.prompt != "" && bytes.Contains(line, []byte(stem(x.prompt)))
	switch {
	case mode != nil && (known || sameDevice || x.cameBack(from+at, line)):
		x.mode, x.prompt = mode, string(line)
		return x.outputEnd(from + at), true, nil
	case known:
		return x.outputEnd(x.screen.line), true, nil
	case mode != nil && x.prompt == "":
		x.putToTest(line, 0)
	case mode != nil || endsInPrompt: // Output may lack its last line end.
		x.putToTest(line, x.patience())
	}
	return 0, false, nil
}

// stem is the start of the name in a prompt, which every mode's prompt has. IOS cuts long names short.
func stem(prompt string) string {
	inName := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-@/:", r)
	}
	name := strings.TrimLeftFunc(prompt, func(r rune) bool { return !inName(r) })
	if end := strings.IndexFunc(name, func(r rune) bool { return !inName(r) }); end > 0 {
		name = name[:end]
	}
	return cmp.Or(name[:min(len(name), 16)], prompt)
}

// answer replies to a pager or a question, if that is what line is.
func (x *exchange) answer(line []byte) (bool, error) {
	if pagerMark().Match(line) {
		x.screen.dropLine()
		x.send(" ")
		return true, nil
	}
	for _, answers := range [][]Answer{x.Answers, x.dialect.Answers} {
		for _, a := range answers {
			if !a.Question.Match(x.screen.lastLine()) {
				continue
			}
			if x.asked[a.Question] && a.askedAgain != nil {
				return false, a.askedAgain
			}
			if x.asked == nil {
				x.asked = map[*regexp.Regexp]bool{}
			}
			x.asked[a.Question], x.answered = true, len(x.screen.text)
			x.send(a.Text + x.dialect.enter)
			return true, nil
		}
	}
	return false, nil
}

func (x *exchange) patience() time.Duration {
	if x.NewPrompt && x.prompt != "" && !x.slow {
		return briefPatience
	}
	return min(patience, cmp.Or(x.Timeout, x.settings.Timeout, patience)/2)
}

func (x *exchange) putToTest(line []byte, after time.Duration) {
	x.suspect, x.suspectEnd, x.probed = string(line), x.screen.line+len(line), false
	x.startProbe(after)
}

func (x *exchange) startProbe(after time.Duration) {
	s := x.Session
	if after == 0 {
		s.send(s.dialect.enter)
		x.probed = true
		return
	}
	x.probe = time.AfterFunc(after, func() { s.send(s.dialect.enter) })
}

func (x *exchange) stopProbe() {
	if x.probe != nil && !x.probe.Stop() {
		x.probed = true
	}
	x.probe = nil
}

// cameBack reports whether the prompt that starts at start is the suspect again, and all that Enter brought.
func (x *exchange) cameBack(start int, line []byte) bool {
	return x.probed && start >= x.suspectEnd && x.suspect == string(line) &&
		len(bytes.TrimSpace(x.screen.text[x.suspectEnd:start])) == 0
}

// outputEnd returns where the output ends, before the prompt at start and before a prompt that a probe doubled.
func (x *exchange) outputEnd(start int) int {
	if !x.probed {
		return start
	}
	before := bytes.TrimRight(x.screen.text[:start], " \n")
	if prompt := bytes.TrimSpace(x.screen.text[start:]); bytes.HasSuffix(before, prompt) {
		return len(before) - len(prompt)
	}
	return start
}

func (x *exchange) reply(end int) Reply {
	output := string(bytes.TrimSuffix(x.screen.text[:end], []byte("\n")))
	if !x.Verbatim {
		output = strings.ToValidUTF8(output, "\uFFFD")
	}
	return Reply{Output: output, Prompt: x.prompt}
}

// explain says what was under way, and what the device said last.
func (x *exchange) explain(err error) error {
	if errors.Is(err, drivers.ErrLoginRefused) {
		return err
	}
	what := fmt.Sprintf("waiting for the prompt of %s", x.settings.Host)
	if x.Text != "" {
		what = fmt.Sprintf("running %.100q on %s", x.settings.Scrub(cmp.Or(x.Label, x.Text)), x.settings.Host)
	}
	last := bytes.TrimSpace(x.screen.lastLine())
	if len(last) == 0 && x.prompt == "" {
		last = bytes.TrimSpace(x.screen.text[x.screen.tail(2):])
	}
	if len(last) == 0 || len(x.echo) > 0 {
		return fmt.Errorf("%s: %w", what, err)
	}
	return fmt.Errorf("%s: %w; its last line was %.100q", what, err, x.settings.Scrub(string(last)))
}
