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

	"saltgate/internal/store"
)

// The folders, under a minion's own, that hold a file per endpoint.
const (
	pinnedDir  = "pins"
	offeredDir = "pins-offered"
)

var format = store.Format{Name: "pin", Version: 1}

// Set is one minion's pins.
type Set struct {
	// Minion is the id that messages name.
	Minion string
	// Dir is the folder that holds the minion's stored files.
	Dir string
}

// Change is a key that differs from the pinned one.
type Change struct {
	// Endpoint is the protocol and address, such as "ssh 192.0.2.1:22".
	Endpoint        string
	Pinned, Offered string
}

// ChangedError refuses a connection whose key is not the pinned one.
type ChangedError struct {
	Minion string
	Change
}

func (e *ChangedError) Error() string {
	return fmt.Sprintf("the key of %s has changed from %s to %s; if that is expected, run: saltgate hostkey accept %s",
		e.Endpoint, e.Pinned, e.Offered, e.Minion)
}

// Fingerprint identifies a host key in SSH's wire form, or a DER certificate.
// For a host key the digest is the one that ssh-keygen -l prints.
func Fingerprint(kind string, key []byte) string {
	sum := sha256.Sum256(key)
	return kind + " SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// CheckCertificate is Check for the DER certificate of the TLS server at addr.
func (s Set) CheckCertificate(addr string, der []byte) error {
	return s.Check("tls "+addr, Fingerprint("certificate", der))
}

// Check pins fingerprint if the endpoint has no pin yet. If it has another,
// Check keeps the newcomer for Accept and returns a *ChangedError.
func (s Set) Check(endpoint, fingerprint string) error {
	pinned, err := s.Pinned(endpoint)
	if err != nil {
		return err
	}
	switch pinned {
	case "":
		return format.Save(s.path(pinnedDir, endpoint), []byte(fingerprint+"\n"))
	case fingerprint:
		// The real device is back, so whatever stood in for it must not be accepted later.
		if err := os.Remove(s.path(offeredDir, endpoint)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	changed := &ChangedError{s.Minion, Change{endpoint, pinned, fingerprint}}
	return errors.Join(changed, format.Save(s.path(offeredDir, endpoint), []byte(fingerprint+"\n")))
}

// Pinned returns the endpoint's fingerprint, or "" before the first contact.
func (s Set) Pinned(endpoint string) (string, error) {
	if s.Dir == "" {
		return "", fmt.Errorf("no folder is set for the pinned keys of %q", s.Minion)
	}
	return load(s.path(pinnedDir, endpoint))
}

// Accept pins the keys that were last refused, and no others, and returns them.
func (s Set) Accept() ([]Change, error) {
	files, err := os.ReadDir(filepath.Join(s.Dir, offeredDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var accepted []Change
	for _, file := range files {
		endpoint, err := url.QueryUnescape(file.Name())
		if err != nil || strings.HasPrefix(endpoint, ".") {
			continue // A file that is still being written.
		}
		change, err := s.accept(endpoint)
		if err != nil {
			return accepted, err
		}
		accepted = append(accepted, change)
	}
	return accepted, nil
}

func (s Set) accept(endpoint string) (Change, error) {
	before, err := s.Pinned(endpoint)
	if err != nil {
		return Change{}, err
	}
	if err := os.Rename(s.path(offeredDir, endpoint), s.path(pinnedDir, endpoint)); err != nil {
		return Change{}, err
	}
	after, err := s.Pinned(endpoint)
	return Change{endpoint, before, after}, err
}

func (s Set) path(folder, endpoint string) string {
	return filepath.Join(s.Dir, folder, url.QueryEscape(endpoint))
}

func load(path string) (string, error) {
	payload, err := format.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	fingerprint := strings.TrimSpace(string(payload))
	if fingerprint == "" {
		return "", fmt.Errorf("%s holds no fingerprint", path)
	}
	return fingerprint, nil
}
