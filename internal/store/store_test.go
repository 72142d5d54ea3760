package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSaveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "grains")
	format := Format{Name: "grains", Version: 1}
	if _, err := format.Load(path); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("a missing file gave %v", err)
	}
	if err := format.Save(path, []byte("a\nb")); err != nil {
		t.Fatal(err)
	}
	if raw, _ := os.ReadFile(path); string(raw) != "saltgate grains 1\na\nb" {
		t.Errorf("the file holds %q", raw)
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode is %v", info.Mode())
	}
	if got, err := format.Load(path); err != nil || string(got) != "a\nb" {
		t.Errorf("got %q, %v", got, err)
	}
	for other, want := range map[Format]string{{Name: "grains", Version: 2}: "format 1", {Name: "schedule", Version: 1}: "not a saltgate schedule file"} {
		if _, err := other.Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", other, err, want)
		}
	}
}
