package modules_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/drivers/all"
	"saltgate/proxy/modules"
)

const supportPage = "../../docs/support.md"

// TestSupportPageIsCurrent rewrites the page when UPDATE_DOCS is set.
func TestSupportPageIsCurrent(t *testing.T) {
	want := supportMatrix()
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(supportPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(supportPage); err != nil || string(got) != want {
		t.Errorf("docs/support.md is out of date (%v); run UPDATE_DOCS=1 go test ./proxy/modules", err)
	}
}

func supportMatrix() string {
	platforms := slices.DeleteFunc(all.Platforms(), func(p *drivers.Platform) bool { return p.Name == "dummy" })
	var page strings.Builder
	row := func(name string, cell func(*drivers.Platform) string) {
		page.WriteString("| " + name + " |")
		for _, p := range platforms {
			page.WriteString(" " + cell(p) + " |")
		}
		page.WriteString("\n")
	}
	section := func(title, text, column string) {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n", title, text)
		row(column, func(p *drivers.Platform) string { return p.Name })
		row("---", func(*drivers.Platform) string { return ":-:" })
	}
	supported := func(name string, supports func(*drivers.Platform) bool) {
		row(name, func(p *drivers.Platform) string { return map[bool]string{true: "yes", false: "-"}[supports(p)] })
	}

	page.WriteString("# What each platform supports\n\n" +
		"Generated from the table of functions by `UPDATE_DOCS=1 go test ./proxy/modules`. A call that a platform lacks fails and says so.\n" +
		"No vendor's hardware has been tried: each page under [platforms](platforms/) says what was tested against recordings, and what only against the simulator.\n")
	section("Functions", "Functions that need no device work everywhere. The state `netconfig.managed` needs `net.load_template`; "+
		"`netntp`, `netsnmp`, `netusers` and `probes` need their module's getter and setters.", "Function")
	for name, fn := range modules.Registry().All() {
		if fn.Supports != nil && name == fn.Name {
			supported("`"+name+"`", fn.Supports)
		}
	}
	section("Getters", "These are the names for `napalm.call` and for validation files.", "Getter")
	for _, getter := range drivers.Getters() {
		supported("`"+getter.Name+"`", getter.SupportedBy)
	}
	return page.String()
}
