// Package drivers is the contract between saltgate and its platforms: a tiny
// Driver, optional capabilities, typed settings, typed results and error kinds.
package drivers

import (
	"context"
	"slices"
	"strings"
)

// Driver is one login to one device. Everything else that a platform can do is
// an optional interface on the same value.
//
// Only Alive and Close are ever called while another method runs. A method
// waits at most Settings.Timeout for each reply and returns soon after its
// context ends. After ErrUnreachable, ErrTimedOut or an ended context, the
// driver is closed and never used again.
type Driver interface {
	// Alive is false once the session is known to be over. It never blocks and
	// sends nothing.
	Alive() bool
	// Close ends the session, without waiting on a device that does not answer.
	Close() error
}

// Prober is a driver that may hold no connection between calls, as over HTTP,
// so that Alive says nothing about the device.
type Prober interface {
	// Probe makes the cheapest request that shows that the device answers.
	Probe(ctx context.Context) error
}

// CLI is a driver that runs operational commands.
type CLI interface {
	// CLI returns what command prints, without echo or prompt.
	CLI(ctx context.Context, command string) (string, error)
}

// Pins remembers the SSH host keys and TLS certificates that one device has shown.
type Pins interface {
	// Check accepts the first key seen at address (host:port) and that same
	// key ever after. Any other is ErrKeyChanged.
	Check(address string, key []byte) error
}

// LoginQueue is Pins that also stand for the limit on a pool's logins.
type LoginQueue interface {
	// AwaitTurn waits for a place among the logins. It returns the pins for that login, and what ends its turn.
	AwaitTurn(ctx context.Context) (_ Pins, end func(), _ error)
}

// LogInAgain runs a further login of an open driver, in its turn among the pool's.
func LogInAgain[T any](ctx context.Context, pins Pins, login func(Pins) (T, error)) (session T, err error) {
	if queue, limited := pins.(LoginQueue); limited {
		var end func()
		if pins, end, err = queue.AwaitTurn(ctx); err != nil {
			return session, err
		}
		defer end()
	}
	return login(pins)
}

// Platform is one kind of device, such as eos.
type Platform struct {
	// Name is the pillar's driver, and Aliases are other names for it.
	Name    string
	Aliases []string
	// Driver is a nil pointer of the type that Open returns. It lets Supports
	// answer without a device.
	Driver Driver
	// ReadArgs takes the platform's optional_args from args into s. Whatever it
	// does not ask for is refused. It may be nil.
	ReadArgs func(s *Settings, args *Args)
	// Open logs in. The context bounds the login only, not the session.
	Open func(ctx context.Context, s Settings, pins Pins) (Driver, error)
}

// Supports reports whether the platform has the capability C.
func Supports[C any](p *Platform) bool {
	_, ok := p.Driver.(C)
	return ok
}

// Registry is a list of platforms.
type Registry []*Platform

// Find returns the platform with that name or alias.
func (r Registry) Find(name string) (*Platform, error) {
	names := make([]string, len(r))
	for i, p := range r {
		if p.Name == name || slices.Contains(p.Aliases, name) {
			return p, nil
		}
		names[i] = p.Name
	}
	slices.Sort(names)
	return nil, Errorf(ErrUnsupported, "unknown driver %q; the drivers are %s", name, strings.Join(names, ", "))
}
