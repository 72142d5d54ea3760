package sim

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
)

// The account of a device whose Options name none.
const (
	DefaultUser     = "admin"
	DefaultPassword = "sim-Pa55word"
)

// Host is the address that every device listens on.
const Host = "127.0.0.1"

// maxLogged bounds the command log of a device that runs for days.
const maxLogged = 1 << 17

// Options describe one device. All are optional.
type Options struct {
	// Name is the hostname on delivery. The serial number and the keys follow
	// from it, so they are the same after a restart.
	Name           string
	User, Password string
	// Enable, if set, is the secret that a personality asks for before privileged mode.
	Enable string
	Size   Size
	// Port is where the personality's own protocol listens; 0 picks a free one.
	Port int
	// NoLog keeps no command log.
	NoLog bool
	// Observe, if set, is shown the machine after all that may have changed it, under the device's lock.
	Observe func(Machine)
}

// Device is one simulated device.
type Device struct {
	Options
	Serial      string
	Personality *Personality

	sshPort int
	clock   clock
	latency atomic.Int64
	serving sync.WaitGroup

	// state is the device's lock, which guards the machine.
	state   sync.Mutex
	machine Machine

	// mu guards the rest. It may be taken while state is held, not the other way round.
	mu        sync.Mutex
	listeners map[Protocol]net.Listener
	conns     map[*conn]struct{}
	password  string
	keys      *keys
	faults    []*armedFault
	log       []string
	logins    int
	refused   int
	lockOut   string
	down      bool
	closed    bool
}

// Start returns a device that listens on its personality's protocol.
func Start(p *Personality, o Options) (*Device, error) {
	o.Name = cmp.Or(o.Name, p.DeviceName(1))
	o.User, o.Password = cmp.Or(o.User, DefaultUser), cmp.Or(o.Password, DefaultPassword)
	o.Size = o.Size.orSmall()
	sum := sha256.Sum256([]byte(o.Name))
	d := &Device{
		Options:     o,
		Serial:      fmt.Sprintf("SIM%X", sum[:6]),
		Personality: p,
		listeners:   map[Protocol]net.Listener{},
		conns:       map[*conn]struct{}{},
		password:    o.Password,
		keys:        newKeys(sum),
	}
	d.clock.boot()
	d.Locked(func() { d.machine = p.New(d) })
	port, err := d.listen(p.Protocol, o.Port)
	d.Port = port
	if err == nil && p.SSHPortArg != "" {
		d.sshPort, err = d.Listen(SSH)
	}
	return d, err
}

// Listen returns the port on which the device speaks protocol, opening it if need be.
func (d *Device) Listen(protocol Protocol) (int, error) { return d.listen(protocol, 0) }

// Close stops the device and waits for its sessions to end.
func (d *Device) Close() {
	d.mu.Lock()
	d.closed = true
	for _, l := range d.listeners {
		l.Close()
	}
	d.mu.Unlock()
	d.DropConnections()
	d.clock.stopAll()
	d.serving.Wait()
}

// Locked runs f under the device's lock.
func (d *Device) Locked(f func()) {
	d.state.Lock()
	defer d.state.Unlock()
	if f(); d.Observe != nil {
		d.Observe(d.machine)
	}
}

// Machine returns what the personality made. Use it inside Locked.
func (d *Device) Machine() Machine { return d.machine }

// Running returns the running configuration.
func (d *Device) Running() (config string) {
	d.Locked(func() { config = d.machine.Running() })
	return config
}

// ConfigLocked reports whether a lock or an unfinished candidate is left on the device.
func (d *Device) ConfigLocked() (locked bool) {
	d.Locked(func() { locked = d.machine.Locked() })
	return locked
}

// Commands returns the commands received since the last ClearCommands, oldest first.
func (d *Device) Commands() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.log)
}

// ClearCommands empties the command log.
func (d *Device) ClearCommands() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.log = nil
}

// Logins counts the logins accepted and the passwords refused. Over HTTP, each request is a login.
func (d *Device) Logins() (accepted, refused int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.logins, d.refused
}

// Connections counts the open connections.
func (d *Device) Connections() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.conns)
}

// OptionalArgs returns the optional_args that reach the device.
func (d *Device) OptionalArgs() map[string]any {
	args := map[string]any{"port": d.Port}
	if d.Enable != "" {
		args["secret"] = d.Enable
	}
	if d.sshPort != 0 {
		args[d.Personality.SSHPortArg] = d.sshPort
	}
	maps.Copy(args, d.Personality.OptionalArgs)
	return args
}

// Pillar returns the value of the proxy key in the pillar of the device's minion.
func (d *Device) Pillar() map[string]any {
	if d.Personality.Pillar != nil {
		return d.Personality.Pillar(d)
	}
	return map[string]any{
		"proxytype":     "napalm",
		"driver":        d.Personality.Name,
		"host":          Host,
		"username":      d.User,
		"passwd":        d.Password,
		"optional_args": d.OptionalArgs(),
	}
}

func (d *Device) login(user, password string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if user != d.User || password != d.password {
		d.refused++
		return false
	}
	d.logins++
	return true
}
