package jinja_test

import (
	"fmt"
	"strings"
	"testing"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

const interfaces = `{% macro address(ip) %} ip address {{ ip.address }}/{{ ip.length }}{% endmacro -%}
{% for name, port in ports.items() -%}
interface {{ name }}
 description {{ port.description | default('unused') | upper }}
 mtu {{ port.get('mtu', 1500) }}
{%- if port.mode == 'trunk' %}
 switchport trunk allowed vlan {{ port.vlans | join(',') }}
{%- elif port.mode == 'routed' %}
{{ address(port.ip) }}
{%- else %}
 switchport access vlan {{ '%d' % port.vlans[0] }}
{%- endif %}
 {{ 'no ' if port.enabled }}shutdown
{% if not loop.last %}!
{% endif %}{% endfor %}`

// BenchmarkInterfaces renders 500 interfaces, and reports how much longer Jinja2 takes for the same text.
func BenchmarkInterfaces(b *testing.B) {
	var ports []string
	for i := range 500 {
		ports = append(ports, fmt.Sprintf(`"Ethernet%d": {"description": "to rack %[1]d", "mtu": 9100, "mode": %q, "vlans": [10, 20, %d],
			"ip": {"address": "10.0.%d.1", "length": 31}, "enabled": %v}`, i, []string{"trunk", "routed", "access"}[i%3], 100+i, i%256, i%7 != 0))
	}
	q := newQuestion(interfaces, `{"ports": {`+strings.Join(ports, ",")+`}}`)
	q.Repeat = 100
	peer, env := askJinja2(b, []question{q})[0], newEnv(parseJSON(b, q.Variables).(*value.Dict), nil)
	b.ReportAllocs()
	for b.Loop() {
		if got, err := render(b.Context(), env, interfaces); got != *peer.Text {
			b.Fatalf("the text differs from Jinja2's: %v", err)
		}
	}
	b.ReportMetric(peer.Seconds*1e9, "jinja2-ns/op")
	b.ReportMetric(peer.Seconds*float64(b.N)/b.Elapsed().Seconds(), "times-faster")
}

// BenchmarkCompile shows that compiling takes time in proportion to a template's length.
func BenchmarkCompile(b *testing.B) {
	for _, count := range []int{500, 5000} {
		var source strings.Builder
		for i := range count {
			fmt.Fprintf(&source, "{%% set v%d = n + 1 %%}{%% if v%[1]d %%}state%[1]d: {{ v%[1]d | string }}{%% endif %%}\n", i)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := jinja.NewCache(library()).Compile(source.String(), syntax.Defaults()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
