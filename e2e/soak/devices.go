package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	ios "saltgate/drivers/ios/sim"
	"saltgate/e2e/lab"
)

// device is a simulated switch that notes each change that is ever in force on it.
type device struct {
	*sim.Device

	mu sync.Mutex
	// marks are the changes that it has not been asked about yet, and last is the latest.
	marks []string
	last  string

	// applied holds the mark that each job left, by the job's number. It belongs to the run.
	applied map[int]string
}

// startDevice gives a switch without a candidate store over SSH, or one with over HTTPS, by turns.
func startDevice(t lab.T, m *lab.Master, n int) *device {
	t.Helper()
	d, name := &device{applied: map[int]string{}}, fmt.Sprint("soak", n)
	d.Device = m.AddDevice(t, []*sim.Personality{ios.Personality, eos.Personality}[n%2],
		sim.Options{Name: name, NoLog: true, Size: sim.Size{Interfaces: 2}, Observe: d.observe},
		lab.Map{"owner": name, "proxy": lab.Map{"timeout": 10}})
	d.SetLatency(5 * time.Millisecond)
	return d
}

func (d *device) observe(machine sim.Machine) {
	_, rest, _ := strings.Cut(machine.Running(), markPrefix)
	mark, _, _ := strings.Cut(rest, "\n")
	d.mu.Lock()
	defer d.mu.Unlock()
	if mark != "" && mark != d.last {
		d.marks, d.last = append(d.marks, mark), mark
	}
}

func (d *device) takeMarks() (marks []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	marks, d.marks = d.marks, nil
	return marks
}

func (d *device) keepsASession() bool { return d.Personality.Protocol == sim.SSH }

// troubleDevices has each device fail about twice a minute, until calm is called.
func troubleDevices(devices map[string]*device, ids []string, seed uint64) (calm func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var troubles sync.WaitGroup
	for i, id := range ids {
		random := rand.New(rand.NewPCG(seed, uint64(i)+1))
		wait := func(most time.Duration) bool {
			select {
			case <-time.After(time.Duration(random.Int64N(int64(most)))):
			case <-ctx.Done():
			}
			return ctx.Err() == nil
		}
		troubles.Go(func() {
			for wait(40 * time.Second) {
				devices[id].trouble(random, func() { wait(20 * time.Second) })
			}
		})
	}
	return func() {
		cancel()
		troubles.Wait()
	}
}

// trouble makes the device fail in one way, and mends it after a while.
func (d *device) trouble(random *rand.Rand, while func()) {
	defer d.ClearFaults()
	defer d.SetDown(false)
	fault := sim.Fault{Action: sim.Hang, Nth: 1 + random.IntN(20), After: random.IntN(2) == 0}
	switch random.IntN(5) {
	case 0:
		d.DropConnections()
	case 1:
		d.SetDown(true)
		d.Reboot()
	case 2:
		fault.Action = sim.Drop
		d.Inject(fault)
	default:
		d.Inject(fault)
	}
	while()
}
