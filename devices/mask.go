package devices

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"saltgate/drivers"
	"saltgate/internal/secret"
)

// secretStart matches up to where a secret may begin in a line of
// configuration, as text, XML or JSON. Its group is the word before the keyword.
var secretStart = sync.OnceValue(func() *regexp.Regexp {
	const keyword = `(?:[\w-]*-)?(?:password|passwd|passphrase|secret|community|key|key-string|key-value|psk|token|authentication|auth|priv|md5)`
	return regexp.MustCompile(`(?i)snmp-server +host +\S+ +|"input": *|<(?:\w+:)?` + keyword + `[\w-]*>|(?:\b(\w+) +)?\b` + keyword + `(?:[ \t]+|=|": *)`)
})

// keyLineLength is the least that is taken for a line from the body of a PEM key.
const keyLineLength = 60

// keyMaterial matches such a line.
var keyMaterial = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(fmt.Sprintf(`[A-Za-z0-9+/]{%d,}=*`, keyLineLength))
})

// MaskConfig hides the passwords, communities and keys in configuration or a
// diff of it. Platforms put different words between a keyword and its secret,
// so the whole rest of the line goes.
func MaskConfig(text string) string {
	var masked strings.Builder
	masked.Grow(len(text))
	for line := range strings.Lines(text) {
		body := strings.TrimRight(line, "\r\n")
		masked.WriteString(maskLine(body))
		masked.WriteString(line[len(body):])
	}
	return masked.String()
}

// maskLine spares most lines the regular expressions, which would cost more than all else in a commit.
func maskLine(line string) string {
	if hasKeyword(line) {
		for _, at := range secretStart().FindAllStringSubmatchIndex(line, -1) {
			harmless := slices.Contains([]string{"set community ", "match community ", "aaa authentication "}, line[at[0]:at[1]])
			if !harmless && at[1] < len(line) {
				return line[:at[1]] + secret.Mask
			}
		}
	}
	for word := range strings.SplitSeq(line, " ") {
		if len(word) >= keyLineLength {
			return keyMaterial().ReplaceAllString(line, secret.Mask)
		}
	}
	return line
}

// hasKeyword is true of every line that secretStart matches.
func hasKeyword(line string) bool {
	lower := strings.ToLower(line)
	return slices.ContainsFunc(
		[]string{"pass", "secret", "community", "key", "psk", "token", "auth", "priv", "md5", "snmp", "input"},
		func(part string) bool { return strings.Contains(lower, part) })
}

func (d *Device) maskDiff(diff string) string { return d.target.Settings.Scrub(MaskConfig(diff)) }

// maskedError keeps an error's kind and type, and shows other text.
type maskedError struct {
	text  string
	cause error
}

func (e *maskedError) Error() string { return e.text }
func (e *maskedError) Unwrap() error { return e.cause }

func rewrite(err error, edit func(string) string) error {
	if err == nil {
		return nil
	}
	if text := edit(err.Error()); text != err.Error() {
		return &maskedError{text, err}
	}
	return err
}

func (d *Device) scrub(err error) error { return rewrite(err, d.target.Settings.Scrub) }

// wordPointer is how EOS points at a word of the line that it refuses: "(at token 1: 'foo')".
var wordPointer = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(at token \d+:`) })

// MaskRefusal hides any secret in the line of configuration that a refusal quotes.
func MaskRefusal(err error) error {
	if !errors.Is(err, drivers.ErrRejected) {
		return err
	}
	return rewrite(err, func(text string) string {
		// The word pointed at can be a secret only if its line has one.
		if rest := wordPointer().ReplaceAllString(text, "("); MaskConfig(rest) == rest {
			return text
		}
		return MaskConfig(text)
	})
}

// maxTranscriptLine is how much of one line a transcript keeps.
const maxTranscriptLine = 1 << 20

// transcript masks whole lines, since a secret may be split between two writes.
type transcript struct {
	to       io.Writer
	settings drivers.Settings

	mu   sync.Mutex
	line []byte
}

// Write never fails: a full disk must not end a session.
func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for part := range bytes.Lines(p) {
		if len(t.line) <= maxTranscriptLine {
			t.line = append(t.line, part...)
		}
		if part[len(part)-1] == '\n' {
			t.writeLine()
		}
	}
	return len(p), nil
}

func (t *transcript) flush() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.line) > 0 {
		t.writeLine()
	}
}

func (t *transcript) writeLine() {
	text := t.settings.Scrub(strings.TrimRight(string(t.line), "\r\n"))
	if len(t.line) > maxTranscriptLine {
		// Cut well short of the end, where half a secret may be left.
		text = text[:len(text)/2] + " [cut]"
	}
	_, _ = io.WriteString(t.to, maskLine(text)+"\n")
	t.line = nil
}
