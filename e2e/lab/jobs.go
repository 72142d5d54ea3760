package lab

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"saltgate/internal/value"
	"saltgate/internal/wait"
)

// Job is what LocalClient takes. Nothing is parsed as on the command line,
// though a minion reads an argument such as "test=True" as a keyword.
type Job struct {
	// Target is a glob, or a []string of ids, unless TargetType is set.
	Target     any
	TargetType string
	// Fun is a name; or a []string, with a list in Args for each.
	Fun  any
	Args []any
	// Kwargs is a Map or a *value.Dict.
	Kwargs any
	// Extra holds other keywords of the client's, such as delimiter, metadata, ret and jid.
	Extra Map
}

// Return is one minion's answer.
type Return struct {
	Value   value.Value
	Retcode int
	// Load is all of it: success, out, fun_args and the rest.
	Load *value.Dict
}

// Dict returns the value if it is a dict, and otherwise nil.
func (r Return) Dict() *value.Dict {
	dict, _ := r.Value.(*value.Dict)
	return dict
}

func (r Return) String() string { return value.Repr(r.Value) }

// Published is a job on its way.
type Published struct {
	JID string
	// Expected are the ids that the master takes for targeted.
	Expected []string
	// Watcher has the events of the returns.
	*Watcher
	returns map[string]Return
}

// Publish sends a job, and does not wait for it.
func (c *client) Publish(t T, job Job) *Published {
	t.Helper()
	kind := "glob"
	if _, listed := job.Target.([]string); listed {
		kind = "list"
	}
	request := value.DictOf("do", "publish", "jid", c.newJID(), "tgt", valueOf(job.Target), "tgt_type", cmp.Or(job.TargetType, kind),
		"fun", valueOf(job.Fun), "arg", valueOf(job.Args), "kwarg", valueOf(job.Kwargs))
	request.Update(valueOf(job.Extra).(*value.Dict))
	p := &Published{JID: value.Str(request.At("jid")), returns: map[string]Return{}}
	p.Watcher = c.Watch(t, "salt/job/"+p.JID+"/ret/")
	expected, _ := value.Items(c.ask(t, request))
	for _, id := range expected {
		p.Expected = append(p.Expected, value.Str(id))
	}
	return p
}

// newJID is chosen here so that the watch can begin before the job does.
func (c *client) newJID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	for previous := c.lastJID; c.lastJID == previous; {
		c.lastJID = strings.Replace(time.Now().UTC().Format("20060102150405.000000"), ".", "", 1)
	}
	return c.lastJID
}

// Wait returns the answers so far, by id, once those of ids are among them. With no ids, it waits for the Expected.
func (p *Published) Wait(t T, ids ...string) map[string]Return {
	t.Helper()
	if len(ids) == 0 {
		ids = p.Expected
	}
	if missing := p.Missing(patience, ids); len(missing) > 0 {
		t.Fatalf("job %s: no answer from %d of %d minions, such as %s", p.JID, len(missing), len(ids), missing[0])
	}
	return maps.Clone(p.returns)
}

// Missing waits for the answers of ids until none has come for quiet, and returns the ids without one.
func (p *Published) Missing(quiet time.Duration, ids []string) []string {
	answered := func(id string) bool { _, ok := p.returns[id]; return ok }
	for next := 0; ; {
		for next < len(ids) && answered(ids[next]) {
			next++
		}
		if next == len(ids) {
			quiet = 0
		}
		event, ok := p.NextWithin(quiet)
		if !ok {
			return slices.DeleteFunc(slices.Clone(ids), answered)
		}
		retcode, _ := event.Data.At("retcode").(int)
		p.returns[value.Str(event.Data.At("id"))] = Return{event.Data.At("return"), retcode, event.Data}
	}
}

// Run sends a job, and returns the answers of all that the master expects.
func (c *client) Run(t T, job Job) map[string]Return {
	t.Helper()
	p := c.Publish(t, job)
	defer p.Close()
	return p.Wait(t)
}

// Call runs a function on one minion. A last argument that is Kwargs holds keywords.
func (c *client) Call(t T, id, fun string, args ...any) Return {
	t.Helper()
	job := Job{Target: []string{id}, Fun: fun, Args: args}
	if last := len(args) - 1; last >= 0 {
		if kwargs, ok := args[last].(Kwargs); ok {
			job.Args, job.Kwargs = args[:last], Map(kwargs)
		}
	}
	answer, ok := c.Run(t, job)[id]
	if !ok {
		t.Fatalf("the master has not accepted %s", id)
	}
	return answer
}

// Kwargs are the keywords of a Call.
type Kwargs Map

// WaitAnswering waits until each of ids answers a job. A late answer counts, and
// the job is repeated only once answers have stopped, or a busy master would never catch up.
func (c *client) WaitAnswering(t T, ids ...string) {
	t.Helper()
	events, asked := c.Watch(t, "salt/job/"), map[value.Value]bool{}
	defer events.Close()
	ids = slices.Clone(ids)
	for quiet, answered := time.Second/2, time.Now(); len(ids) > 0; {
		if time.Since(answered) > patience {
			t.Fatalf("gave up waiting until %s answers", ids[0])
		}
		p := c.Publish(t, Job{Target: ids, Fun: "test.true"})
		p.Close()
		asked[p.JID] = true
		for again := time.Now().Add(quiet); len(ids) > 0; {
			event, ok := events.NextWithin(time.Until(again))
			if !ok {
				break
			}
			if i := slices.Index(ids, value.Str(event.Data.At("id"))); i >= 0 && asked[event.Data.At("jid")] {
				ids, answered, again = slices.Delete(ids, i, i+1), time.Now(), time.Now().Add(quiet)
			}
		}
		if len(p.Expected) > 0 {
			quiet = min(quiet*3/2, 5*time.Second)
		}
	}
}

// WaitMatched waits until the master expects count minions for a compound
// target. A minion answers before the master has its device's grains.
func (c *client) WaitMatched(t T, target string, count int) {
	t.Helper()
	wait.Until(t, fmt.Sprintf("the master knows %d minions as %s", count, target), func() bool {
		ids, _ := value.Items(c.ask(t, value.DictOf("do", "match", "target", target)))
		return len(ids) == count
	})
}
