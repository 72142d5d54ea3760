package cases_test

import (
	"slices"
	"strings"
	"testing"

	"saltgate/internal/cases"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/target"
)

// needRealMaster are the cases about a job's target or the master's own matching.
var needRealMaster = []string{"mine/update", "mine/send-and-get", "args/job-details-reach-kwargs", "saltutil/find-running-job"}

// TestInMemory is the quick way to run the cases. Package e2e runs them through a real master.
func TestInMemory(t *testing.T) {
	for _, name := range []string{"calls", "states", "render"} {
		file := cases.Load(t, name)
		for _, c := range file.Cases {
			t.Run(name+"/"+c.Name, func(t *testing.T) {
				if slices.Contains(needRealMaster, c.Name) {
					t.Skip("e2e's TestCases runs it")
				}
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

func (m inMemory) Begin(string, []value.Value) string {
	m.t.Fatal("a background job needs a real master")
	return ""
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
