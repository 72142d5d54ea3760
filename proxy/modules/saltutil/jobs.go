package saltutil

import (
	"context"
	"fmt"
	"os"
	"syscall"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

func jobFuncs() []call.Func {
	jid := call.Params{call.Text("jid")}
	funcs := []call.Func{{
		Name: "saltutil.running", Doc: "List the minion's running jobs.",
		Run: func(_ context.Context, j *call.Job, _ call.Args) (value.Value, error) { return running(j, "*"), nil },
	}, {
		Name: "saltutil.is_running", Doc: "List the running jobs whose function matches a glob.", Params: call.Params{call.Text("fun")},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			return running(j, a.Text("fun")), nil
		},
	}, {
		Name: "saltutil.find_job", Doc: "Describe a running job. It never waits for the device.", Params: jid,
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			if found := find(j, a.Text("jid")); found != nil {
				return describe(found), nil
			}
			return value.NewDict(0), nil
		},
	}, {
		Name: "saltutil.signal_job", Doc: "Stop a job, as `term_job` does. Only the signals that end a process are taken.",
		Params: call.Params{call.Text("jid"), call.Int("sig")},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			switch sig := syscall.Signal(a.Int("sig")); sig {
			case syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM:
				return stop(j, find(j, a.Text("jid")), sig), nil
			}
			return nil, call.Invalid("a job is no process here: it can only be ended, with signal 2, 9 or 15")
		},
	}}
	for verb, sig := range map[string]syscall.Signal{"term": syscall.SIGTERM, "kill": syscall.SIGKILL} {
		funcs = append(funcs, call.Func{
			Name: "saltutil." + verb + "_job", Doc: "Stop a job. A change that it has begun is finished or undone, and it returns an error.", Params: jid,
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return stop(j, find(j, a.Text("jid")), sig), nil
			},
		}, call.Func{
			Name: "saltutil." + verb + "_all_jobs", Doc: "Stop all of the minion's jobs.",
			Run: func(_ context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				reports := value.NewList()
				for _, other := range others(j) {
					reports.Append(stop(j, other, sig))
				}
				return reports, nil
			},
		})
	}
	return funcs
}

// others returns the minion's jobs, less the one that asks.
func others(j *call.Job) (jobs []*call.Job) {
	for _, other := range j.Minion.Running() {
		if other.Request != j.Request {
			jobs = append(jobs, other)
		}
	}
	return jobs
}

func find(j *call.Job, jid string) *call.Job {
	for _, other := range others(j) {
		if other.JID == jid {
			return other
		}
	}
	return nil
}

func running(j *call.Job, glob string) *value.List {
	jobs := value.NewList()
	for _, other := range others(j) {
		if other.Runs(glob) {
			jobs.Append(describe(other))
		}
	}
	return jobs
}

func describe(j *call.Job) *value.Dict {
	description := value.DictOf("pid", os.Getpid())
	description.Update(j.Load.Copy())
	return description
}

func stop(by, job *call.Job, sig syscall.Signal) string {
	if job == nil {
		return ""
	}
	job.Cancel(fmt.Errorf("the job was stopped by job %s", by.JID))
	return fmt.Sprintf("Signal %d sent to job %s at pid %d", sig, job.JID, os.Getpid())
}
