package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"saltgate/e2e/lab"
)

// settling is the pause before an idle gateway is measured. HTTP connections close within it.
const settling = 40 * time.Second

// trial is one contender on one fleet.
type trial struct {
	who  contender
	size int
	// roundTrip is added towards the master and every device.
	roundTrip time.Duration
	// turns is how often each job runs.
	turns int
	// idle, if set, is how long the contender is then watched at rest.
	idle    time.Duration
	restart bool
}

func (tr trial) String() string {
	text := fmt.Sprintf("%s with %s switches", tr.who, count(tr.size))
	if tr.roundTrip > 0 {
		text += fmt.Sprintf(", %v away", tr.roundTrip)
	}
	return text
}

// cost is what a start or a job took.
type cost struct {
	wall time.Duration
	// cpu is the contender's, for each device.
	cpu time.Duration
	// floor is the wall time that the others' CPU time alone accounts for.
	floor time.Duration
}

func (c cost) String() string {
	return fmt.Sprintf("%s (the others need %s), %s of CPU each", duration(c.wall), duration(c.floor), duration(c.cpu))
}

type startResult struct {
	cost
	pillars int
}

func (s startResult) String() string { return fmt.Sprintf("%s, %d pillars", s.cost, s.pillars) }

// result holds as much of a trial as has been measured. The rest is zero.
type result struct {
	trial
	first, again startResult
	// jobs has the median turn of each.
	jobs         map[string]cost
	asked, wrong int
	// memory, and its part that is data, are taken right after the last job, and restMemory after the rest.
	memory, data, restMemory int
	restCPU                  time.Duration
	failure                  error
}

// measure fills in the result, and calls save after each step.
func (r *result) measure(t lab.T, bin string, save func()) {
	s := startSite(t, bin, r.trial)
	r.first = s.start(func() { s.launch(bin) })
	r.jobs = map[string]cost{}
	for _, j := range jobs {
		save()
		var turns []cost
		for turn := range r.turns {
			spent, asked, wrong := s.run(j, turn+1)
			turns, r.asked, r.wrong = append(turns, spent), r.asked+asked, r.wrong+wrong
		}
		r.jobs[j.fun] = median(turns)
	}
	r.memory, r.data = s.memory()
	t.Logf("  %s of memory, of which %s is data", megabytes(r.memory), megabytes(r.data))
	if save(); r.idle > 0 {
		t.Logf("  resting for %v", settling+r.idle)
		time.Sleep(settling)
		before := s.ownCPU()
		time.Sleep(r.idle)
		r.restCPU = s.ownCPU() - before
		r.restMemory, _ = s.memory()
		t.Logf("  %s of memory and %s of CPU at rest", megabytes(r.restMemory), duration(r.restCPU))
	}
	if save(); r.restart {
		r.again = s.start(s.relaunch)
	}
}

// median goes by the wall time for that and its floor, and by itself for the CPU time.
func median(turns []cost) cost {
	middle := func(by func(cost) time.Duration) cost {
		return slices.SortedFunc(slices.Values(turns), func(a, b cost) int { return cmp.Compare(by(a), by(b)) })[len(turns)/2]
	}
	typical := middle(func(c cost) time.Duration { return c.wall })
	typical.cpu = middle(func(c cost) time.Duration { return c.cpu }).cpu
	return typical
}
