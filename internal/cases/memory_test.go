package cases_test

import (
	"slices"
	"strings"
	"testing"

	"saltgate/internal/cases"
	"saltgate/internal/value"
	"saltgate/proxy/minion"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/target"
)

// TestInMemory is the quick way to run the cases. Package e2e runs them through a real master.
func TestInMemory(t *testing.T) {
	for _, name := range []string{"calls", "states", "render"} {
		file := cases.Load(t, name)
		for _, c := range file.Cases {
			t.Run(name+"/"+c.Name, func(t *testing.T) {
				t.Parallel()
				c.Files["dev:.keep"] = "" // The recording master always had this environment.
				proxy, masterOpts := file.Proxies[0], value.DictOf("nodegroups", file.Nodegroups)
				masterOpts.Update(c.Master)
				c.Run(t, inMemory{t, miniontest.New(t, miniontest.Options{
					ID: proxy.ID, Grains: proxy.Grains.Copy(), Pillar: proxy.Pillar.Copy(), Files: c.Files, Config: c.Config, MasterOpts: masterOpts,
				})})
			})
		}
	}
}

type inMemory struct {
	t      *testing.T
	minion *miniontest.Minion
}

func (m inMemory) Call(fun string, args []value.Value, kwargs *value.Dict) cases.Answer {
	result := m.minion.Call(fun, args, kwargs)
	return cases.Answer{Return: result.Value, Retcode: result.Retcode, Out: result.Outputter}
}

func (m inMemory) Begin(fun string, args []value.Value) string {
	jid := minion.NewJID()
	task := m.minion.Take(m.t.Context(), minion.NewOrder(jid, "tester", minion.ParseCall(fun, args)))
	go func() {
		defer task.Done()
		task.Run()
	}()
	return jid
}

func (m inMemory) Ping(expression value.Value, kind, delimiter string) []string {
	compiled, err := target.Compile(expression, kind, target.Options{Delimiter: delimiter})
	if err != nil || !compiled.Match(target.Subject{ID: m.minion.ID(), Grains: m.minion.Grains(), Pillar: m.minion.Minion.Pillar()}) {
		return nil
	}
	return []string{m.minion.ID()}
}

func (m inMemory) SetPillar(pillar *value.Dict) { m.minion.SetPillar(pillar) }

func (m inMemory) Event(prefix string) (value.Value, bool) {
	for _, event := range slices.Backward(m.minion.Events()) {
		if strings.HasPrefix(event.Tag, prefix) {
			return event.Data, true
		}
	}
	return nil, false
}
