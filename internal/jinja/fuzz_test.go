package jinja_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"saltgate/internal/jinja"
	"saltgate/internal/value"
)

// FuzzRender checks that any source gives a text or an error with a line, and never a panic.
func FuzzRender(f *testing.F) {
	for _, c := range recordedCases(f) {
		f.Add(c.At("template").(string), uint8(0))
	}
	g := newGenerator(f, 1)
	for i := range 200 {
		f.Add(g.question().Template, uint8(i))
	}
	given := parseJSON(f, variables).(*value.Dict)
	f.Fuzz(func(t *testing.T, source string, flags uint8) {
		env := newEnv(given.Copy(), value.DictOf("part", "{% macro show() %}{{ n }}{% endmacro %}", "base", "{% block top %}{% endblock %}", "main", source))
		env.Lenient, env.Options.TrimBlocks, env.Options.LstripBlocks = flags&1 != 0, flags&2 != 0, flags&4 != 0
		if flags&8 != 0 {
			env.Options.LineStatement, env.Options.LineComment = "%", "##"
		}
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := render(ctx, env, source); err != nil {
			if failure, ok := errors.AsType[*jinja.Error](err); !ok || failure.Line < 1 {
				t.Errorf("the error %v has no line", err)
			}
		}
	})
}
