// Package cases loads and runs the conformance cases in testdata/cases, whose
// README gives the format and the rules of comparison.
package cases

import (
	"os"
	"path/filepath"
	"strings"

	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

// File is one file of cases.
type File struct {
	Nodegroups *value.Dict
	// Proxies are the minions. Jobs go to the first.
	Proxies []Proxy
	Cases   []Case
}

// Proxy is a minion that the cases need.
type Proxy struct {
	ID             string
	Grains, Pillar *value.Dict
}

// Case is steps to take in order, and what they need.
type Case struct {
	Name string
	// Files are served in base, or in ENV if the path is ENV:PATH.
	Files map[string]string
	// Config and Master are extra options, or nil.
	Config, Master *value.Dict
	// Dirty says that the case changes its proxy.
	Dirty bool
	steps []*value.Dict
}

// failer is a test, or what stands in for one.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Load reads testdata/cases/NAME.json.
func Load(t failer, name string) *File {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(moduleRoot(t), "testdata", "cases", name+".json"))
	if err != nil {
		t.Fatalf("%v", err)
	}
	parsed, err := pyjson.Loads(string(text))
	if err != nil {
		t.Fatalf("%s.json: %v", name, err)
	}
	doc := parsed.(*value.Dict)
	file := &File{Nodegroups: doc.Sub("nodegroups").Clone()}
	for id, proxy := range doc.Sub("proxies").All() {
		proxy := proxy.(*value.Dict)
		file.Proxies = append(file.Proxies, Proxy{value.Str(id), proxy.Sub("grains").Clone(), dummyPillar(proxy.Sub("pillar"))})
	}
	for _, c := range listOf[*value.Dict](doc.At("cases")) {
		files := map[string]string{}
		for path, text := range c.Sub("files").All() {
			files[value.Str(path)] = value.Str(text)
		}
		file.Cases = append(file.Cases, Case{
			Name: value.Str(c.At("name")), Files: files, Config: c.Sub("config"), Master: c.Sub("master"),
			Dirty: value.Truthy(c.At("dirty")), steps: listOf[*value.Dict](c.At("steps")),
		})
	}
	if len(file.Cases) == 0 {
		t.Fatalf("%s.json has no cases", name)
	}
	return file
}

func moduleRoot(t failer) string {
	t.Helper()
	for dir := "."; strings.Count(dir, "..") < 8; dir = filepath.Join(dir, "..") {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("the test does not run inside the module")
	return ""
}

func dummyPillar(pillar *value.Dict) *value.Dict {
	whole := value.DictOf("proxy", value.DictOf("proxytype", "dummy"))
	whole.Update(pillar)
	return whole
}

func listOf[T any](list value.Value) (typed []T) {
	items, _ := value.Items(list)
	for _, item := range items {
		typed = append(typed, item.(T))
	}
	return typed
}
