// Package sim runs simulated network devices on loopback, over real SSH,
// telnet and HTTP. It supplies the servers, the clock and the faults; each
// platform supplies a Personality that says what its devices answer.
package sim

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strings"
)

// Protocol is a way to reach a device.
type Protocol string

// The protocols. SSH also carries exec requests and subsystems.
const (
	SSH    Protocol = "ssh"
	Telnet Protocol = "telnet"
	HTTP   Protocol = "http"
	HTTPS  Protocol = "https"
)

// Personality is one platform's simulated side.
type Personality struct {
	// Name is the pillar's driver.
	Name string
	// Protocol is the one that the driver uses by default.
	Protocol Protocol
	// OptionalArgs are the pillar's optional_args, apart from the port.
	OptionalArgs map[string]any
	// SSHPortArg, if set, is the optional argument for the SSH port of a driver that also copies files.
	SSHPortArg string
	// Pillar, if set, gives the proxy mapping of a device whose proxytype is not napalm.
	Pillar func(d *Device) map[string]any
	// New returns the state of a device that has just been delivered.
	New func(d *Device) Machine
}

// DeviceName returns the name of the platform's nth device, such as ios1.
func (p *Personality) DeviceName(n int) string {
	return fmt.Sprint(strings.ReplaceAll(p.Name, "_", "-"), n)
}

// Machine is one device's state. It answers on a protocol by also being a
// Shell, an Executor, a Subsystems or an http.Handler.
//
// Its own methods, those of a CommandLine, timers, and whatever is passed to
// Session.Do or Device.Locked run one at a time, under the device's lock.
// Exec, Subsystem and ServeHTTP run outside it.
type Machine interface {
	// Running returns the running configuration, with nothing in it that
	// changes by itself, such as the time.
	Running() string
	// Locked reports whether a lock or an unfinished candidate would be in
	// the way of somebody else's change.
	Locked() bool
}

// Shell is a machine with a command line, over SSH and telnet.
type Shell interface {
	// Shell starts a user's command line.
	Shell(t *Terminal) CommandLine
}

// Executor is a machine that takes SSH exec requests, such as scp.
type Executor interface {
	// Exec returns the exit status.
	Exec(s *Stream, command string) int
}

// Subsystems is a machine with SSH subsystems, such as netconf.
type Subsystems interface {
	// Subsystem returns what serves the named one, or nil.
	Subsystem(name string) func(*Stream)
}

// Rebooter is a machine that loses something at a reboot. Its connections and
// timers are gone by the time Reboot is called.
type Rebooter interface {
	Reboot()
}

// Size is the number of rows in a device's tables. A field left at zero
// becomes that of a small device.
type Size struct {
	Interfaces, MACs, ARPs, Peers int
}

// Large returns the size at which getters are benchmarked.
func Large() Size { return Size{Interfaces: 500, MACs: 100_000, ARPs: 100_000, Peers: 1000} }

func (s Size) orSmall() Size {
	return Size{cmp.Or(s.Interfaces, 48), cmp.Or(s.MACs, 8), cmp.Or(s.ARPs, 8), cmp.Or(s.Peers, 2)}
}

// MAC returns the nth of 2^24 distinct hardware addresses.
func MAC(n int) net.HardwareAddr {
	return net.HardwareAddr{0x02, 0x1c, 0x73, byte(n >> 16), byte(n >> 8), byte(n)}
}

// DottedMAC returns MAC(n) in the form 021c.7300.0001.
func DottedMAC(n int) string {
	m := []byte(MAC(n))
	return fmt.Sprintf("%x.%x.%x", m[:2], m[2:4], m[4:])
}

// IPv4 returns the nth host address in 10.0.0.0/8, counting from 0.
func IPv4(n int) netip.Addr {
	return netip.AddrFrom4([4]byte{10, byte(n / 250 >> 8), byte(n / 250), byte(n%250 + 1)})
}
