// Command bench measures saltgate beside salt-proxy and deltaproxy, and alone
// on large and distant fleets. It writes each figure into docs/performance.md
// as soon as it has it. Run it with `make bench`.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"saltgate/e2e/lab"
)

// The master's pillars take most of a run. So above these sizes a job has one turn, and there is no restart.
const mostForTurns, mostForRestart = 100, 1000

type bench struct {
	bin     string
	page    page
	devices int
	turns   int
	sizes   []int
	idle    time.Duration
	farSize int
	farAway time.Duration
	// measured holds the trials so far, so that two sections can share one.
	measured map[trial]*result
	// faults are saltgate's failures and wrong answers. A peer's are only reported.
	faults []error
}

func main() {
	log.SetFlags(log.Ltime)
	b := &bench{measured: map[trial]*result{}}
	sections := b.sections()
	chosen := pflag.StringSlice("sections", []string{"peers", "far", "scale"}, "what to run, of peers, far, scale, tools and calls")
	pflag.StringVar(&b.bin, "bin", "bin", "the `folder` that holds saltgate and saltgate-sim")
	pflag.StringVar((*string)(&b.page), "page", "docs/performance.md", "the `file` whose tables are rewritten; the picture goes beside it")
	pflag.IntVar(&b.devices, "devices", 40, "peers: the number of switches")
	pflag.IntVar(&b.turns, "turns", 3, "how often each job runs, on up to 100 switches")
	pflag.IntSliceVar(&b.sizes, "sizes", []int{1, 1000, 10000}, "scale: the numbers of switches")
	pflag.DurationVar(&b.idle, "idle", 2*time.Minute, "scale: how long the largest fleet is watched at rest; Go collects garbage every two minutes")
	pflag.IntVar(&b.farSize, "far-devices", 1000, "far: the number of switches")
	pflag.DurationVar(&b.farAway, "far-delay", 150*time.Millisecond, "far: the round trip to the master and to each switch")
	pflag.Parse()

	var err error
	if b.bin, err = filepath.Abs(b.bin); err != nil {
		log.Fatal(err)
	}
	if len(b.sizes) == 0 || slices.Min(append([]int{b.devices, b.turns, b.farSize}, b.sizes...)) < 1 {
		log.Fatal("sizes and turns must be at least 1")
	}
	for _, name := range *chosen {
		if sections[name] == nil {
			log.Fatalf("there is no section %q; see --help", name)
		}
		if _, _, err := b.page.around(name); err != nil {
			log.Fatal(err)
		}
	}
	for _, name := range *chosen {
		b.faults = append(b.faults, sections[name]())
	}
	if err := errors.Join(b.faults...); err != nil {
		log.Fatal(err)
	}
	log.Print("wrote ", b.page)
}

func (b *bench) sections() map[string]func() error {
	return map[string]func() error{"peers": b.peers, "far": b.far, "scale": b.scale, "tools": b.tools, "calls": b.calls}
}

func (b *bench) peers() error {
	var trials []trial
	for _, who := range []contender{stock, deltaproxy, saltgate} {
		trials = append(trials, b.trial(who, b.devices))
	}
	return b.run(trials, func(results []*result) error {
		svg := filepath.Join(filepath.Dir(string(b.page)), "benchmark.svg")
		return errors.Join(b.page.write("peers", peersTable(results)), os.WriteFile(svg, []byte(picture(results)), 0o644))
	})
}

func (b *bench) far() error {
	away := b.trial(saltgate, b.farSize)
	away.roundTrip = b.farAway
	return b.run([]trial{b.alone(b.farSize), away}, func(results []*result) error { return b.page.write("far", farTable(results)) })
}

func (b *bench) scale() error {
	var trials []trial
	for _, size := range b.sizes {
		trials = append(trials, b.alone(size))
	}
	return b.run(trials, func(results []*result) error { return b.page.write("scale", scaleTable(results)) })
}

func (b *bench) trial(who contender, size int) trial {
	if size > mostForTurns {
		return trial{who: who, size: size, turns: 1}
	}
	return trial{who: who, size: size, turns: b.turns}
}

func (b *bench) alone(size int) trial {
	tr := b.trial(saltgate, size)
	tr.restart = size <= mostForRestart
	if size == slices.Max(b.sizes) {
		tr.idle = b.idle
	}
	return tr
}

// run measures each trial that has not been, and has report write the results after every step.
func (b *bench) run(trials []trial, report func([]*result) error) error {
	results := make([]*result, len(trials))
	for i, tr := range trials {
		if results[i] = b.measured[tr]; results[i] == nil {
			results[i] = &result{trial: tr}
		}
	}
	for _, r := range results {
		if b.measured[r.trial] != nil {
			continue
		}
		log.Print(r.trial)
		scope := &lab.Scope{Log: logWriter{}}
		ended := make(chan error, 1)
		go func() {
			ended <- scope.Try(func() { r.measure(scope, b.bin, func() { lab.Check(scope, report(results)) }) })
		}()
		if r.failure = await(ended); errors.Is(r.failure, errInterrupted) {
			log.Fatal(errors.Join(errInterrupted, scope.Close()))
		}
		if r.failure = errors.Join(r.failure, scope.Close()); r.failure != nil {
			log.Print("  FAILED: ", r.failure)
		}
		if r.who == saltgate && (r.failure != nil || r.wrong > 0) {
			b.faults = append(b.faults, fmt.Errorf("%s: %s", r.trial, r.verdict()))
		}
		b.measured[r.trial] = r
	}
	return report(results)
}

var errInterrupted = errors.New("interrupted")

// await catches an interrupt, so that a trial's files can be removed.
func await(ended <-chan error) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	select {
	case err := <-ended:
		return err
	case <-interrupted.Done():
		return errInterrupted
	}
}

// logWriter gives the lab's lines the time of day.
type logWriter struct{}

func (logWriter) Write(line []byte) (int, error) { return len(line), log.Output(0, string(line)) }
