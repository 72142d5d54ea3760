package devices

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"saltgate/drivers"
)

// DefaultLogins is the usual limit on a pool's simultaneous logins.
const DefaultLogins = 64

// loginPatience is how long a device that has shown no key keeps its place
// among the logins. Otherwise dead devices would hold up the live ones.
const loginPatience = 2 * time.Second

// Logins limits how many of a pool's devices log in at once.
type Logins struct{ slots *semaphore.Weighted }

// NewLogins returns a limit, which is at least 1.
func NewLogins(limit int) *Logins { return &Logins{semaphore.NewWeighted(int64(max(limit, 1)))} }

// loginSlot is a place among the logins. It stands in for the device's pins,
// to learn that the device is answering.
type loginSlot struct {
	logins   *Logins
	pins     drivers.Pins
	free     func()
	patience *time.Timer
}

func (l *Logins) acquire(ctx context.Context, pins drivers.Pins) (*loginSlot, error) {
	free := func() {}
	if l != nil {
		if l.slots.Acquire(ctx, 1) != nil {
			return nil, context.Cause(ctx)
		}
		free = sync.OnceFunc(func() { l.slots.Release(1) })
	}
	return &loginSlot{l, pins, free, time.AfterFunc(loginPatience, free)}, nil
}

func (s *loginSlot) Check(address string, key []byte) error {
	s.patience.Stop()
	return s.pins.Check(address, key)
}

// AwaitTurn implements drivers.LoginQueue.
func (s *loginSlot) AwaitTurn(ctx context.Context) (drivers.Pins, func(), error) {
	next, err := s.logins.acquire(ctx, s.pins)
	if err != nil {
		return nil, nil, err
	}
	return next, next.release, nil
}

func (s *loginSlot) release() {
	s.patience.Stop()
	s.free()
}
