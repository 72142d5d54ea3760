package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"saltgate/drivers"
	"saltgate/internal/secret"
)

// pause, inside a scripted reply, is a wait of that many seconds: "a" + pause + "\x03b".
const pause = "\x1e"

// script is a device that echoes each line and then sends the next of its
// replies to it, prompt and all. Enter alone brings the last prompt again.
type script map[string][]string

type pipe struct {
	io.Reader
	io.Writer
	close  func()
	closed atomic.Bool
}

func (p *pipe) Alive() bool { return !p.closed.Load() }
func (p *pipe) Close() error {
	p.closed.Store(true)
	p.close()
	return nil
}

// keyboard holds what is typed ahead, as a socket does.
type keyboard chan byte

func (k keyboard) Write(p []byte) (int, error) {
	for _, b := range p {
		k <- b
	}
	return len(p), nil
}

func dialect(t testing.TB, name string) *Dialect {
	t.Helper()
	p, err := Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	OnOpen(p)
	d, err := Compile(p)
	if err != nil {
		t.Fatal(err)
	}
	d.Banners = true
	return d
}

// dial logs in to the script, which sends at most chunk bytes at a time.
func (sc script) dial(t *testing.T, platform, greeting string, chunk int) (*Session, error) {
	ours, theirs := net.Pipe()
	keys := make(keyboard, 1<<16)
	ctx, cancel := context.WithCancel(t.Context())
	prompt := ""
	send := func(text string) {
		prompt = text[strings.LastIndexByte(text, '\n')+1:]
		for i, part := range strings.Split(strings.ReplaceAll(text, "\n", "\r\n"), pause) {
			if i > 0 {
				select {
				case <-time.After(time.Duration(part[0]) * time.Second):
				case <-ctx.Done():
				}
				part = part[1:]
			}
			for ; part != ""; part = part[min(chunk, len(part)):] {
				_, _ = io.WriteString(theirs, part[:min(chunk, len(part))])
			}
		}
	}
	go func() {
		send(greeting)
		for line := ""; ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case key := <-keys:
				if key != '\n' && (key != ' ' || !strings.Contains(prompt, "More")) {
					line += string([]byte{key})
					continue
				}
				reply := prompt
				if key == ' ' {
					line = " "
				}
				if replies := sc[line]; len(replies) > 0 {
					reply, sc[line] = replies[0], replies[1:]
				}
				switch {
				case key == ' ':
				case strings.HasPrefix(prompt, "Password"):
					reply = "\n" + reply
				default:
					reply = line + "\n" + reply
				}
				line = ""
				send(reply)
			}
		}
	}()
	s := &Session{
		stream:   &pipe{Reader: ours, Writer: keys, close: func() { cancel(); ours.Close() }},
		dialect:  dialect(t, platform),
		settings: drivers.Settings{Host: "sw", Timeout: time.Minute, Enable: secret.New("En4ble")},
		maxReply: 1 << 20,
	}
	t.Cleanup(func() { s.Close() })
	return s, s.start(t.Context(), true)
}

func must[T any](t *testing.T) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func TestReplies(t *testing.T) {
	back := strings.Repeat("\b", 9)
	for name, c := range map[string]struct {
		replies      script
		want, prompt string
	}{
		"plain":                   {script{"show": {"a\n\nb\nsw1#"}}, "a\n\nb", "sw1#"},
		"empty":                   {script{"show": {"sw1#"}}, "", "sw1#"},
		"prompt characters":       {script{"show": {"notice#" + pause + "\x01\nsw1>" + pause + "\x01\nto sw1#\nend\nsw1#"}}, "notice#\nsw1>\nto sw1#\nend", "sw1#"},
		"a long wait after one":   {script{"show": {"notice#" + pause + "\x09\nend\nsw1#"}}, "notice#\nend", "sw1#"},
		"renamed meanwhile":       {script{"show": {"a\ncore#"}}, "a", "core#"},
		"no last line end":        {script{"show": {"abcsw1#"}, "": {"sw1#", "sw1#"}}, "abc", "sw1#"},
		"bad bytes":               {script{"show": {"caf\xe9 é\x00\nsw1#"}}, "caf\ufffd é", "sw1#"},
		"colours":                 {script{"show": {"\x1b[1;31mred\x1b[0m\n\x1b]0;title\a\x1b[?2004hsw1#"}}, "red", "sw1#"},
		"pager with backspaces":   {script{"show": {"a\n --More-- "}, " ": {back + "        " + back + " b\nsw1#"}}, "a\n b", "sw1#"},
		"pager with a blank line": {script{"show": {"a\n\x1b[7m--More--\x1b[m"}, " ": {"\r        \r b\nsw1#"}}, "a\n b", "sw1#"},
	} {
		for _, chunk := range []int{4096, 7} {
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					sc := script{"next": {"second\n" + c.prompt}}
					for line, replies := range c.replies {
						sc[line] = replies
					}
					s := must[*Session](t)(sc.dial(t, "cisco_iosxe", "WARNING#\n#####\nsw1#", chunk))
					if got := must[string](t)(s.Run(t.Context(), "show")); got != c.want || s.Prompt() != c.prompt {
						t.Errorf("got %q before %q, want %q before %q", got, s.Prompt(), c.want, c.prompt)
					}
					if got := must[string](t)(s.Run(t.Context(), "next")); got != "second" {
						t.Errorf("the next command gave %q", got)
					}
				})
			})
		}
	}
}

func TestStaleOutputIsNoReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sc := script{"a": {"one\nsw1#" + pause + "\x01\n%LINK-3: lost the backend\nsw1#"}, "end": {pause + "\x01two\nsw1#"}}
		s := must[*Session](t)(sc.dial(t, "cisco_iosxe", "sw1#", 4096))
		must[string](t)(s.Run(t.Context(), "a"))
		if got := must[string](t)(s.Run(t.Context(), "end")); got != "two" {
			t.Errorf("got %q", got)
		}
	})
}

func TestSessionIsNotReusedAfterAFailure(t *testing.T) {
	for name, c := range map[string]struct {
		reply string
		limit time.Duration
		kind  drivers.Kind
		text  string
	}{
		"timeout":   {pause + "\x7flate\nsw1#", time.Hour, drivers.ErrTimedOut, `running "show" on sw: timed out after 1m0s`},
		"question":  {"Proceed? [confirm]", time.Hour, drivers.ErrTimedOut, `its last line was "Proceed? [confirm]"`},
		"cancelled": {pause + "\x09late\nsw1#", time.Second, drivers.ErrTimedOut, "context deadline exceeded"},
		"too large": {strings.Repeat("0123456789abcde\n", 1<<16) + "sw1#", time.Hour, drivers.ErrUnreachable, "over the limit of 1 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := must[*Session](t)(script{"show": {c.reply}}.dial(t, "cisco_iosxe", "sw1#", 4096))
				ctx, cancel := context.WithTimeout(t.Context(), c.limit)
				defer cancel()
				if _, err := s.Run(ctx, "show"); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.text) {
					t.Errorf("got %v, want %s: %s", err, c.kind, c.text)
				}
				if got, err := s.Run(t.Context(), "next"); s.Alive() || !errors.Is(err, drivers.ErrUnreachable) {
					t.Errorf("the session went on, with %q, %v", got, err)
				}
			})
		})
	}
}

func TestEnable(t *testing.T) {
	for reply, refused := range map[string]bool{"sw1#": false, "Password: ": true, "% Bad secret En4ble\n\nsw1>": true} {
		synctest.Test(t, func(t *testing.T) {
			s, err := script{"enable": {"Password: "}, "En4ble": {reply}}.dial(t, "cisco_iosxe", "sw1>", 3)
			if refused != errors.Is(err, drivers.ErrLoginRefused) || refused && strings.Contains(err.Error(), "En4ble") {
				t.Errorf("after %q: %v", reply, err)
			}
			if !refused && (err != nil || s.Mode() != "privilege-exec") {
				t.Errorf("in mode %s: %v", s.Mode(), err)
			}
		})
	}
}

func TestSilentConsoleIsWoken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := must[*Session](t)(script{"": {"sw1#"}}.dial(t, "cisco_iosxe", "Press RETURN to get started.\n", 4096))
		if s.Prompt() != "sw1#" {
			t.Errorf("learnt %q", s.Prompt())
		}
	})
}

