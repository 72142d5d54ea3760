package file_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
)

const edits = `{% set name = pillar.file %}
a: {file.replace: [name: {{ name }}, pattern: '^port \d+$', repl: port 81]}
b: {file.comment: [name: {{ name }}, regex: 'debug on$']}
c: {file.uncomment: [name: {{ name }}, regex: ^café]}
d: {file.append: [name: {{ name }}, text: [port  81, last]]}`

func TestEditsKeepAFilesLineEndsAndMark(t *testing.T) {
	const before, after = "port 80\ndebug on\n#debug on\n#café", "port 81\n#debug on\n#debug on\ncafé\nlast\n"
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	dir := t.TempDir()
	file := filepath.Join(dir, "conf")
	m := miniontest.New(t, miniontest.Options{
		Config: value.DictOf("saltgate", value.DictOf("local_paths", value.NewList(dir))),
		Pillar: value.DictOf("file", file), Files: map[string]string{"edits.sls": edits},
	})
	for old, want := range map[string]string{before: after, windows(before): windows(after), "port 80\ncaf\xe9": "port 80\ncaf\xe9"} {
		if err := os.WriteFile(file, []byte(old), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, step := range [][2]string{{"test=True", old}, {"test=False", want}, {"test=False", want}} {
			result := m.Salt("state.apply", "edits", step[0])
			refused := strings.Contains(value.Str(result.Value), "not UTF-8")
			if got, _ := os.ReadFile(file); string(got) != step[1] || refused != (old == want) {
				t.Errorf("%q with %s became %q: %v", old, step[0], got, result.Value)
			}
		}
	}
	if backup, err := os.Stat(file + ".bak"); err != nil || backup.Mode() != 0o600 {
		t.Errorf("the backup is %v, %v", backup, err)
	}
}

func TestAHiddenDiffShowsNoContent(t *testing.T) {
	dir := t.TempDir()
	m := miniontest.New(t, miniontest.Options{Config: value.DictOf("saltgate", value.DictOf("local_paths", value.NewList(dir)))})
	m.Salt("state.single", "file.managed", dir+"/key", "contents=old")
	for _, option := range []string{"show_changes", "show_diff"} {
		got := value.Str(m.Salt("state.single", "file.managed", dir+"/key", "contents=s3cret"+option, option+"=False").Value)
		if strings.Contains(got, "s3cret") || !strings.Contains(got, "<show_changes=False>") {
			t.Errorf("%s: %s", option, got)
		}
	}
}
