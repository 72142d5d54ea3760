package pin

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/internal/store"
)

const address = "[2001:db8::1]:22"

func check(t *testing.T, s Set, key string, wantChanged bool) {
	t.Helper()
	err := s.Check(address, []byte(key))
	if changed := errors.Is(err, drivers.ErrKeyChanged); changed != wantChanged || (!changed && err != nil) {
		t.Fatalf("Check(%s) = %v, want changed = %v", key, err, wantChanged)
	}
}

func TestAChangedKeyIsRefusedUntilAccepted(t *testing.T) {
	gateway := Set{"sw1", t.TempDir()}
	check(t, gateway, "A", false)
	check(t, gateway, "A", false)
	if err := gateway.Check(address, []byte("B")); err == nil || !strings.HasSuffix(err.Error(), "saltgate hostkey accept sw1") {
		t.Fatalf("got %v", err)
	}
	check(t, gateway, "B", true)

	accepted, err := Set{"sw1", gateway.Dir}.Accept()
	if err != nil || !slices.Equal(accepted, []Change{{address, fingerprint([]byte("A")), fingerprint([]byte("B"))}}) {
		t.Fatalf("Accept = %v, %v", accepted, err)
	}
	check(t, gateway, "B", false)
	check(t, gateway, "A", true)
}

func TestAKeyThatWentAwayIsNotAccepted(t *testing.T) {
	s := Set{"sw1", t.TempDir()}
	check(t, s, "A", false)
	check(t, s, "B", true)
	check(t, s, "A", false)
	if accepted, err := s.Accept(); err != nil || len(accepted) != 0 {
		t.Fatalf("Accept = %v, %v", accepted, err)
	}
	check(t, s, "B", true)
}

func TestStoredPins(t *testing.T) {
	for text, want := range map[string]string{
		"saltgate pin 1\nSHA256:ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0\n": "",
		"saltgate pin 1\nSHA256:other\n":                                       "has changed",
		"saltgate pin 1\n":                                                     "holds no fingerprint",
		"garbage":                                                              "not a saltgate pin file",
	} {
		s := Set{"sw1", t.TempDir()}
		if err := store.WriteFile(filepath.Join(s.Dir, "pins", "sw1%3A443"), []byte(text)); err != nil {
			t.Fatal(err)
		}
		err := s.Check("sw1:443", []byte("abc"))
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
