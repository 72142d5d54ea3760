package ios_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/ios"
	iossim "saltgate/drivers/ios/sim"
	"saltgate/drivers/transport/pin"
	"saltgate/internal/secret"
)

// BenchmarkIdleSessions gives the memory of an open session, after a small
// reply and after one of 100 kB. The switch runs in a process of its own.
func BenchmarkIdleSessions(b *testing.B) {
	const sessions, serve = 1000, "IOS_TEST_SERVE"
	if os.Getenv(serve) != "" {
		device, err := sim.Start(iossim.Personality, sim.Options{NoLog: true, Size: sim.Size{ARPs: 1500}})
		if err != nil {
			b.Fatal(err)
		}
		fmt.Println("port", device.Port)
		_, _ = io.Copy(io.Discard, os.Stdin)
		b.SkipNow()
	}
	server := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkIdleSessions$")
	server.Env = append(os.Environ(), serve+"=1")
	stop, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	defer func() { stop.Close(); _ = server.Wait() }()
	s := drivers.Settings{Host: sim.Host, User: sim.DefaultUser, Password: secret.New(sim.DefaultPassword), Timeout: drivers.DefaultTimeout}
	for lines := bufio.NewScanner(out); s.Port == 0 && lines.Scan(); {
		_, _ = fmt.Sscanf(lines.Text(), "port %d", &s.Port)
	}
	pins, before := pin.Set{Dir: b.TempDir()}, heldMemory()
	var open []*ios.Driver
	for range sessions {
		d, err := ios.Platform.Open(b.Context(), s, pins)
		if err != nil {
			b.Fatal(err)
		}
		defer d.Close()
		open = append(open, d.(*ios.Driver))
	}
	for _, step := range [][2]string{{"show version", "kB/session"}, {"show arp", "kB/session-after-100kB"}} {
		for _, d := range open {
			if _, err := d.CLI(b.Context(), step[0]); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric((heldMemory()-before)/1000/sessions, step[1])
	}
}

func heldMemory() float64 {
	runtime.GC() // Stacks shrink, and pools empty, by halves.
	debug.FreeOSMemory()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapInuse + m.StackInuse)
}
