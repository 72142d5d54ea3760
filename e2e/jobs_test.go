package e2e

import (
	"strings"
	"testing"

	"saltgate/e2e/lab"
	"saltgate/internal/value"
)

func TestPoolRunsJobsPastAPendingKey(t *testing.T) {
	onBothMasters(t, func(t *testing.T, m *lab.Master) {
		const waiting = lab.ManualPrefix + "jobs"
		members := []string{waiting, "jobs-1", "jobs-2"}
		m.AddDummies(t, members...)
		m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "jobs-control", Members: members})

		t.Run("a pending key holds up one id", func(t *testing.T) {
			m.WaitPending(t, waiting)
			answers := m.Run(t, lab.Job{Target: "jobs-?", Fun: "grains.get", Args: []any{"id"}})
			if len(answers) != 2 || answers["jobs-1"].Value != "jobs-1" || answers["jobs-2"].Value != "jobs-2" {
				t.Errorf("the answers are %v", answers)
			}
			m.Accept(t, waiting)
			m.WaitAnswering(t, waiting)
		})
		t.Run("find_job sees a slow job", func(t *testing.T) {
			slow := m.Publish(t, lab.Job{Target: "jobs-1", Fun: "test.sleep", Args: []any{600}})
			if found := m.Call(t, "jobs-1", "saltutil.find_job", slow.JID); found.Dict().At("fun") != "test.sleep" || !found.Dict().Has("pid") {
				t.Errorf("its minion answers %s", found)
			}
			if found := m.Call(t, "jobs-2", "saltutil.find_job", slow.JID); found.String() != "{}" {
				t.Errorf("another minion answers %s", found)
			}
		})
		t.Run("a compound job returns by function", func(t *testing.T) {
			got := m.Run(t, lab.Job{Target: "jobs-2", Fun: []string{"test.echo", "test.ping"}, Args: []any{[]any{"a"}, []any{}}})["jobs-2"]
			if want := value.DictOf("test.echo", "a", "test.ping", true); !value.Equal(got.Value, want) {
				t.Errorf("the return is %s", got)
			}
		})
		t.Run("batches may share a job id", func(t *testing.T) {
			first := m.Publish(t, lab.Job{Target: []string{"jobs-1"}, Fun: "test.ping"})
			first.Wait(t)
			m.Publish(t, lab.Job{Target: []string{"jobs-1", "jobs-2"}, Fun: "test.ping", Extra: lab.Map{"jid": first.JID}})
			first.Wait(t, "jobs-2")
			m.Call(t, "jobs-1", "test.true")
			if returns := len(first.Events()); returns != 2 {
				t.Errorf("two minions returned %d times", returns)
			}
		})
		t.Run("the salt command prints the answers", func(t *testing.T) {
			output, code := m.CLI(t, "salt", "--out=txt", "-t", "60", "jobs-?", "test.ping")
			if code != 0 || !strings.Contains(output, "jobs-1: True") || !strings.Contains(output, "jobs-2: True") {
				t.Errorf("it exits with %d:\n%s", code, output)
			}
		})
	})
}
