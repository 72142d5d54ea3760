package minion

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// FindJob is the function with which the master asks after a slow job. It is
// answered whatever state the minion is in.
const FindJob = "saltutil.find_job"

// Order is a job, as every minion that it targets shares it.
type Order struct {
	*call.Request
	Calls []Call
	// Compound jobs return each result under its function's name.
	Compound bool
}

// NewOrder returns an order to run one function that no master published.
func NewOrder(jid, user string, c Call) *Order {
	args := value.NewList(c.Positional...)
	if c.Keywords.Len() > 0 {
		keywords := c.Keywords.Clone()
		keywords.Set("__kwarg__", true)
		args.Items = append(args.Items[:len(args.Items):len(args.Items)], keywords)
	}
	load := value.DictOf("fun", c.Fun, "arg", args, "jid", jid, "user", user)
	return &Order{Request: &call.Request{JID: jid, User: user, Load: load, Arrived: time.Now()}, Calls: []Call{c}}
}

// NewJID returns a job id in Salt's form.
func NewJID() string {
	now := time.Now().UTC()
	return fmt.Sprintf("%s%06d", now.Format("20060102150405"), now.Nanosecond()/1000)
}

// Result is what one function returned.
type Result struct {
	Value   value.Value
	Retcode int
	// Outputter is how the master should print the value, or "" for its default.
	Outputter string
}

// Task is an order that one minion has taken. It counts as running until Done.
type Task struct {
	m       *Minion
	order   *Order
	ctx     context.Context
	job     *call.Job
	refusal error
}

// Take counts an order as running. The caller then calls Run and Done.
func (m *Minion) Take(ctx context.Context, order *Order) *Task {
	t := &Task{m: m, order: order}
	t.ctx, t.job = call.NewJob(ctx, order.Request, m, m.pool.Funcs)
	if !t.findsJob() {
		t.refusal = m.begin(t.job)
	}
	return t
}

func (t *Task) findsJob() bool { return !t.order.Compound && t.order.Calls[0].Fun == FindJob }

// Done ends the task.
func (t *Task) Done() {
	t.job.Cancel(nil)
	if !t.findsJob() && t.refusal == nil {
		t.m.jobs.end(t.job)
	}
}

// Guard adds a check that each of the job's commits must pass.
func (t *Task) Guard(check func(context.Context) error) { t.job.Guards = append(t.job.Guards, check) }

// RunForMaster is Run and Returned, for fields that are only packed.
func (t *Task) RunForMaster() *value.Dict {
	t.job.OnlyPacked = true
	return t.Returned(t.Run())
}

// Run waits until the minion has started, and returns a result for each call.
func (t *Task) Run() []Result {
	refusal := t.refusal
	if refusal == nil && !t.findsJob() {
		refusal = errors.Join(unsupported(t.order.Load), t.m.WaitStarted(t.ctx))
		t.Guard(t.m.sameDevice())
	}
	results := make([]Result, len(t.order.Calls))
	for i, c := range t.order.Calls {
		began, err := time.Now(), refusal
		if err == nil {
			results[i], err = t.call(c)
		}
		if err != nil {
			results[i] = Result{t.m.Spec().Settings.Scrub(call.Describe(c.Fun, err)), 1, "nested"}
		}
		t.m.pool.observe(c.Fun, results[i].Retcode == 0, time.Since(began))
	}
	return results
}

// unsupported refuses a job that asks for what we would otherwise pass over.
func unsupported(load *value.Dict) error {
	if returner := load.At("ret"); value.Truthy(returner) {
		return call.NoReturner(returner)
	}
	if executors := load.At("module_executors"); value.Truthy(executors) && executors != "direct_call" && value.Str(executors) != "['direct_call']" {
		return fmt.Errorf("the job was not run: saltgate has no executors, and it names %s", value.Str(executors))
	}
	return nil
}

func (t *Task) call(c Call) (result Result, err error) {
	defer t.m.survive(&err)
	if err := t.m.blackout(c.Fun); err != nil {
		return Result{}, err
	}
	scope := t.job.Fork()
	positional, keywords := c.copied()
	if result.Value, err = scope.Call(t.ctx, c.Fun, positional, keywords); err != nil {
		return Result{}, err
	}
	result.Retcode, result.Outputter = scope.Retcode, scope.Funcs.Find(c.Fun).Outputter
	answer, _ := result.Value.(*value.Dict)
	for _, key := range []string{"result", "success"} {
		if v, ok := answer.Field(key); ok && result.Retcode == 0 && !value.Truthy(v) {
			result.Retcode = 1
		}
	}
	return result, nil
}

// survive turns a panic into the failure of one piece of work, when it is deferred.
func (m *Minion) survive(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("saltgate has a bug, please report it with the stack from its log: %v", p)
		m.Log().Error("panic", "error", m.Spec().Settings.Scrub((*err).Error()), "stack", string(debug.Stack()))
	}
}

func (m *Minion) blackout(fun string) error {
	for _, source := range []*value.Dict{m.Pillar(), m.Grains()} {
		allowed, _ := value.Items(source.At("minion_blackout_whitelist"))
		if value.Truthy(source.At("minion_blackout")) && fun != "saltutil.refresh_pillar" && fun != FindJob && !value.Contains(allowed, fun) {
			return call.Invalid("Minion in blackout mode. Set 'minion_blackout' to False in pillar or grains to resume operations. " +
				"Only saltutil.refresh_pillar allowed in blackout mode.")
		}
	}
	return nil
}

// Returned gives the results in the fields that the master takes.
func (t *Task) Returned(results []Result) *value.Dict {
	load := t.order.Load
	fields := value.DictOf(
		"jid", t.order.JID, "fun", load.At("fun"), "fun_args", load.At("arg"),
		"return", t.gather(results, func(r Result) value.Value { return r.Value }),
		"retcode", t.gather(results, func(r Result) value.Value { return r.Retcode }),
		"success", t.gather(results, func(r Result) value.Value { return r.Retcode == 0 }),
	)
	if out := results[0].Outputter; out != "" && !t.order.Compound {
		fields.Set("out", out)
	}
	for _, echoed := range []string{"master_id", "metadata", "schedule"} {
		if v := load.At(echoed); v != nil {
			fields.Set(echoed, v)
		}
	}
	return fields
}

// gather returns one part of the results: as it is for a single function, and by name or in order for several.
func (t *Task) gather(results []Result, part func(Result) value.Value) value.Value {
	if !t.order.Compound {
		return part(results[0])
	}
	inOrder, byName := value.NewList(), value.NewDict(len(results))
	for i, result := range results {
		inOrder.Append(part(result))
		byName.Set(t.order.Calls[i].Fun, part(result))
	}
	if t.m.Config().Flag("multifunc_ordered") {
		return inOrder
	}
	return byName
}
