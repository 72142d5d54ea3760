package render_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/render"
)

func TestErrorsSayWhatAndWhere(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Files: map[string]string{
		"py.sls":           "#!py\ndef run(): pass\n",
		"gpg.sls":          "#!jinja|yaml|gpg\n{{ raise('ran') }}",
		"backwards.sls":    "#!yaml|jinja\na: 1",
		"import.sls":       "\n{% import 'lib.j2' as l %}",
		"lib.j2":           "\n\n{{ nosuch }}",
		"header.sls":       "#jinja2: {}\n\n{{ nosuch }}",
		"options.sls":      `#jinja2: {"block_start_string": "{{"}`,
		"yaml.sls":         "a: 1\nb: c: d\n",
		"json.sls":         "#!json\n{\n]",
		"latin1.sls":       "a: 1\nb: Gr\xfc\xdfe\n",
		"self.sls":         "{{ salt['slsutil.renderer']('salt://self.sls') }}",
		"missing.sls":      "{{ salt['test.nosuch']() }}",
		"custom.sls":       "{{ 'site.vlans' in salt }}",
		"dotted.sls":       "{{ salt.site.vlans() }}",
		"_modules/site.py": "",
	}})
	for path, want := range map[string]string{
		"salt://py.sls":             "The renderer 'py' is not available in salt://py.sls",
		"salt://gpg.sls":            "The renderer 'gpg' is not available",
		"salt://backwards.sls":      "the renderer 'jinja' needs text, but the one before it made a dict",
		"salt://import.sls":         "Jinja variable 'nosuch' is undefined; line 3 of salt://lib.j2",
		"salt://header.sls":         "; line 3 of salt://header.sls",
		"salt://options.sls":        "start strings must be different in salt://options.sls",
		"salt://yaml.sls":           "; line 2 in salt://yaml.sls",
		"salt://json.sls":           "line 3",
		"salt://latin1.sls":         "not valid UTF-8, so save it in that encoding; line 2 in salt://latin1.sls",
		"salt://self.sls":           "past the limit of 50 levels",
		"salt://missing.sls":        "has no attribute 'test.nosuch': the function is not available; line 1 of salt://missing.sls",
		"salt://custom.sls":         "It is in salt://_modules/site.py, and saltgate cannot run custom Python",
		"salt://dotted.sls":         "It is in salt://_modules/site.py",
		"salt://py.sls?saltenv=dev": "not found in saltenv 'dev'",
		"ftp://192.0.2.1/a.sls":     "ftp:// sources are not supported",
		t.TempDir() + "/a.sls":      "is outside this minion's folder",
	} {
		if got := m.Salt("slsutil.renderer", path); got.Retcode == 0 || !strings.Contains(value.Str(got.Value), want) {
			t.Errorf("%s: got %.300s, want %s", path, value.Str(got.Value), want)
		}
	}
}

func TestErrorsShowNoSecret(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Pillar: value.DictOf("key", "hunter2")})
	for _, source := range []string{
		"password: hunter2\n{{ nosuch }}",
		"password: hunter2 {% if %}",
		"{{ 'a' 'b' x 'hunter2' }}",
		"password: {{ pillar.key }}: [",
		"{{ pillar.key + 1 }}",
		"{{ '%d' % pillar.key }}",
		"{{ [].index(pillar.key) }}",
		"{{ pillar.key | filesizeformat }}",
		"{% load_json as d %}{{ pillar.key }}{% endload %}",
	} {
		got := m.Call("slsutil.renderer", nil, value.DictOf("string", source))
		if got.Retcode == 0 || strings.Contains(value.Str(got.Value), "hunter2") {
			t.Errorf("%q: got %v", source, got)
		}
	}
}

func TestByteOrderMarksAreDropped(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Files: map[string]string{
		"a.sls": "\ufeff#!jinja\r\n{% include 'b.j2' %}", "b.j2": "\ufeffGrüße",
	}})
	if got := m.Salt("slsutil.renderer", "salt://a.sls").Value; got != "#!jinja\r\nGrüße" {
		t.Errorf("got %q", got)
	}
}

