package render

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

// variable returns one of the template's variables. Grains, pillar and opts are
// only copied for a template that names them.
func (r *renderer) variable(rt *jinja.Runtime, name string) (value.Value, bool) {
	if v, ok := r.Context.Field(name); ok {
		return v, true
	}
	switch name {
	case "grains":
		return r.job.Grains(), true
	case "pillar":
		return r.job.Pillar(), true
	case "opts":
		return r.job.Opts(), true
	case "saltenv":
		return r.Env, true
	case "salt":
		return functions{rt, r.job}, true
	case "ifelse":
		return function{functions{rt, r.job}, "match.ifelse"}, true
	case "show_full_context":
		return &py.Func{Name: name, Run: func(py.Args) (value.Value, error) { return r.allVariables(rt), nil }}, true
	}
	return r.paths.Field(name)
}

// allVariables returns the variables, with any that is not data as its repr.
func (r *renderer) allVariables(rt *jinja.Runtime) value.Value {
	all := value.NewDict(0)
	for _, name := range slices.Concat([]value.Value{"salt", "grains", "opts", "pillar", "saltenv"}, r.paths.Keys(), r.Context.Keys()) {
		v, _ := r.variable(rt, value.Str(name))
		all.Set(name, v)
	}
	assigned := rt.Assigned()
	for _, name := range slices.Sorted(maps.Keys(assigned)) {
		all.Set(name, assigned[name])
	}
	return py.Rebuild(all, func(d *value.Dict) *value.Dict {
		for key, v := range d.All() {
			if object, ok := v.(value.Object); ok && value.TypeName(v) != "Markup" {
				d.Set(key, object.Repr())
			}
		}
		return d
	})
}

func dotted(dir string) string {
	if dir == "." {
		return ""
	}
	return strings.ReplaceAll(dir, "/", ".")
}

// pathVariables returns sls, tpldir and their kin.
func (r *renderer) pathVariables() *value.Dict {
	file := cmp.Or(r.Path, ":string:")
	cached := file
	if r.Path != "" && !r.Local {
		cached = path.Join(r.job.Minion.Config().Path("cachedir"), r.job.Minion.ID(), "files", r.Env, r.Path)
	}
	if r.Local || r.inPipeline && r.SLS == "" {
		file = path.Base(file)
	}
	dir := path.Dir(file)
	variables := value.DictOf("tplpath", cached, "tplfile", file, "tpldir", dir, "tpldot", dotted(dir))
	if !r.inPipeline && r.SLS == "" {
		return variables
	}
	if dir == "." {
		dir = ""
	}
	variables.Update(value.DictOf(
		"sls", r.SLS, "slspath", dir, "slsdotpath", dotted(dir),
		"slscolonpath", strings.ReplaceAll(dir, "/", ":"), "sls_path", strings.ReplaceAll(dir, "/", "_"),
	))
	return variables
}
