package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/builtin"
	"saltgate/internal/jinja/py"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/call"
	"saltgate/proxy/render/filters"
)

// Library returns the filters, tests and globals that every template has.
var Library = sync.OnceValue(func() *jinja.Library {
	plain := builtin.Library()
	return jinja.Join(plain, filters.All(), jinja.Library{
		Tests: map[string]jinja.Filter{"list": {Sig: py.Sig("value"), Run: func(_ *jinja.Runtime, a py.Args) (value.Value, error) {
			return value.TypeName(a.Pos[0]) == "list", nil
		}}},
		Globals: map[string]value.Value{
			"odict": plain.Globals["dict"],
			"raise": &py.Func{Name: "raise", Sig: py.Sig("msg"), Run: func(a py.Args) (value.Value, error) {
				return nil, errors.New(a.Str(0))
			}},
		},
	})
})

// compiled serves the whole pool. It depends on nothing but each source, so no minion can reach another through it.
var compiled = sync.OnceValue(func() *jinja.Cache { return jinja.NewCache(Library()) })

// renderer is one template being rendered.
type renderer struct {
	Template
	job *call.Job
	// inPipeline is set under Data, and rendered once Jinja has run in it.
	inPipeline, rendered bool
	// paths holds the variables that say where the template is.
	paths *value.Dict
	// importDir is where relative imports start. As in Salt, it follows the last file imported by its full path.
	importDir string
}

func (r *renderer) render(ctx context.Context, source string) (string, error) {
	options, body, err := jinjaOptions(source, r.SLS != "", r.job.Opt)
	if err != nil {
		return "", fmt.Errorf("%w%s", err, r.in())
	}
	r.paths = r.pathVariables()
	dir, _ := r.variable(nil, "tpldir")
	r.importDir, _ = dir.(string)
	text, err := jinja.Render(ctx, jinja.Env{
		Cache:   compiled(),
		Options: options,
		Lenient: value.Truthy(r.job.Opt("allow_undefined")),
		Lookup:  r.variable,
		Load:    r.load,
		Print:   printable,
	}, jinja.File{Name: r.name(), Source: body})
	if failure, ok := errors.AsType[*jinja.Error](err); ok {
		if failure.File == r.name() && len(body) < len(source) {
			failure.Line++ // for the header
		}
		return "", fmt.Errorf("%s%w", heading(failure.Err), err)
	}
	if strings.HasSuffix(source, "\n") {
		text += "\n"
	}
	return text, err
}

// heading returns the words with which Salt starts the message for a template's failure.
func heading(cause error) string {
	if _, ok := cause.(*syntax.Error); ok { //nolint:errorlint // A function's failure may wrap another template's.
		return "Jinja syntax error: "
	}
	if _, ok := errors.AsType[functionError](cause); ok {
		return "Problem running salt function in Jinja template: "
	}
	if strings.HasPrefix(cause.Error(), py.UndefinedPrefix) {
		return ""
	}
	return "Jinja error: "
}

func (r *renderer) load(rt *jinja.Runtime, name string) (jinja.File, error) {
	file := Template{Path: path.Clean(name)}
	if first, _, _ := strings.Cut(name, "/"); first == "." || first == ".." {
		file.Path = path.Join(r.importDir, name)
	} else if name != "" {
		r.importDir = path.Dir(name)
	}
	if !fs.ValidPath(file.Path) {
		return jinja.File{}, fs.ErrNotExist
	}
	dir := cmp.Or(r.importDir, ".")
	rt.SetGlobals(map[string]value.Value{"tplfile": name, "tpldir": dir, "tpldot": dotted(dir)})
	served, err := r.job.Files().Get(rt.Context(), r.Env, file.Path)
	if err != nil {
		return jinja.File{}, err
	}
	file.Source = served.Data
	source, err := file.text()
	return jinja.File{Name: file.name(), Source: source}, err
}

// printable is the text of {{ v }}. Salt writes a dict's values that hold line
// ends or tabs in YAML's double quotes, so that they survive being loaded again.
func printable(v value.Value) string {
	text := value.Str(v)
	if _, isText := py.AsText(v); isText || !strings.Contains(text, `\`) {
		return text
	}
	return value.Str(py.Rebuild(v, func(d *value.Dict) *value.Dict {
		for key, item := range d.All() {
			if s, ok := item.(string); ok && strings.ContainsAny(s, "\n\r\t") {
				d.Set(key, doubleQuoted(s))
			}
		}
		return d
	}))
}

type doubleQuoted string

func (doubleQuoted) TypeName() string { return "str" }

func (s doubleQuoted) Repr() string { return yaml.UnicodeQuoted(string(s)) }
