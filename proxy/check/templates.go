package check

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/render"
	"saltgate/proxy/render/filters"
)

// tree is a state tree that is being checked.
type tree struct {
	*Checker
	folder string
	// templates are the files that are known to be Jinja, and seen the same as a set.
	templates []string
	seen      map[string]bool
}

// States checks a state tree: its SLS files, the templates that they use, and its custom Python.
func (c *Checker) States(folder string) error {
	names, err := walk(folder)
	t := &tree{Checker: c, folder: folder, seen: map[string]bool{}}
	for _, name := range names {
		t.seen[name] = false
	}
	for _, name := range names {
		switch ext := filepath.Ext(name); {
		case ext == ".sls":
			t.sls(name)
		case ext == ".py":
			t.python(name)
		case slices.Contains([]string{".j2", ".jinja", ".jinja2"}, ext):
			t.use(name)
		}
	}
	for i := 0; i < len(t.templates); i++ {
		if f, ok := t.read(filepath.Join(folder, t.templates[i])); ok {
			t.jinja(f, render.Template{Source: f.text, Path: t.templates[i]}, render.JinjaUses)
		}
	}
	return err
}

// useFrom is use for a file that another one names, which is for the same minions.
func (t *tree) useFrom(f file, name string) {
	if t.use(name); t.forDevices[f.path] {
		t.forDevices[filepath.Join(t.folder, name)] = true
	}
}

// use notes that a file is rendered as Jinja, if the tree has it.
func (t *tree) use(name string) {
	if done, exists := t.seen[name]; exists && !done && path.Ext(name) != ".sls" {
		t.seen[name], t.templates = true, append(t.templates, name)
	}
}

func (t *tree) python(name string) {
	folder, _, _ := strings.Cut(name, "/")
	onMinion := []string{"_modules", "_states", "_grains", "_proxy", "_beacons", "_renderers", "_returners", "_engines", "_executors", "_matchers", "_serializers"}
	if !slices.Contains(onMinion, folder) || slices.Contains(t.cfg.Saltgate.IgnoreCustom, name) {
		return
	}
	advice := "replace it with states and templates"
	if folder == "_grains" {
		advice = "set its grains under grains in the configuration"
	}
	file{Checker: t.Checker, path: filepath.Join(t.folder, name)}.report(1,
		"custom Python cannot run; %s, or if no proxy needs it, list %s under saltgate:ignore_custom", advice, name)
}

// jinja checks what a template uses, and reports whether it could be read.
func (t *tree) jinja(f file, template render.Template, list func(render.Template, render.Options) ([]render.Use, error)) bool {
	uses, err := list(template, func(name string) value.Value {
		if v, ok := t.rendering.Field(name); ok {
			return v
		}
		return t.cfg.Opt(name)
	})
	if err != nil {
		f.reportError(err)
	}
	for _, use := range uses {
		switch reason := filters.Refused()[use.Name]; {
		case use.Name == "":
		case use.Kind == render.UseImport && strings.HasPrefix(use.Name, "."):
			t.use(path.Join(path.Dir(template.Path), use.Name))
		case use.Kind == render.UseImport:
			t.use(use.Name)
		case use.Kind == render.UseFunction:
			f.function(use.Line, use.Name)
		case use.Kind == render.UseFilter && reason != "":
			f.report(use.Line, "the filter %s is not supported: %s", use.Name, reason)
		default:
			if _, err := render.Library().Find(use.Name, use.Kind == render.UseTest); err != nil {
				f.report(use.Line, "the %s %s is not available", use.Kind, use.Name)
			}
		}
	}
	return err == nil
}

// function checks a call to an execution function. An empty name is not known here.
func (f file) function(line int, name string) {
	switch fn := f.pool.Funcs.Find(name); {
	case name == "":
	case fn == nil:
		f.report(line, "the function %s is not available. %s", name, call.Instead(name))
	case call.Module(name) == "cmd":
		f.command(line, name)
	default:
		f.uses(fn)
	}
}

func (f file) command(line int, what string) {
	if !f.cfg.Saltgate.LocalCommands {
		f.onGateway(line, "%s would run a command on the gateway, which is off for a network device; set saltgate:local_commands to allow it", what)
	}
}
