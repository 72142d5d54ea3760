package jinja_test

import (
	"context"
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/builtin"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

var library = sync.OnceValue(func() *jinja.Library { return jinja.Join(builtin.Library()) })

// newEnv returns an environment with those variables, in which files can be imported.
func newEnv(variables, files *value.Dict) jinja.Env {
	return jinja.Env{
		Cache:   jinja.NewCache(library()),
		Options: syntax.Defaults(),
		Lookup:  func(_ *jinja.Runtime, name string) (value.Value, bool) { return variables.Field(name) },
		Load: func(_ *jinja.Runtime, name string) (jinja.File, error) {
			source, ok := files.At(name).(string)
			if !ok {
				return jinja.File{}, fs.ErrNotExist
			}
			return jinja.File{Name: name, Source: source}, nil
		},
	}
}

func render(ctx context.Context, env jinja.Env, source string) (string, error) {
	return jinja.Render(ctx, env, jinja.File{Name: "main", Source: source})
}

func parseJSON(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := pyjson.Loads(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func recordedCases(t testing.TB) (cases []*value.Dict) {
	t.Helper()
	text, err := os.ReadFile("../../testdata/cases/jinja.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range parseJSON(t, string(text)).(*value.List).Items {
		cases = append(cases, c.(*value.Dict))
	}
	return cases
}

func TestRecordedCases(t *testing.T) {
	for _, c := range recordedCases(t) {
		t.Run(c.At("name").(string), func(t *testing.T) {
			got, err := render(t.Context(), newEnv(c.Sub("context"), c.Sub("files")), c.At("template").(string))
			if c.At("error") == true {
				if err == nil {
					t.Errorf("got %q, want an error", got)
				}
			} else if err != nil || got != c.At("expected") {
				t.Errorf("got %q, %v; want %q", got, err, c.At("expected"))
			}
		})
	}
}

func TestErrorsNameFileAndLine(t *testing.T) {
	files := value.DictOf(
		"lib", "\n\n{% macro bad() %}\n{{ 1 / 0 }}{% endmacro %}{% macro good() %}\n\n\n{% endmacro %}",
		"broken", "a\n{% if %}",
		"base", "\n{% block b %}{% endblock %}",
	)
	for source, want := range map[string]string{
		"a\r\nb\r\n{{ x }}":                                          "Jinja variable 'x' is undefined; line 3 of main",
		"{{ {'a': 1}.b.c }}":                                         "Jinja variable 'dict object' has no attribute 'b'; line 1 of main",
		"{{ [1][5] }}":                                               "Jinja variable list object has no element 5; line 1 of main",
		"{% if 0 %}\n{% elif x %}{% endif %}":                        "'x' is undefined; line 2 of main",
		"{#\n#}{% raw %}\n{% endraw -%}\n{{ x }}":                    "'x' is undefined; line 4 of main",
		"{% for a, b in ['xy', 'z'] %}\n\n{% endfor %}":              "(expected 2, got 1); line 1 of main",
		"{% import 'lib' as l %}{{ l.bad() }}":                       "division by zero; line 4 of lib",
		"{% import 'lib' as l %}\n{{ l.good() + 1 }}":                "'str' and 'int'; line 2 of main",
		"{% import 'lib' as l %}\n{{ l.good(1) }}":                   "takes not more than 0 argument(s); line 2 of main",
		"\n\n{% include 'broken' %}":                                 "Expected an expression, got 'end of statement block'; line 2 of broken",
		"\n{% include 'absent' %}":                                   "TemplateNotFound: absent; line 2 of main",
		"{% extends 'base' %}{% block b %}\n\n{{ x }}{% endblock %}": "'x' is undefined; line 3 of main",
		"\n{{ 1 | nosuch }}":                                         "No filter named 'nosuch'.; line 2 of main",
		"{% for x in y %}\n{% endif %}":                              "The innermost block that needs to be closed is 'for'.; line 2 of main",
		"{% autoescape true %}{% endautoescape %}":                   "autoescape is not supported: use the escape filter; line 1 of main",
		"{{ 'é'.encode('utf-16') }}":                                 "the encoding 'utf-16' is not supported",
		"{{ (-8) ** 0.5 }}":                                          "complex numbers are not supported",
	} {
		if _, err := render(t.Context(), newEnv(nil, files), source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestRenderingsShareNothingButTheTemplate(t *testing.T) {
	const source = "{% set l = [] %}{% set d = {} %}{% for i in range(50) %}{% do l.append(id) %}{% do d.update({id: i}) %}{% endfor %}{{ l | sum }} {{ d | list }}"
	cache := jinja.NewCache(library())
	var wg sync.WaitGroup
	for id := range 8 {
		wg.Go(func() {
			env := newEnv(value.DictOf("id", id), nil)
			env.Cache = cache
			want := value.Str(50*id) + " [" + value.Str(id) + "]"
			if got, err := render(t.Context(), env, source); got != want {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		})
	}
	wg.Wait()
}

func TestCacheKeepsRecentTemplatesWithinItsBound(t *testing.T) {
	cache := jinja.NewCache(library())
	compile := func(source string, options syntax.Options) *jinja.Template {
		template, err := cache.Compile(source, options)
		if err != nil {
			t.Fatal(err)
		}
		return template
	}
	plain, trimming := syntax.Defaults(), syntax.Defaults()
	trimming.TrimBlocks = true
	used, unused := compile("{{ 1 }}", plain), compile("{{ 2 }}", plain)
	if compile("{{ 1 }}", trimming) == used {
		t.Error("different options gave the same template")
	}
	for i := range 5 {
		compile(strings.Repeat(value.Str(i), 1<<20), plain)
		if compile(strings.Clone("{{ 1 }}"), plain) != used {
			t.Fatal("a template in use was compiled again")
		}
	}
	if compile("{{ 2 }}", plain) == unused {
		t.Error("the cache outgrew its bound")
	}
}
