// Package renderer is slsutil.renderer, which shows what Salt's renderers make of a text.
package renderer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/render"
)

// Funcs returns the function.
func Funcs() []call.Func {
	return []call.Func{{
		Name: "slsutil.renderer",
		Doc: "Render a file or a string, and return the data or the text that it gives. " +
			"A shebang in it overrides default_renderer. The keys of context, and any other keywords, are its variables.",
		Params: call.Params{
			call.Text("path").Or(nil), call.Text("string").Or(nil), call.Text("default_renderer").Or("jinja|yaml"),
			call.Text("saltenv").Or("base"), call.Text("sls").Or(""), call.Dict("context").Or(nil), call.Keywords,
		},
		Run: run,
	}}
}

func run(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	path := a.Text("path")
	t := render.Template{Source: a.Text("string"), Env: a.Text("saltenv")}
	switch {
	case path == "" && t.Source == "":
		return nil, call.Invalid("Must pass path or string.")
	case path != "" && t.Source != "":
		return nil, call.Invalid("Must not pass both path and string.")
	case path != "":
		var err error
		if t, err = render.Fetch(ctx, j, path, t.Env); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("Template %s not found in saltenv '%s'", path, t.Env)
		} else if err != nil {
			return nil, err
		}
	}
	t.SLS, t.Renderer, t.Context = a.Text("sls"), a.Text("default_renderer"), a.Keywords
	t.Context.Update(a.Dict("context"))
	return render.Data(ctx, j, t)
}
