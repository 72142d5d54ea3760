// Package store keeps what must outlive the process in versioned, private
// files that are replaced atomically.
package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const header = "saltgate %s %d"

// Format names one kind of file and the version that this release writes.
// A file is the line "saltgate NAME VERSION" and then its payload.
type Format struct {
	Name    string
	Version int
}

// Save replaces the file at path.
func (f Format) Save(path string, payload []byte) error {
	return WriteFile(path, append(fmt.Appendf(nil, header+"\n", f.Name, f.Version), payload...))
}

// Load returns the payload of the file at path. A missing file is
// fs.ErrNotExist; another kind or version is an error, never a guess.
func (f Format) Load(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	first, payload, _ := bytes.Cut(data, []byte("\n"))
	var found Format
	if _, err := fmt.Sscanf(string(first), header, &found.Name, &found.Version); err != nil || found.Name != f.Name {
		return nil, fmt.Errorf("%s is not a saltgate %s file", path, f.Name)
	}
	if found.Version != f.Version {
		return nil, fmt.Errorf("%s holds %s format %d, and this release reads format %d", path, f.Name, found.Version, f.Version)
	}
	return payload, nil
}

// WriteFile atomically replaces a file whose format is somebody else's, such
// as a PEM key. The file, and any folder made for it, is private to the user.
func WriteFile(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o600))
}
