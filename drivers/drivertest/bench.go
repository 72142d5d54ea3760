package drivertest

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/internal/value"
)

// sizeVariable makes a benchmark's process serve a device of that size instead.
const sizeVariable = "DRIVERTEST_SERVE"

// benchTimeout is the wait for one reply, which NAPALM takes minutes to read on a large device.
const benchTimeout = 20 * time.Minute

// tenthOf is the size whose times, beside those of the large one, show how a getter grows.
func tenthOf(s sim.Size) sim.Size {
	return sim.Size{Interfaces: s.Interfaces / 10, MACs: s.MACs / 10, ARPs: s.ARPs / 10, Peers: s.Peers / 10}
}

// BenchmarkGetters gives each getter's CPU time on a small device, a large one
// and a tenth of that, and on the first two NAPALM's. The device runs in a
// process of its own, so that neither includes the simulator's.
func BenchmarkGetters(b *testing.B, s Suite, c Comparison) {
	if size := os.Getenv(sizeVariable); size != "" {
		s.serve(b, size)
		return
	}
	benchmark := b.Name()
	for _, size := range []string{"small", "tenth", "large"} {
		b.Run(size, func(b *testing.B) {
			args := startServing(b, benchmark, size)
			target := s.target(b, args)
			target.Settings.Timeout = benchTimeout
			driver := open(b, target)
			var n *napalm
			for _, getter := range drivers.Getters() {
				if !getter.SupportedBy(s.Platform) || c.SetAside[getter.Name] != "" {
					continue
				}
				if n == nil && size != "tenth" {
					if s.Platform.Name != "iosxr_netconf" { // NAPALM hands its arguments to ncclient, which refuses netmiko's.
						args["read_timeout_override"] = benchTimeout.Seconds()
					}
					n = s.startNAPALM(b, args)
				}
				b.Run(getter.Name, func(b *testing.B) {
					ours := benchmarkGetter(b, driver, getter.Name, c.args(getter.Name))
					if n == nil {
						return
					}
					switch theirs := n.measure(b, getter.Name, c.args(getter.Name)); {
					case theirs.Error != "":
						b.Log("NAPALM failed:", theirs.Error)
						n = nil // Its session may be in the middle of a reply.
					case !theirs.Missing:
						b.ReportMetric(theirs.CPU*1000, "napalm-cpu-ms/op")
						b.ReportMetric(theirs.CPU/ours, "times-less-cpu")
					}
				})
			}
		})
	}
}

// benchmarkGetter returns the CPU-seconds of one call, up to the value that a job returns.
func benchmarkGetter(b *testing.B, driver drivers.Driver, name string, args map[string]any) float64 {
	b.ReportAllocs()
	debug.FreeOSMemory()              // Collecting and releasing the last getter's garbage is not this one's cost.
	callGetter(b, driver, name, args) // The first call compiles patterns, which a proxy pays for once.
	before := cpuTime(b)
	for b.Loop() {
		value.Of(callGetter(b, driver, name, args))
	}
	seconds := (cpuTime(b) - before).Seconds() / float64(b.N)
	b.ReportMetric(seconds*1000, "cpu-ms/op")
	return seconds
}

// measure gives the mean of the calls after the first, at least three and for at least half a second.
// It gives the first alone if that takes so long that warming up is no part of it.
func (n *napalm) measure(b *testing.B, method string, args map[string]any) answer {
	mean := n.try(b, method, args)
	if mean.CPU < 1 && mean.Error == "" && !mean.Missing {
		total, calls := 0.0, 0
		for started := time.Now(); calls < 3 || time.Since(started) < time.Second/2; calls++ {
			total += n.call(b, method, args).CPU
		}
		mean.CPU = total / float64(calls)
	}
	return mean
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// startServing runs the benchmark again as a server, and returns the optional_args that reach its device.
func startServing(b *testing.B, benchmark, size string) (args map[string]any) {
	server := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^"+strings.ReplaceAll(benchmark, "/", "$/^")+"$", "-test.benchtime=1x")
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
	s.Sim.NoLog, s.Sim.Size = true, map[string]sim.Size{"tenth": tenthOf(sim.Large()), "large": sim.Large()}[size]
	device, _ := s.Start(b)
	must(b, json.NewEncoder(os.Stderr).Encode(s.args(b, device)))
	_, _ = io.Copy(io.Discard, os.Stdin)
}
