package jinja

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	"saltgate/internal/jinja/py"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

// File is a template's source, and its name for error messages.
type File struct{ Name, Source string }

// Env is the surroundings of one rendering. Its functions may be nil.
type Env struct {
	Cache   *Cache
	Options syntax.Options
	// Lenient lets a template print, test and loop over what is undefined.
	Lenient bool
	// Lookup returns a variable that the template and all its imports can see.
	Lookup func(r *Runtime, name string) (value.Value, bool)
	// Load returns the template that an import, include or extends names, or
	// an error that is fs.ErrNotExist. It is asked once for each that it finds.
	Load func(r *Runtime, name string) (File, error)
	// Print returns the text of {{ v }} where v is not a str or an int. The default is value.Str.
	Print func(v value.Value) string
}

// Runtime is one rendering of a template, with all that it imports.
type Runtime struct {
	budget
	env Env
	out []byte
	// place is the statement that is running.
	place
	root *variables
	// globals hide those of Lookup. The map is replaced, never changed.
	globals map[string]value.Value
	loaded  map[string]*loaded
}

type place struct {
	file string
	line int
}

// Render returns the text of a template. Its error is an *Error, unless the options are wrong.
func Render(ctx context.Context, env Env, file File) (text string, err error) {
	if err := env.Options.Check(); err != nil {
		return "", err
	}
	r := &Runtime{budget: newBudget(ctx), env: env, place: place{file.Name, 1}}
	defer r.recover(&err)
	t := r.compile(file)
	r.root = newVariables(nil, t)
	r.run(t, r.root)
	return string(r.out), nil
}

func (r *Runtime) recover(err *error) {
	switch p := recover().(type) {
	case nil:
	case value.Fault:
		*err = &Error{r.file, r.line, p}
	case py.Failure:
		*err = &Error{r.file, r.line, p.Err}
	default:
		panic(p)
	}
}

func (r *Runtime) compile(file File) *loaded {
	t, err := r.env.Cache.Compile(file.Source, r.env.Options)
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		r.place = place{file.Name, mistake.Line}
	}
	py.Must(nil, err)
	return &loaded{Template: t, name: file.Name}
}

// Library returns the filters, tests and globals in use.
func (r *Runtime) Library() *Library { return r.env.Cache.library }

// Newline returns the option newline_sequence.
func (r *Runtime) Newline() string { return r.env.Options.Newline }

// SetGlobals changes variables for the templates that are imported without context from now on.
func (r *Runtime) SetGlobals(changes map[string]value.Value) {
	globals := make(map[string]value.Value, len(r.globals)+len(changes))
	maps.Copy(globals, r.globals)
	maps.Copy(globals, changes)
	r.globals = globals
}

// Assigned returns the variables that the first template has set at its top level.
func (r *Runtime) Assigned() map[string]value.Value { return maps.Clone(r.root.assigned) }

// Undefined returns an undefined value that explains itself with hint.
func (r *Runtime) Undefined(hint string) value.Value {
	return &py.Undefined{Strict: !r.env.Lenient, Hint: hint}
}

// Missing returns the undefined value of an attribute or an item that owner lacks.
func (r *Runtime) Missing(owner, key value.Value) value.Value {
	return &py.Undefined{Strict: !r.env.Lenient, Name: key, Owner: value.TypeName(owner)}
}

// Subscript is owner[key].
func (r *Runtime) Subscript(owner, key value.Value) value.Value {
	if v, ok := py.Subscript(owner, key); ok {
		return v
	}
	return r.Missing(owner, key)
}

func (r *Runtime) write(text string) {
	if len(text) > cap(r.out)-len(r.out) {
		py.CheckText(len(r.out) + len(text))
		// Doubling copies far less than append's own growth does.
		r.out = slices.Grow(r.out, min(len(r.out), value.MaxText-len(r.out)-len(text))+len(text))
	}
	r.out = append(r.out, text...)
}

func (r *Runtime) print(v value.Value) {
	switch v := v.(type) {
	case string:
		r.write(v)
	case int:
		r.out = strconv.AppendInt(r.out, int64(v), 10)
		py.CheckText(len(r.out))
	default:
		if r.env.Print != nil {
			r.write(r.env.Print(v))
		} else {
			r.write(value.Str(v))
		}
	}
}

// cut takes back what has been output since start.
func (r *Runtime) cut(start int) string {
	text := string(r.out[start:])
	r.out = r.out[:start]
	r.spend(len(text))
	return text
}
