package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEachFaultNamesTestsThatExist(t *testing.T) {
	page, err := os.ReadFile("faults.md")
	if err != nil {
		t.Fatal(err)
	}
	named := regexp.MustCompile("`([\\w/]+)\\.(Test\\w+)`")
	for line := range strings.Lines(string(page)) {
		tests := named.FindAllStringSubmatch(line, -1)
		if strings.HasPrefix(line, "| ") && !strings.HasPrefix(line, "| Fault |") && len(tests) == 0 {
			t.Errorf("no test is named in %s", line)
		}
		for _, test := range tests {
			files, _ := filepath.Glob(filepath.Join("..", test[1], "*_test.go")) // The pattern is well formed.
			if !slices.ContainsFunc(files, func(path string) bool {
				source, err := os.ReadFile(path)
				return err == nil && strings.Contains(string(source), "\nfunc "+test[2]+"(")
			}) {
				t.Errorf("%s has no %s", test[1], test[2])
			}
		}
	}
}
