// Package lab runs real Salt masters, stock proxies and saltgate on loopback,
// under a temporary root and without privileges, for the end-to-end tests, the
// demo and the benchmarks. Whatever it starts ends with the T that started it,
// and with this process however that ends.
package lab

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"saltgate/internal/wait"
)

// patience bounds every wait.
const patience = wait.Patience

// T is the part of testing.TB that the lab needs. Outside a test it is a Scope.
type T interface {
	Helper()
	Cleanup(func())
	Failed() bool
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
}

// Scope is a T for a program, or for what several tests share.
type Scope struct {
	Log io.Writer

	mu       sync.Mutex
	cleanups []func()
	failed   bool
}

type failure struct{ error }

// Try runs f, and returns the first failure in it.
func (s *Scope) Try(f func()) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failure:
			err = p.error
		default:
			panic(p)
		}
	}()
	f()
	return nil
}

// Close stops all that was started in the scope, the latest first.
func (s *Scope) Close() (err error) {
	s.mu.Lock()
	cleanups := s.cleanups
	s.cleanups = nil
	s.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		if failed := s.Try(cleanup); err == nil {
			err = failed
		}
	}
	return err
}

// Helper does nothing.
func (*Scope) Helper() {}

// Cleanup has Close call f.
func (s *Scope) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, f)
}

// Failed reports whether Fatalf was called.
func (s *Scope) Failed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failed
}

// Fatalf ends the Try that it is called in.
func (s *Scope) Fatalf(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failed = true
	panic(failure{fmt.Errorf(format, args...)})
}

// Logf writes a line to Log.
func (s *Scope) Logf(format string, args ...any) { fmt.Fprintf(s.Log, format+"\n", args...) }

// Check fails t if err is set.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// TempDir is a folder whose path, unlike a test's own, is short enough for Unix sockets below it.
func TempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "lab")
	Check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// WriteFile writes a private file, and the folders above it.
func WriteFile(t T, path, text string) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Check(t, os.WriteFile(path, []byte(text), 0o600))
}

// FreePort returns a loopback port that nothing listens on. It is below those
// that the system hands out, so no simulated device or connection takes it meanwhile.
func FreePort(t T) (port int) {
	t.Helper()
	wait.Until(t, "a port is free", func() bool {
		port = 12000 + rand.N(20000)
		listener, err := net.Listen("tcp", loopback(port))
		return err == nil && listener.Close() == nil
	})
	return port
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }
