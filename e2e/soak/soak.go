// Package soak keeps one saltgate under constant jobs while its devices, its
// master and the process itself fail, and checks that nothing goes astray.
package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"saltgate/e2e/lab"
)

// Options describe a run.
type Options struct {
	// Saltgate is the program's path.
	Saltgate string
	Devices  int
	// Length is how long the faults go on. Starting and the last checks come on top.
	Length time.Duration
	Seed   uint64
}

// run is one soak. Only the goroutine of Run uses it.
type run struct {
	Options
	t       lab.T
	random  *rand.Rand
	master  *lab.Master
	proxy   *lab.Proxy
	metrics string
	ids     []string
	devices map[string]*device
	// sent holds the jobs by their ids, and returns collects their answers.
	sent    map[string]job
	returns *lab.Watcher
	// worked and failed count the answers.
	worked, failed int
	// sentAtKill is how many jobs had been sent when the running process started.
	sentAtKill int
}

// Run fails t at the first thing that is wrong.
func Run(t lab.T, opts Options) {
	t.Helper()
	r := start(t, opts)
	before := r.rest()
	t.Logf("at the start: %s", before)
	r.storm()
	r.endsWhereItBegan(before)
	r.checkRuns()
	r.checkFiles()
	t.Logf("%d jobs, with %d answers that worked and %d that told of a failure", len(r.sent), r.worked, r.failed)
}

func start(t lab.T, opts Options) *run {
	t.Helper()
	r := &run{
		Options: opts, t: t, random: rand.New(rand.NewPCG(opts.Seed, 0)),
		devices: map[string]*device{}, sent: map[string]job{}, metrics: fmt.Sprint("127.0.0.1:", lab.FreePort(t)),
	}
	// The master changes its key at its next loop.
	r.master = lab.StartMaster(t, lab.MasterOptions{Config: lab.Map{"loop_interval": 3}})
	r.master.Serve(t, map[string]string{"soak.jinja": template, "soak.sls": state})
	r.returns = r.master.Watch(t, "salt/job/")
	for n := range opts.Devices {
		d := startDevice(t, r.master, n)
		r.ids, r.devices[d.Name] = append(r.ids, d.Name), d
	}
	// Jobs go on while it starts again.
	r.proxy = r.master.StartProxy(t, opts.Saltgate, lab.ProxyOptions{
		ID: "control", Members: r.ids, NoWait: true, Args: []string{"--pprof", "--metrics-listen", r.metrics},
	})
	r.master.WaitAnswering(t, r.ids...)
	return r
}

// leastJobs is how many jobs the last process gets however slow the machine is, so that a leak shows.
const leastJobs = 40

// blow is a fault of the master or of saltgate.
type blow struct {
	// at is the share of the run after which it is due.
	at     float64
	what   string
	strike func()
}

// storm sends jobs and faults for the length of the run.
func (r *run) storm() {
	rotate, restart := func() { r.master.Rotate(r.t) }, func() { r.master.Restart(r.t) }
	// A kill would hide a leak, so the last process has to live through most of the run.
	blows := []blow{
		{0.05, "killing saltgate", r.kill}, {0.15, "rotating the master's key", rotate}, {0.2, "killing saltgate", r.kill},
		{0.3, "killing saltgate", r.kill}, {0.5, "restarting the master", restart}, {0.8, "rotating the master's key", rotate},
	}
	calm := troubleDevices(r.devices, r.ids, r.Seed)
	defer calm()
	for began := time.Now(); len(blows) > 0 || time.Since(began) < r.Length || len(r.sent) < r.sentAtKill+leastJobs; {
		r.work(kinds[r.random.IntN(len(kinds))], r.sample())
		if len(blows) > 0 && time.Since(began).Seconds() > blows[0].at*r.Length.Seconds() {
			r.t.Logf("after %s: %s", time.Since(began).Round(time.Second), blows[0].what)
			// It falls while changes are under way.
			r.send(load, r.sample()).Close()
			time.Sleep(time.Duration(r.random.IntN(300)) * time.Millisecond)
			blows[0].strike()
			blows = blows[1:]
			r.checkFiles()
		}
	}
}

func (r *run) kill() {
	r.checkProcess()
	r.sentAtKill = len(r.sent)
	r.proxy.Restart(r.t)
}

// sample returns up to a hundred ids, or now and then all of them.
func (r *run) sample() []string {
	ids := slices.Clone(r.ids)
	if r.random.IntN(20) == 0 {
		return ids
	}
	r.random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	return ids[:min(len(ids)/2+1, 100)]
}
