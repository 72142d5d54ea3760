package expect

import (
	"testing"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

func load(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := yaml.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

const device = "{name: sw1, cpu: 12.5, up: true, tags: [a, b], ports: {e1: {up: true, speed: 10}, e2: {up: false, speed: 100}}, peers: [{ip: 10.0.0.1}, {ip: 10.0.0.2}]}"

func TestComply(t *testing.T) {
	for want, complies := range map[string]bool{
		"{name: 'w\\d', up: true}": true, "{name: sw2}": false, "{absent: 1}": false, "{name: {a: 1}}": false,
		"{cpu: '<15'}": true, "{cpu: '>=15.0'}": false, "{cpu: '10<->13'}": true, "{cpu: '10%12'}": true, "{cpu: '1%12'}": false,
		"{ports: {e1: {}}}": true, "{ports: {_mode: strict, e1: {}}}": false,
		"{tags: {list: [b]}}": true, "{tags: {_mode: strict, list: [b]}}": false, "{tags: {list: [b, b]}}": false, "{name: {list: [a]}}": false,
		"{peers: [{ip: '0.1$'}]}": true, "{tags: [a, b, c]}": false,
	} {
		if got, err := Comply(load(t, want), load(t, device)); err != nil || got.Complies != complies || got.Details.At("complies") != complies {
			t.Errorf("%s: got %s, %v", want, value.Repr(got.Details), err)
		}
	}
	for _, want := range []string{"{name: '<5'}", "{cpu: '<x'}", "{cpu: 'a<->b'}", "{_mode: lax}", "{name: '('}", "{tags: {list: a}}"} {
		if _, err := Comply(load(t, want), load(t, device)); err == nil {
			t.Errorf("%s is no error", want)
		}
	}
}

func TestOccurs(t *testing.T) {
	for pattern, want := range map[string]bool{
		"{name: SW}": true, "{name: w1}": false, "{cpu: '> 5'}": true, "{cpu: '== 5'}": false, "{absent: 1}": false,
		"{ports: {'*': {up: false}}}": true, "{ports: {'*': {up: false, speed: 10}}}": false, "{ports: {e1: {up: false}}}": false,
		"{peers: {ip: 10.0.0.2}}": true, "{tags: [x, b]}": true, "{tags: [x]}": false, "{}": true,
	} {
		if got, err := Occurs(load(t, pattern), load(t, device)); err != nil || got != want {
			t.Errorf("%s: got %v, %v", pattern, got, err)
		}
	}
}