func TestSendConfig(t *testing.T) {
	const long, cut = "a-very-long-name-for-a-switch#", "a-very-long-name-for(config)#"
	synctest.Test(t, func(t *testing.T) {
		s := must[*Session](t)(script{
			"configure terminal": {cut, "core(config)#"},
			"banner motd ~":      {"Enter TEXT message.\n"},
			"% Unknown command":  {""},
			"~":                  {cut},
			"hostname core":      {"core(config)#"},
			"end":                {"core#", "core#"},
			"bad line":           {"   ^\n% Invalid input detected at '^' marker.\n\ncore(config)#"},
			"never":              {"% Unknown command: this was sent\ncore(config)#"},
		}.dial(t, "cisco_iosxe", long, 5))
		got := must[string](t)(s.SendConfig(t.Context(), []string{"banner motd ^C\r", "% Unknown command", "^C", "", "hostname core"}, false))
		if !strings.HasSuffix(got, cut+"hostname core\ncore(config)#end\ncore#") {
			t.Errorf("transcript: %q", got)
		}
		got, err := s.SendConfig(t.Context(), []string{"bad line", "never"}, false)
		if !errors.Is(err, drivers.ErrRejected) || !strings.Contains(err.Error(), `"bad line": % Invalid input`) || strings.Contains(got, "never") || s.Prompt() != "core#" {
			t.Errorf("got %q, %v, at %s", got, err, s.Prompt())
		}
		for _, lines := range [][]string{{"never", "banner motd #", "open"}, {"never", "a\x1ab"}} {
			if got, err := s.SendConfig(t.Context(), lines, false); err == nil || got != "" {
				t.Errorf("%q gave %q, %v", lines, got, err)
			}
		}
		if _, err := s.Run(t.Context(), "show\nreload"); err == nil {
			t.Error("two commands passed for one")
		}
	})
}

func TestPromptOfTwoLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const exec, config = "[/]\nA:admin@r1# ", "(ex)[/]\nA:admin@r1# "
		s := must[*Session](t)(script{"": {exec}, "show": {"a\n" + exec}, "edit-config exclusive": {config}}.dial(t, "nokia_sros", exec, 4096))
		if got := must[string](t)(s.Run(t.Context(), "show")); got != "a" {
			t.Errorf("got %q", got)
		}
		if must[string](t)(s.Enter(t.Context(), Configuration)); s.Mode() != Configuration {
			t.Errorf("in mode %s", s.Mode())
		}
	})
}

func TestEchoOfALongCommand(t *testing.T) {
	const command = "description a long line that does not fit on the screen"
	for _, shown := range []string{"sw1#" + command, "sw1#$line that does not fit on the screen", "sw1#description a long line that does not fit on the scr \neen"} {
		if !endsWithEcho([]byte(shown+"\n"), echoOf(command)) {
			t.Errorf("%q was not taken for the echo", shown)
		}
	}
}

func TestTelnetNegotiation(t *testing.T) {
	var d telnetDecoder
	var text, replies string
	for _, b := range []byte("a\xff\xfb\x01\xff\xfb\x01\xff\xfd\x18\xff\xfa\x18\x01\xff\xf0b\xff\xff\xff\xf1c") {
		plain, reply := d.decode([]byte{b})
		text, replies = text+string(plain), replies+string(reply)
	}
	if text != "ab\xffc" || replies != "\xff\xfd\x01\xff\xfc\x18" {
		t.Errorf("text %q, replies %q", text, replies)
	}
}

// FuzzScreen checks that it makes no difference how bytes are split between reads.
func FuzzScreen(f *testing.F) {
	f.Add("a\r\n --More-- \b\b  \b\x1b[1mb\rc\xc3\xa9\b", uint8(3))
	f.Fuzz(func(t *testing.T, input string, size uint8) {
		var whole, split screen
		whole.write([]byte(input))
		r := bufio.NewReader(strings.NewReader(input))
		buf := make([]byte, int(size)+1)
		for n, _ := r.Read(buf); n > 0; n, _ = r.Read(buf) {
			split.write(buf[:n])
		}
		if string(whole.text) != string(split.text) || whole.tail(3) > whole.line {
			t.Errorf("%q at once, %q in pieces", whole.text, split.text)
		}
		new(telnetDecoder).decode([]byte(input))
	})
}
