//go:build full

package jinja_test

import (
	"strings"
	"testing"
)

// These limits take seconds, or hundreds of megabytes, to reach.
func TestFullCostlyLimitsAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		"{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}":              "limit of 20000000 loop iterations",
		"{% for a in range(99999) %}{{ 'x' * 9999 }}{% endfor %}":                                     "limit of 64 MiB",
		"{% set l = [] %}{% for a in range(99999) %}{% do l.append('x' * 10 ** 6) %}{% endfor %}":     "limit of 256 MiB",
		"{% set l = [1] %}{% for a in l %}{% do l.append(a) %}{% endfor %}":                           "limit of 2000000 elements",
		"{% set n = namespace(s='x') %}{% for a in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}": "limit of 64 MiB",
		strings.Repeat("{{ 1 }}", 400_000):                                                            "limit of 1000000 tokens",
	} {
		if _, err := render(t.Context(), newEnv(nil, nil), source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", source, err, want)
		}
	}
}

func TestFullGarbageIsNotHeldAgainstATemplate(t *testing.T) {
	const source = "{% set n = namespace(s='') %}{% for a in range(5000) %}{% set n.s = n.s ~ 'x' * 50 %}{% endfor %}{{ n.s | length }}"
	if got, err := render(t.Context(), newEnv(nil, nil), source); got != "250000" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFullDeepestNestingFitsTheStack(t *testing.T) {
	source := "{% macro f() %}" + strings.Repeat("{% for x in [1] %}", 235) + "{{ f() }}" + strings.Repeat("{% endfor %}", 235) + "{% endmacro %}{{ f() }}"
	if _, err := render(t.Context(), newEnv(nil, nil), source); err == nil || !strings.Contains(err.Error(), "limit of 400 levels") {
		t.Errorf("got %v", err)
	}
}
