package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	ios "saltgate/drivers/ios/sim"
	"saltgate/e2e/lab"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

// lines repeats a format, in which %[1]d counts from 1 and %[2]d from 0.
func lines(n int, format string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("%[1]d", fmt.Sprint(i+1), "%[2]d", fmt.Sprint(i)).Replace(format))
	}
	return text.String()
}

func hosts(n int) *value.Dict {
	all := value.NewDict(n)
	for i := range n {
		all.Set(fmt.Sprint("host", i), value.DictOf("address", sim.IPv4(i).String(), "vlans", value.NewList(10, 20)))
	}
	return value.DictOf("hosts", all)
}

// calling returns a call to a minion with no device, which must succeed.
func calling(b *testing.B, opts miniontest.Options, fun string, args ...value.Value) func() {
	m := miniontest.New(b, opts)
	return func() {
		if result := m.Call(fun, args, nil); result.Retcode != 0 {
			b.Fatalf("%.500s", value.Repr(result.Value))
		}
	}
}

func applying(b *testing.B, pillar *value.Dict, sls string) func() {
	return calling(b, miniontest.Options{Pillar: pillar, Files: map[string]string{"big.sls": sls}}, "state.apply", "big")
}

func diffing(p *sim.Personality) func(*testing.B, int) func() {
	return func(b *testing.B, n int) func() {
		rig := nettest.New(b, p, miniontest.Options{})
		keywords := value.DictOf("test", true, "text", lines(n/2, "ip access-list extended list%[1]d\n permit ip any any\n"))
		return func() {
			rig.Sim.ClearCommands()
			if reply, _ := rig.Call("net.load_config", nil, keywords).Value.(*value.Dict); strings.Count(value.Str(reply.At("diff")), "\n") < n-1 {
				b.Fatalf("%.500s", value.Repr(reply))
			}
		}
	}
}

// BenchmarkCalls runs each call on an input and on one ten times as large. Linear time shows as the same µs per item.
func BenchmarkCalls(b *testing.B) {
	for _, c := range []struct {
		name, item string
		small      int
		prepare    func(b *testing.B, n int) (call func())
	}{
		{"states", "state", 500, func(b *testing.B, n int) func() {
			return applying(b, nil, lines(n, "state%[1]d:\n  test.succeed_with_changes:\n    - name: thing%[1]d\n"))
		}},
		{"chained-states", "state", 500, func(b *testing.B, n int) func() {
			return applying(b, nil, "state0: test.nop\n"+lines(n, "state%[1]d:\n  test.nop:\n    - require:\n      - test: state%[2]d\n"))
		}},
		{"states-that-read-the-pillar", "state", 500, func(b *testing.B, n int) func() {
			return applying(b, hosts(n), lines(n, "state%[1]d:\n  test.nop:\n    - name: {{ salt['pillar.get']('hosts:host%[2]d:address') }}\n"))
		}},
		{"new-template", "line", 500, func(b *testing.B, n int) func() {
			m, version := miniontest.New(b, miniontest.Options{}), 0
			source := lines(n, "{% set v%[1]d = 1 + 1 %}{% if v%[1]d %}line %[1]d: {{ v%[1]d | string }}{% endif %}\n")
			return func() {
				version++ // A text that has been seen is not compiled again.
				keywords := value.DictOf("string", fmt.Sprint(version, source), "default_renderer", "jinja")
				if result := m.Call("slsutil.renderer", nil, keywords); result.Retcode != 0 {
					b.Fatalf("%.500s", value.Repr(result.Value))
				}
			}
		}},
		{"template-over-the-pillar", "host", 5000, func(b *testing.B, n int) func() {
			files := map[string]string{"hosts.sls": "{% for name, host in pillar.hosts.items() %}\n{{ name }}: {{ host | json }}\n{% endfor %}"}
			return calling(b, miniontest.Options{Pillar: hosts(n), Files: files}, "slsutil.renderer", "salt://hosts.sls")
		}},
		{"pillar.get-of-one-key", "host", 5000, func(b *testing.B, n int) func() {
			return calling(b, miniontest.Options{Pillar: hosts(n)}, "pillar.get", "hosts:host7:address")
		}},
		{"pillar.items", "host", 5000, func(b *testing.B, n int) func() {
			return calling(b, miniontest.Options{Pillar: hosts(n)}, "pillar.items")
		}},
		{"net.cli-beside-a-pillar", "host", 5000, func(b *testing.B, n int) func() {
			rig := nettest.New(b, ios.Personality, miniontest.Options{Pillar: hosts(n)})
			return func() { rig.OK("net.cli", "show version") }
		}},
		{"eos-diff", "line", 5000, diffing(eos.Personality)},
		{"ios-diff", "line", 5000, diffing(ios.Personality)},
	} {
		for _, n := range []int{c.small, 10 * c.small} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				call := c.prepare(b, n)
				before := lab.CPUTime(os.Getpid())
				for b.Loop() {
					call()
				}
				b.ReportMetric(float64(lab.CPUTime(os.Getpid())-before)/1e3/float64(b.N*n), "CPU-µs/"+c.item)
			})
		}
	}
}
