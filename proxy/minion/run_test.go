package minion_test

import (
	"context"
	"testing"

	"saltgate/internal/value"
	"saltgate/proxy/minion"
	"saltgate/proxy/minion/miniontest"
)

// background starts a job, and returns its id and the channel of its result.
func background(t *testing.T, m *miniontest.Minion, fun string, words ...string) (string, <-chan minion.Result) {
	t.Helper()
	order := minion.NewOrder(minion.NewJID(), "tester", minion.ParseWords(fun, words))
	task, result := m.Take(t.Context(), order), make(chan minion.Result, 1)
	go func() {
		defer task.Done()
		result <- task.Run()[0]
	}()
	return order.JID, result
}

func TestARunningJobIsFoundAndCanBeStopped(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{})
	jid, result := background(t, m, "test.sleep", "600")
	expect(t, m.Salt("saltutil.find_job", jid), 0, "'fun': 'test.sleep'")
	expect(t, m.Salt("saltutil.is_running", "test.*"), 0, jid)
	expect(t, m.Salt("saltutil.is_running", "saltutil.*"), 0, "[]")
	expect(t, m.Salt("saltutil.kill_job", jid), 0, "Signal 9 sent to job "+jid)
	expect(t, <-result, 1, "stopped by job")
}

func TestStoppingLetsJobsFinishAndRefusesNewOnes(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{})
	_, result := background(t, m, "test.sleep", "0.05")
	m.Minion.Stop(context.Background())
	expect(t, <-result, 0, "True")
	expect(t, m.Salt("test.ping"), 1, "shutting down")
}

func TestJobsThatAreRefused(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Config: miniontest.YAML(t, "disable_modules: [mine]")})
	expect(t, m.Salt("nope.x"), 1, "'nope.x' is not available.")
	expect(t, m.Salt("mine.flush"), 1, "disable_modules")
	order := minion.NewOrder("1", "tester", minion.Call{Fun: "test.ping"})
	order.Load.Set("ret", "redis")
	expect(t, m.Run(order), 1, "names the returner redis")

	m.SetPillar(miniontest.YAML(t, "{minion_blackout: true, minion_blackout_whitelist: [test.echo]}"))
	expect(t, m.Salt("saltutil.refresh_pillar"), 0, "True")
	expect(t, m.Salt("test.ping"), 1, "blackout mode")
	expect(t, m.Salt("test.echo", "hi"), 0, "hi")
}

func TestTextArgumentsBecomeKeywordsAsOnAMinion(t *testing.T) {
	c := minion.ParseCall("f", []value.Value{"x=[1,2]", "1", "a==b", "2x=y", "k=two\nlines", value.DictOf("__kwarg__", true, "n", "010")})
	if got := value.Repr(value.Tuple(c.Positional)) + value.Repr(c.Keywords); got != `('1', 'a==b', '2x=y', 'k=two\nlines'){'x': [1, 2], 'n': '010'}` {
		t.Error(got)
	}
}

func TestACompoundJobReturnsEachResult(t *testing.T) {
	for config, want := range map[string]string{
		"multifunc_ordered: false": "{'test.echo': 'hi', 'nope.x': \"'nope.x' is not available.\"} {'test.echo': 0, 'nope.x': 1}",
		"multifunc_ordered: true":  "['hi', \"'nope.x' is not available.\"] [0, 1]",
	} {
		m := miniontest.New(t, miniontest.Options{Config: miniontest.YAML(t, config)})
		order := minion.NewOrder("1", "tester", minion.ParseWords("test.echo", []string{"hi"}))
		order.Calls, order.Compound = append(order.Calls, minion.Call{Fun: "nope.x"}), true
		task := m.Take(t.Context(), order)
		fields := task.Returned(task.Run())
		task.Done()
		if got := value.Repr(fields.At("return")) + " " + value.Repr(fields.At("retcode")); got != want {
			t.Errorf("%s: got %s", config, got)
		}
	}
}