func TestTextIsJinjaAloneWithTheOptionsApplied(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Config: miniontest.YAML(t, "jinja_env: {trim_blocks: true, lstrip_blocks: true}")})
	const source = "#!yaml\r\n  {% if true %}\r\nbanner a\\nb {{ n }}\r\n  {% endif %}\r\nend\r\n"
	got := m.Call("file.apply_template_on_contents", []value.Value{source, "jinja", value.DictOf("n", 1), nil, "base"}, nil)
	if want := "#!yaml\nbanner a\\nb 1\nend\n"; got.Value != want {
		t.Errorf("got %q, want %q", got.Value, want)
	}
}

func TestEachRenderingSeesOnlyItsOwnMinion(t *testing.T) {
	files := map[string]string{
		"a.j2":   "{% from 'map.j2' import seen %}{{ seen }} {{ grains.id }} {{ opts.id }}",
		"map.j2": "{% do pillar.seen.append(grains.id) %}{% set seen = pillar.seen %}",
	}
	var wg sync.WaitGroup
	for _, id := range []string{"sw1", "sw2", "sw3"} {
		m := miniontest.New(t, miniontest.Options{ID: id, Files: files, Pillar: value.DictOf("seen", value.NewList())})
		for range 4 {
			wg.Go(func() {
				want := fmt.Sprintf("['%s'] %[1]s %[1]s", id)
				if got := m.Salt("slsutil.renderer", "salt://a.j2", "default_renderer=jinja").Value; got != want {
					t.Errorf("got %v, want %s", got, want)
				}
			})
		}
	}
	wg.Wait()
}

func TestStateRunsTakeTheMastersJinjaOptions(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{
		Config:     miniontest.YAML(t, "jinja_sls_env: {variable_start_string: '<<'}"),
		MasterOpts: miniontest.YAML(t, "{jinja_sls_env: {line_statement_prefix: '%'}, jinja_env: {line_statement_prefix: '@'}}"),
		Files:      map[string]string{"top.sls": "@ set name = 'site'\nbase: {'*': [{{ name }}]}", "site.sls": "% set n = 7\nid{{ n }}: test.nop"},
	})
	if got, _ := m.Salt("state.show_highstate").Value.(*value.Dict); !got.Has("id7") {
		t.Errorf("got %v", m.Salt("state.show_highstate").Value)
	}
	if got := m.Salt("slsutil.renderer", "string=@ x", "default_renderer=jinja").Value; got != "@ x" {
		t.Errorf("outside a state run, got %v", got)
	}
}

func TestUses(t *testing.T) {
	opts := value.DictOf("renderer", "jinja|yaml")
	got, err := render.Uses(render.Template{Source: `#jinja2: {}
{% import_yaml 'a.yaml' as a %}{% include ['b', name] %}
{{ salt['net.arp']() | selectattr('x', 'odd') }}
{% if salt.bgp.config() is mapping %}{{ salt[name]() | map('upper') }}{% endif %}`}, opts.At)
	want := []render.Use{
		{Kind: render.UseImport, Name: "a.yaml", Line: 2}, {Kind: render.UseFilter, Name: "load_yaml", Line: 2},
		{Kind: render.UseImport, Name: "b", Line: 2}, {Kind: render.UseImport, Line: 2},
		{Kind: render.UseFilter, Name: "selectattr", Line: 3}, {Kind: render.UseTest, Name: "odd", Line: 3},
		{Kind: render.UseFunction, Name: "net.arp", Line: 3},
		{Kind: render.UseTest, Name: "mapping", Line: 4}, {Kind: render.UseFunction, Name: "bgp.config", Line: 4},
		{Kind: render.UseFilter, Name: "map", Line: 4}, {Kind: render.UseFilter, Name: "upper", Line: 4}, {Kind: render.UseFunction, Line: 4},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := render.Uses(render.Template{Source: "#!yaml\na: '{{ b | c }}'"}, opts.At); got != nil || err != nil {
		t.Errorf("plain YAML: got %v, %v", got, err)
	}
	if _, err := render.Uses(render.Template{Source: "\n{{", Path: "a.sls"}, opts.At); err == nil || !strings.HasSuffix(err.Error(), "line 2 of salt://a.sls") {
		t.Errorf("broken Jinja: got %v", err)
	}
}

func TestIfelseMatchesTheMinion(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Grains: value.DictOf("site", "fra1")})
	source := "{{ ifelse('G@site:ams*', 'x', 'G@site:fra*', 'y', 'z') }}"
	if got := m.Call("slsutil.renderer", nil, value.DictOf("string", source, "default_renderer", "jinja")).Value; got != "y" {
		t.Errorf("got %v", got)
	}
}
