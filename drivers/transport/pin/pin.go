// Package pin remembers the SSH host key or TLS certificate that a device
// showed on first contact, and refuses a different one until an operator
// accepts it.
//
// Every pin is a file of its own, read at each connection, and accepting is
// one rename. So another process can accept a key while the gateway runs.
package pin

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"saltgate/drivers"
	"saltgate/internal/store"
)

// The folders, under a minion's own, that hold a file per address.
const (
	pinnedDir  = "pins"
	offeredDir = "pins-offered"
)

var format = store.Format{Name: "pin", Version: 1}

// Set is one minion's pins. It is a drivers.Pins.
type Set struct {
	// Minion is the id that messages name.
	Minion string
	// Dir is the folder that holds the minion's stored files.
	Dir string
}

// Change is an accepted key, by its fingerprint and that of the key it replaced.
type Change struct {
	// Address is host:port.
	Address  string
	Old, New string
}

// fingerprint identifies a host key in SSH's wire form, as ssh-keygen -l does, or a DER certificate.
func fingerprint(key []byte) string {
	sum := sha256.Sum256(key)
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// record is what a pin's file holds: the fingerprint, then the type of an SSH key.
func record(key []byte) []byte {
	if parsed, err := ssh.ParsePublicKey(key); err == nil {
		return []byte(fingerprint(key) + " " + parsed.Type() + "\n")
	}
	return []byte(fingerprint(key) + "\n")
}

// KeyType returns the type of the SSH key pinned for address, such as
// "ssh-rsa", or "". Asking for that type again keeps the pin good when a
// device gains a key of another.
func (s Set) KeyType(address string) string {
	_, keyType, _ := load(s.path(pinnedDir, address)) // Check reports a file that cannot be read.
	return keyType
}

// Check pins key if the address has no pin yet. If it has another, Check keeps
// the newcomer for Accept and returns drivers.ErrKeyChanged.
func (s Set) Check(address string, key []byte) error {
	pinned, err := s.pinned(address)
	if err != nil {
		return err
	}
	offered := fingerprint(key)
	switch pinned {
	case "":
		return format.Save(s.path(pinnedDir, address), record(key))
	case offered:
		// The real device is back, so whatever stood in for it must not be accepted later.
		if err := os.Remove(s.path(offeredDir, address)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	changed := drivers.Errorf(drivers.ErrKeyChanged,
		"the key of %s has changed from %s to %s; if that is expected, run: saltgate hostkey accept %s",
		address, pinned, offered, s.Minion)
	return errors.Join(changed, format.Save(s.path(offeredDir, address), record(key)))
}

// pinned returns the address's fingerprint, or "" before the first contact.
func (s Set) pinned(address string) (string, error) {
	if s.Dir == "" {
		return "", fmt.Errorf("no folder is set for the pinned keys of %q", s.Minion)
	}
	digest, _, err := load(s.path(pinnedDir, address))
	return digest, err
}

// Accept pins the keys that were last refused, and no others, and returns them.
func (s Set) Accept() ([]Change, error) {
	files, err := os.ReadDir(filepath.Join(s.Dir, offeredDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var accepted []Change
	for _, file := range files {
		address, err := url.QueryUnescape(file.Name())
		if err != nil || strings.HasPrefix(address, ".") {
			continue // A file that is still being written.
		}
		change, err := s.accept(address)
		if err != nil {
			return accepted, err
		}
		accepted = append(accepted, change)
	}
	return accepted, nil
}

func (s Set) accept(address string) (Change, error) {
	before, err := s.pinned(address)
	if err != nil {
		return Change{}, err
	}
	if err := os.Rename(s.path(offeredDir, address), s.path(pinnedDir, address)); err != nil {
		return Change{}, err
	}
	after, err := s.pinned(address)
	return Change{address, before, after}, err
}

func (s Set) path(folder, address string) string {
	return filepath.Join(s.Dir, folder, url.QueryEscape(address))
}

func load(path string) (digest, keyType string, err error) {
	payload, err := format.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", "", nil
	}
	if err != nil {
		return "", "", err
	}
	digest, keyType, _ = strings.Cut(strings.TrimSpace(string(payload)), " ")
	if digest == "" {
		return "", "", fmt.Errorf("%s holds no fingerprint", path)
	}
	return digest, keyType, nil
}
