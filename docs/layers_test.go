package docs_test

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"
)

// layers maps each folder of the architecture's table to its row.
type layers map[string]int

// of returns a package's row: its own, its parent's children's, or else its parent's.
func (l layers) of(pkg string) (row int, found bool) {
	for ; pkg != "."; pkg = path.Dir(pkg) {
		for _, name := range []string{pkg, path.Dir(pkg) + "/*"} {
			if row, found = l[name]; found {
				return row, true
			}
		}
	}
	return 0, false
}

func TestImportsPointDownTheTable(t *testing.T) {
	page, err := os.ReadFile("architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	table := layers{}
	for row, cell := range regexp.MustCompile("(?m)^\\| (`[^|]*)\\|").FindAllStringSubmatch(string(page), -1) {
		for folder := range strings.SplitSeq(cell[1], ",") {
			table[strings.Trim(folder, " `")] = row
		}
	}
	listing, err := exec.Command("go", "list", "-tags", "full", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "saltgate/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		pkg := strings.TrimPrefix(names[0], "saltgate/")
		row, found := table.of(pkg)
		if !found {
			t.Errorf("%s is in no row", pkg)
		}
		for _, name := range names[1:] {
			imported, ours := strings.CutPrefix(name, "saltgate/")
			if its, _ := table.of(imported); ours && its < row {
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			}
			if strings.Contains(name, "github.com/prometheus/") && row > table["metrics"] {
				t.Errorf("%s imports Prometheus", pkg)
			}
		}
	}
}
