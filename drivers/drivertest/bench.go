package drivertest

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"saltgate/devices/sim"
	"saltgate/drivers"
)

// sizeVariable makes a benchmark's process serve a device of that size instead.
const sizeVariable = "DRIVERTEST_SERVE"

// BenchmarkGetters times each getter on a small and a large device, and gives
// our CPU time and NAPALM's. The device runs in a process of its own, so that
// neither includes the simulator's. Call it from a top-level benchmark.
func BenchmarkGetters(b *testing.B, s Suite, c Comparison) {
	if size := os.Getenv(sizeVariable); size != "" {
		s.serve(b, size)
		return
	}
	benchmark := b.Name()
	for _, size := range []string{"small", "large"} {
		b.Run(size, func(b *testing.B) {
			args := startServing(b, benchmark, size)
			n, driver := s.startNAPALM(b, args), open(b, s.target(b, args))
			for _, getter := range drivers.Getters() {
				if getter.SupportedBy(s.Platform) && c.SetAside[getter.Name] == "" {
					b.Run(getter.Name, func(b *testing.B) { benchmarkGetter(b, n, driver, getter.Name, c.args(getter.Name)) })
				}
			}
		})
	}
}

func benchmarkGetter(b *testing.B, n *napalm, driver drivers.Driver, name string, args map[string]any) {
	b.ReportAllocs()
	before := cpuTime(b)
	for b.Loop() {
		callGetter(b, driver, name, args)
	}
	ours := (cpuTime(b) - before).Seconds() / float64(b.N)
	b.ReportMetric(ours*1000, "cpu-ms/op")
	// Its first call may compile templates, which a long-running proxy pays for once.
	theirs := n.call(b, name, args)
	if theirs.CPU < 1 {
		theirs = n.call(b, name, args)
	}
	if !theirs.Missing {
		b.ReportMetric(theirs.CPU*1000, "napalm-cpu-ms/op")
		b.ReportMetric(theirs.CPU/ours, "times-less-cpu")
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// startServing runs the benchmark again as a server, and returns the optional_args that reach its device.
func startServing(b *testing.B, benchmark, size string) (args map[string]any) {
	server := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^"+benchmark+"$", "-test.benchtime=1x")
	server.Env = append(os.Environ(), sizeVariable+"="+size)
	keepAlive, err := server.StdinPipe()
	must(b, err)
	// Standard output is the testing package's.
	announced, err := server.StderrPipe()
	must(b, err)
	must(b, server.Start())
	b.Cleanup(func() {
		keepAlive.Close()
		_ = server.Wait()
	})
	must(b, json.NewDecoder(announced).Decode(&args))
	return args
}

func (s Suite) serve(b *testing.B, size string) {
	if s.Sim.NoLog = true; size == "large" {
		s.Sim.Size = sim.Large()
	}
	device, _ := s.Start(b)
	must(b, json.NewEncoder(os.Stderr).Encode(s.args(b, device)))
	_, _ = io.Copy(io.Discard, os.Stdin)
}
