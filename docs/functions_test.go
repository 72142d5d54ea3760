package docs_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"saltgate/proxy/beacons"
	"saltgate/proxy/call"
	"saltgate/proxy/modules"
)

// TestTheReferenceIsCurrent rewrites the page when UPDATE_DOCS is set.
func TestTheReferenceIsCurrent(t *testing.T) {
	want := reference()
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile("functions.md", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile("functions.md"); err != nil || string(got) != want {
		t.Errorf("docs/functions.md is out of date (%v); run `make docs`", err)
	}
}

func reference() string {
	var page strings.Builder
	page.WriteString("# Functions, states and beacons\n\nGenerated from the table of functions by `make docs`. " +
		"`sys.doc` and `sys.state_doc` give each one's whole help, and [support](support.md) says which platforms have it.\n")
	module := ""
	entry := func(name, params, doc string) {
		if call.Module(name) != module {
			module = call.Module(name)
			fmt.Fprintf(&page, "\n### %s\n\n", module)
		}
		first, _, _ := strings.Cut(strings.Join(strings.Fields(doc), " "), ". ")
		fmt.Fprintf(&page, "- `%s(%s)`: %s.\n", name, params, strings.TrimSuffix(first, "."))
	}
	registry := modules.Registry()
	page.WriteString("\n## Execution functions\n")
	for name, fn := range registry.All() {
		if name == fn.Name {
			entry(name, fn.Params.String(), fn.Doc)
		} else {
			entry(name, "...", "The same as `"+fn.Name+"`")
		}
	}
	page.WriteString("\n## States\n")
	module = ""
	for _, state := range registry.States() {
		entry(state.Name, state.Params.String(), state.Doc)
	}
	page.WriteString("\n## Beacons\n\n")
	for _, kind := range beacons.All() {
		fmt.Fprintf(&page, "- `%s`: %s\n", kind.Name, kind.Doc)
	}
	return page.String()
}
