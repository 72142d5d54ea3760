//go:build full

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"saltgate/e2e/lab"
	"saltgate/internal/value"
)

// The trees are model-written, and change the proxy, so that only a real one can judge them.
func TestFullStatesAgreeWithStockOnTheDummy(t *testing.T) {
	m := master3008(t)
	trees := []string{`
a: {service.running: [{name: samba}, {enable: true}, {init_delay: 0.01}]}
b: {service.dead: [{name: apache}, {enable: false}]}
c: {service.running: [{name: ntp}, {enable: true}]}
d: {service.running: [{name: absent}]}
e: {service.dead: [{name: absent}]}
f: {service.enabled: [{name: ntp}]}
g: {service.disabled: [{name: absent}]}
h: {service.dead: [{name: ntp}, {watch: [a]}]}
i: {service.running: [{name: samba}, {reload: true}, {watch: [b]}]}`, `
b: {pkg.installed: [{pkgs: []}]}
c: {pkg.removed: [{name: tinc}]}`, `
a: {grains.present: [{name: 'x:y'}, {value: 1}]}
b: {grains.list_present: [{name: tags}, {value: [bgp, new]}]}
c: {grains.list_absent: [{name: roles}, {value: [core, other]}]}
d: {grains.present: [{name: one}, {value: a}]}
e: {grains.append: [{name: one}, {value: b}, {convert: true}]}
f: {grains.absent: [{name: one}]}
g: {grains.absent: [{name: x}, {destructive: true}, {force: true}]}
h: {grains.absent: [{name: tags}, {force: true}]}
i: {grains.absent: [{name: tags}]}`, `
a: {test.succeed_with_changes: [{fire_event: true}, {reload_pillar: true}]}
b: {event.wait: [{data: {k: v}}, {watch: [a]}]}
c: {module.run: [{name: service.stop}, {m_name: samba}, {onchanges: [b]}]}
d: {loop.until_no_eval: [{name: grains.item}, {args: [os]}, {expected: 'os:prox*'}, {compare_operator: data.subdict_match}]}`,
	}
	ids := []string{"states-stock", "states-ours"}
	grains := lab.Map{"roles": []any{"edge", "core"}}
	m.AddDummies(t, ids...)
	for i, tree := range trees {
		m.Serve(t, map[string]string{fmt.Sprintf("dummy/tree%d.sls", i): tree})
	}
	m.StartProxy(t, m.StockProxy(t), lab.ProxyOptions{ID: ids[0], Config: lab.Map{"multiprocessing": false, "grains": grains}})
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: ids[1], Config: lab.Map{"grains": grains}})
	for i := range trees {
		for _, test := range []bool{true, false} {
			returns := m.Run(t, lab.Job{Target: ids, Fun: "state.apply", Args: []any{fmt.Sprintf("dummy.tree%d", i)}, Kwargs: lab.Map{"test": test}})
			stock, ours := returns[ids[0]], returns[ids[1]]
			found := differences("", value.DictOf("retcode", stock.Retcode, "return", stock.Value), value.DictOf("retcode", ours.Retcode, "return", ours.Value),
				[]string{"*:start_time", "*:duration", "*:__run_num__", "*:__saltfunc__"})
			if found != nil {
				t.Errorf("tree %d with test=%t:\n%s", i, test, strings.Join(found, "\n"))
			}
		}
	}
}
