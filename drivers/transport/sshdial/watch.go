package sshdial

import (
	"cmp"
	"context"
	"io"
	"sync/atomic"
	"time"

	"saltgate/drivers"
)

// A Watchdog closes a connection when a context ends or time runs out. That is
// the only way to interrupt a read of an SSH channel, and it also makes sure
// that a late reply is never taken for the next one.
type Watchdog struct {
	timeout     time.Duration
	timer       *time.Timer
	stopContext func() bool
	// verdict is nil until the first of a timeout, the context's end and Stop.
	verdict atomic.Pointer[error]
}

// Watch starts a watchdog. A timeout of zero is drivers.DefaultTimeout.
func Watch(ctx context.Context, timeout time.Duration, conn io.Closer) *Watchdog {
	w := &Watchdog{timeout: cmp.Or(timeout, drivers.DefaultTimeout)}
	cut := func(err error) {
		if w.verdict.CompareAndSwap(nil, &err) {
			_ = conn.Close()
		}
	}
	interrupt := func() { cut(drivers.Errorf(drivers.ErrTimedOut, "%w", context.Cause(ctx))) }
	if ctx.Err() != nil {
		interrupt() // Now, so that nothing is sent.
	}
	w.timer = time.AfterFunc(w.timeout, func() { cut(drivers.Errorf(drivers.ErrTimedOut, "timed out after %v", w.timeout)) })
	w.stopContext = context.AfterFunc(ctx, interrupt)
	return w
}

// Reset gives the connection its full time again.
func (w *Watchdog) Reset() { w.timer.Reset(w.timeout) }

// Stop ends the watch. If the watchdog has closed the connection, it returns
// an ErrTimedOut that says why.
func (w *Watchdog) Stop() error {
	w.timer.Stop()
	w.stopContext()
	w.verdict.CompareAndSwap(nil, new(error))
	return *w.verdict.Load()
}
