package jinja_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func TestLimitsAreNamed(t *testing.T) {
	const (
		calls   = "past the limit of 400 levels"
		nesting = "past the limit of 250 levels"
		values  = "past the limit of 500 levels"
		text    = "past the limit of 64 MiB"
		items   = "past the limit of 2000000 elements"
		digits  = "past the limit of 4300 digits"
	)
	repeated := func(start, step string) string {
		return "{% set ns = namespace(v=" + start + ") %}{% for i in range(1000) %}{% set ns.v = " + step + " %}{% endfor %}"
	}
	files := value.DictOf("include", "{% include 'include' %}", "import", "{% import 'import' as m %}", "extends", "{% extends 'extends' %}")
	for source, want := range map[string]string{
		"{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}":         calls,
		"{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}": calls,
		"{% block b %}{{ self.b() }}{% endblock %}":               calls,
		"{% include 'include' %}":                                 calls,
		"{% include 'import' %}":                                  calls,
		"{% include 'extends' %}":                                 calls,
		repeated("[1]", "ns.v | select") + "{{ ns.v | list }}":    calls,
		"{{ " + strings.Repeat("(", 5000) + " }}":                 "unexpected '}'",
		"{{ " + strings.Repeat("[", 5000):                         nesting,
		"{{ " + strings.Repeat("-", 5000) + "1 }}":                nesting,
		"{{ " + strings.Repeat("not ", 5000) + "1 }}":             nesting,
		"{{ 1" + strings.Repeat(" + 1", 5000) + " }}":             nesting,
		"{{ 1" + strings.Repeat(" if 1", 5000) + " }}":            nesting,
		"{{ x" + strings.Repeat(".a", 5000) + " }}":               nesting,
		"{{ x" + strings.Repeat("|e", 5000) + " }}":               nesting,
		strings.Repeat("{% if 1 %}", 5000):                        nesting,
		repeated("1", "[ns.v]") + "{{ ns.v }}":                    values,
		repeated("1", "namespace(v=ns.v)") + "{{ ns.v }}":         values,
		"{% set d = {} %}{% do d.update(a=d.values()) %}{{ d }}":  values,
		"{% set l = [] %}{% do l.append(l) %}{{ l | pprint }}":    values,
		"{{ range(10 ** 10) | list }}":                            "past the limit of 100000 numbers",
		"{{ 'x' * 10 ** 12 }}":                                    text,
		"{{ 'x'.center(10 ** 12) }}":                              text,
		"{{ '%999999999999s' % 1 }}":                              text,
		"{{ '{:.999999999999f}'.format(1) }}":                     text,
		"{{ ('x' * 10000).replace('x', 'y' * 10000) }}":           text,
		"{{ 'a\nb' | indent(10 ** 12) }}":                         text,
		"{{ [1] * 10 ** 12 }}":                                    items,
		"{{ [1] | batch(10 ** 12, 0) | list }}":                   items,
		"{{ 9 ** (9 ** 9) }}":                                     digits,
		repeated("3", "ns.v * ns.v"):                              digits,
		"{{ " + strings.Repeat("9", 5000) + " }}":                 digits,
	} {
		if _, err := render(t.Context(), newEnv(nil, files), source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %.200v, want %s", source, err, want)
		}
	}
}

func TestNestedRenderingsShareTheLimitOnDepth(t *testing.T) {
	const source = "{% macro f(n) %}{{ f(n - 1) if n else again() }}{% endmacro %}{{ f(150) }}"
	env, started := newEnv(nil, nil), 0
	env.Lookup = func(r *jinja.Runtime, name string) (value.Value, bool) {
		return &py.Func{Run: func(py.Args) (value.Value, error) {
			if started++; started > 10 {
				return "", nil
			}
			return render(r.Context(), env, source)
		}}, name == "again"
	}
	if _, err := render(t.Context(), env, source); err == nil || !strings.Contains(err.Error(), "limit of 400 levels") {
		t.Errorf("got %v", err)
	}
}

func TestRenderingStopsWithItsContext(t *testing.T) {
	killed := errors.New("the job was killed")
	for _, source := range []string{
		"{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
		"{% for a in range(99999) if false %}{% endfor %}",
		"{% macro f(n) %}{% if n %}{{ f(n - 1) }}{{ f(n - 1) }}{% endif %}{% endmacro %}{{ f(99) }}",
		"{{ [] | slice(10 ** 12) | select | first }}",
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(killed)
		if _, err := render(ctx, newEnv(nil, nil), source); !errors.Is(err, killed) {
			t.Errorf("%q: got %v", source, err)
		}
	}
}
