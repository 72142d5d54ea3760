package sim

import (
	"bufio"
	"errors"
	"strings"
)

const (
	maxLine     = 1 << 20
	usualLength = 24
	morePrompt  = " --More-- "
)

// CommandLine is one user's command line. The Terminal does the rest: echo,
// line ends, paging, the command log and faults. If it has a method Close(),
// that is called when the user is gone.
type CommandLine interface {
	// Prompt returns the whole prompt, such as "sw1(config)#". It is "" inside a banner.
	Prompt() string
	// Run returns what a line prints, with "\n" line ends. It also gets empty lines.
	Run(line string) string
	// Refusal returns what the device prints for a line that it rejects.
	Refusal(line string) string
}

// Terminal is the screen and keyboard of a CommandLine.
type Terminal struct {
	*Session
	// Length is the lines on a page, or 0 for no paging. It starts at 24.
	Length int
	// Greeting is printed before the first prompt.
	Greeting string

	in       *bufio.Reader
	out      *bufio.Writer
	telnet   bool
	afterCR  bool
	question *question
	over     bool
}

type question struct {
	text   string
	secret bool
	then   func(answer string) string
}

func newTerminal(s *Stream) *Terminal {
	return &Terminal{Session: s.Session, Length: usualLength, in: bufio.NewReaderSize(s, 1024), out: bufio.NewWriter(s)}
}

// Ask shows text in place of the next prompt, and hands the next line to then
// instead of Run. Then returns what to print, and may ask again.
func (t *Terminal) Ask(text string, then func(answer string) string) {
	t.question = &question{text: text, then: then}
}

// AskSecret is Ask for an answer that is neither echoed nor logged.
func (t *Terminal) AskSecret(text string, then func(answer string) string) {
	t.question = &question{text: text, secret: true, then: then}
}

// Logout ends the session once the current line has been answered.
func (t *Terminal) Logout() { t.over = true }

func (t *Terminal) serve(shell Shell) {
	var cl CommandLine
	t.Device.Locked(func() { cl = shell.Shell(t) })
	if closer, ok := cl.(interface{ Close() }); ok {
		defer t.Device.Locked(closer.Close)
	}
	t.print(t.Greeting)
	for !t.over {
		output, err := t.exchange(cl)
		if err != nil || t.page(output) != nil {
			return
		}
	}
	_ = t.out.Flush()
}

// exchange prompts for one line and returns what it prints.
func (t *Terminal) exchange(cl CommandLine) (output string, err error) {
	q := t.question
	t.question = nil
	if q == nil {
		q = &question{then: cl.Run}
		t.Device.Locked(func() { q.text = cl.Prompt() })
	}
	t.print(q.text)
	line, err := t.readLine(!q.secret)
	if err != nil {
		return "", err
	}
	run := func() { output = q.then(line) }
	if q.secret || strings.TrimSpace(line) == "" {
		t.Device.Locked(run)
	} else if err = t.Do(line, run); errors.Is(err, ErrRefused) {
		t.Device.Locked(func() { output, err = cl.Refusal(line), nil })
	}
	return output, err
}

// print leaves a failed write for the next flush to report.
func (t *Terminal) print(text string) {
	_, _ = t.out.WriteString(strings.ReplaceAll(text, "\n", "\r\n"))
}

func (t *Terminal) page(output string) error {
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	if t.Length == 0 {
		t.print(output)
		return nil
	}
	full := max(t.Length-1, 1)
	room := full
	for line := range strings.Lines(output) {
		if room == 0 {
			t.print(morePrompt)
			key, err := t.readKey()
			back := strings.Repeat("\b", len(morePrompt))
			t.print(back + strings.Repeat(" ", len(morePrompt)) + back)
			switch key {
			case ' ':
				room = full
			case '\n':
				room = 1
			default:
				return err
			}
		}
		t.print(line)
		room--
	}
	return nil
}

// readKey returns the next key, with any line end as '\n'.
func (t *Terminal) readKey() (byte, error) {
	for {
		if t.in.Buffered() == 0 {
			if err := t.out.Flush(); err != nil {
				return 0, err
			}
		}
		key, err := t.in.ReadByte()
		if err != nil {
			return 0, err
		}
		afterCR := t.afterCR
		t.afterCR = key == '\r'
		switch {
		case key == telnetIAC && t.telnet:
			t.skipTelnetCommand()
		case key == '\r':
			return '\n', nil
		case key != 0 && (key != '\n' || !afterCR):
			return key, nil
		}
	}
}

func (t *Terminal) readLine(echo bool) (string, error) {
	var line []byte
	for len(line) < maxLine {
		key, err := t.readKey()
		switch {
		case err != nil:
			return "", err
		case key == '\n':
			t.print("\n")
			return string(line), nil
		case key == '\b' || key == 0x7f:
			if echo && len(line) > 0 {
				t.print("\b \b")
			}
			line = line[:max(len(line)-1, 0)]
		default:
			line = append(line, key)
			if echo {
				_ = t.out.WriteByte(key)
			}
		}
	}
	return "", bufio.ErrTooLong
}
