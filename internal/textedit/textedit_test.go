package textedit

import (
	"strings"
	"testing"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

const config = "hostname a\nntp server 1.1.1.1\nntp server 2.2.2.2\n! start\nold\n! end\n"

type editor interface {
	Apply(text string) (string, error)
}

type patch struct {
	diff    string
	reverse bool
}

func (p patch) Apply(text string) (string, error) { return Patch(text, p.diff, p.reverse) }

func TestEdits(t *testing.T) {
	const rename = "--- a\n+++ b\n@@ -1,2 +1,2 @@\n-hostname a\n+hostname b\n ntp server 1.1.1.1\n"
	renamed := strings.Replace(config, "hostname a", "hostname b", 1)
	for name, c := range map[string]struct {
		edit       editor
		text, want string
	}{
		"groups and count":    {Replacement{Pattern: `^ntp server (\S+)`, Repl: `ntp peer \1`, Flags: pyre.Multiline, Count: 1}, config, strings.Replace(config, "server", "peer", 1)},
		"literal backslash":   {Replacement{Pattern: "a", Repl: `\1`, Literal: true}, "a\n", "\\1\n"},
		"append":              {Replacement{Pattern: "x", Repl: "y", Missing: Append}, "a", "a\ny\n"},
		"append only once":    {Replacement{Pattern: "x", Repl: "y", Missing: Append, Flags: pyre.Multiline}, "a\r\ny\r\n", "a\r\ny\r\n"},
		"prepend other text":  {Replacement{Pattern: "x", Repl: "y", NotFound: "z", Missing: Prepend}, "a\r\n", "z\r\na\r\n"},
		"block":               {Block{Start: "! start", End: "! end", Content: "new", Newline: true}, config, strings.Replace(config, "old", "new", 1)},
		"block keeps CRLF":    {Block{Start: "<", End: ">", Content: "1\n2\n"}, "<\r\nx\r\n>\r\n", "<\r\n1\r\n2\r\n>\r\n"},
		"block appended":      {Block{Start: "<", End: ">", Content: "1\n", Missing: Append}, "a\n", "a\n<\n1\n>\n"},
		"patch":               {patch{diff: rename}, config, renamed},
		"patch has moved":     {patch{diff: rename}, "!\n!\n" + config, "!\n!\n" + renamed},
		"patch from Windows":  {patch{diff: "\uFEFF" + strings.ReplaceAll(rename, "\n", "\r\n")}, config, renamed},
		"patch in reverse":    {patch{rename, true}, renamed, config},
		"patch made by Diff":  {patch{diff: Diff(config, renamed+"end\n")}, config, renamed + "end\n"},
		"patch with no lines": {patch{diff: "@@ -1,0 +2 @@\n+x\n"}, "a\nb\n", "a\nx\nb\n"},
	} {
		if got, err := c.edit.Apply(c.text); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestBadEditsAreErrors(t *testing.T) {
	for want, edit := range map[string]editor{
		"pattern":        Replacement{Pattern: "("},
		"Unterminated":   Block{Start: "! start", End: "nowhere"},
		"were not found": Block{Start: "<", End: ">"},
		"no hunk":        patch{diff: "hostname b\n"},
		"hunk 2":         patch{diff: "@@ -1 +1 @@\n-hostname a\n+hostname b\n@@ -5 +5 @@\n-other\n+new\n"},
		"one file":       patch{diff: "@@ -1 +1 @@\n-hostname a\n+hostname b\n--- other\n+++ other\n@@ -5 +5 @@\n-old\n+new\n"},
	} {
		if got, err := edit.Apply(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, %v; want an error with %q", got, err, want)
		}
	}
}

func TestDiffIsPythons(t *testing.T) {
	if got, want := Diff("a\nb\n", "a\nc\n"), "--- \n+++ \n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Diff(config, config); got != "" {
		t.Errorf("equal texts differ by %q", got)
	}
}

func TestParseFlags(t *testing.T) {
	if got, err := ParseFlags(value.NewList("IGNORECASE", "m")); err != nil || got != pyre.IgnoreCase|pyre.Multiline {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := ParseFlags("SIDEWAYS"); err == nil {
		t.Error("an unknown flag was accepted")
	}
}
