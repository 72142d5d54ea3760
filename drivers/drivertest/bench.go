package drivertest

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/internal/msgpack"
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
	for _, size := range []string{"small", "large", "tenth"} {
		b.Run(size, func(b *testing.B) {
			args := startServing(b, benchmark, size)
			target := s.target(b, args)
			target.Settings.Timeout = benchTimeout
			driver := open(b, target)
			var n *napalm
			for _, getter := range longTablesLast() {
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
					if err := benchmarkGetter(b, driver, n, getter.Name, c.args(getter.Name)); err != nil {
						b.Log("NAPALM failed:", err)
						n = nil // Its session may be in the middle of a reply.
					}
				})
			}
		})
	}
}

// longTablesLast returns the getters. A heap of 100,000 rows changes what later calls cost: Go
// goes on giving memory back and asking for it again, and Python no longer has to ask.
func longTablesLast() []drivers.Getter {
	var short, long []drivers.Getter
	for _, getter := range drivers.Getters() {
		if getter.Name == "get_arp_table" || getter.Name == "get_mac_address_table" {
			long = append(long, getter)
		} else {
			short = append(short, getter)
		}
	}
	return append(short, long...)
}

// cost is some calls, and their CPU-seconds.
type cost struct {
	Calls int
	CPU   float64
}

func (c cost) milliseconds() float64 { return 1000 * c.CPU / float64(c.Calls) }

// benchmarkGetter times calls up to the bytes that are sealed for the master. An iteration
// is a turn for us and one for NAPALM, if n is not nil, so that both meet the same load.
func benchmarkGetter(b *testing.B, driver drivers.Driver, n *napalm, name string, args map[string]any) error {
	const turn = 100 * time.Millisecond
	call := func() {
		must(b, msgpack.Lend(&value.Typed{Result: callGetter(b, driver, name, args)}, func([]byte) {}))
	}
	theirTurn := func(length time.Duration) (a answer) {
		if n != nil {
			a = n.ask(b, map[string]any{"method": name, "args": args, "seconds": length.Seconds()})
		}
		return a
	}
	debug.FreeOSMemory() // Collecting and releasing the last getter's garbage is not this one's cost.
	// A first call compiles patterns, which a proxy pays for once. It counts only if it takes so long that this is no part of it.
	call()
	first := theirTurn(0)
	if first.Error != "" {
		return errors.New(first.Error)
	}
	var ours, theirs cost
	if first.Missing || first.CPU > 1 {
		theirs, n = first.cost, nil
	}
	started := cpuTime(b)
	for b.Loop() {
		for end := time.Now().Add(turn); time.Now().Before(end); ours.Calls++ {
			call()
		}
		a := theirTurn(turn)
		if a.Error != "" {
			b.Fatal(a.Error)
		}
		theirs = cost{theirs.Calls + a.Calls, theirs.CPU + a.CPU}
	}
	ours.CPU = (cpuTime(b) - started).Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "cpu-ms/call")
	b.ReportMetric(float64(allocatedBy(call)), "B/call")
	if theirs.Calls > 0 {
		b.ReportMetric(theirs.milliseconds(), "napalm-cpu-ms/call")
		b.ReportMetric(theirs.milliseconds()/ours.milliseconds(), "times-less-cpu")
	}
	return nil
}

// allocatedBy returns the bytes that a call takes when it has no buffers to borrow, as a large reply never has.
func allocatedBy(call func()) uint64 {
	runtime.GC()
	runtime.GC() // A sync.Pool takes two collections to empty.
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// startServing runs the benchmark again as a server, and returns the optional_args that reach its device.
func startServing(b *testing.B, benchmark, size string) (args map[string]any) {
	server := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^"+strings.ReplaceAll(benchmark, "/", "$/^")+"$", "-test.benchtime=1x")
	server.Env = append(os.Environ(), sizeVariable+"="+size, "GODEBUG=") // Its traces would go to standard error.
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
