// Package judge finds what tests and the demo measure saltgate against: the
// real Salt installations, and the device recordings.
package judge

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Salt names a virtual environment that `make judges` installs.
type Salt string

// The judges. Both hold NAPALM; 3008 also holds saltext-napalm.
const (
	Salt3008 Salt = "salt3008"
	Salt3006 Salt = "salt3006"
)

// Cache returns the folder that holds the judges, and whatever else is costly to make.
func Cache() (string, error) {
	if cache := os.Getenv("SALTGATE_CACHE"); cache != "" {
		return cache, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".cache", "saltgate"), err
}

// Program returns the path of one of the judge's programs, such as "python" or "salt-master".
func (s Salt) Program(name string) (string, error) {
	cache, err := Cache()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, string(s), "bin", name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is not installed, run `make judges`: %w", s, err)
	}
	return path, nil
}

// Python returns the judge's interpreter. It skips the test under -short, and
// otherwise fails it if the judge is missing.
func (s Salt) Python(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the tests that run Python")
	}
	path, err := s.Program("python")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Recordings returns the folder of NAPALM's device recordings, or skips the test.
func Recordings(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("RECORDINGS")
	if dir == "" {
		t.Skip("RECORDINGS is not set")
	}
	return dir
}
