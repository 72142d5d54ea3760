//go:build full

package textfsm

import (
	"os"
	"path/filepath"
	"testing"

	"saltgate/internal/judge"
)

// TestFullNTCTemplatesLoad compiles the templates of ntc-templates, which NAPALM's installation holds.
func TestFullNTCTemplatesLoad(t *testing.T) {
	venv := filepath.Dir(filepath.Dir(judge.Salt3008.Python(t)))
	files, _ := filepath.Glob(filepath.Join(venv, "lib/python*/site-packages/ntc_templates/templates/*.textfsm"))
	loaded := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err == nil {
			_, err = Compile(string(source))
		}
		if err != nil {
			t.Logf("%s: %v", filepath.Base(file), err)
			continue
		}
		loaded++
	}
	t.Logf("%d of %d templates load", loaded, len(files))
	if len(files) == 0 || loaded < len(files)*97/100 {
		t.Error("too few templates load")
	}
}
