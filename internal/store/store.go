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

// Format names one kind of file and the version that this release writes.
// A file is the line "saltgate NAME VERSION" and then its payload.
type Format struct {
	Name    string
	Version int
	// Salts marks a YAML file that salt-proxy and people write too. Its first
	// line is a comment, and a file without that line is all payload.
	Salts bool
}

func (f Format) prefix() string {
	if f.Salts {
		return "# saltgate " + f.Name + " "
	}
	return "saltgate " + f.Name + " "
}

// Save replaces the file at path.
func (f Format) Save(path string, payload []byte) error {
	return WriteFile(path, append(fmt.Appendln([]byte(f.prefix()), f.Version), payload...))
}

// Load returns the payload of the file at path. A missing file is
// fs.ErrNotExist; another kind or version is an error, never a guess.
func (f Format) Load(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	first, payload, _ := bytes.Cut(data, []byte("\n"))
	var version int
	_, err = fmt.Sscanf(string(first), f.prefix()+"%d", &version)
	switch {
	case err == nil && version != f.Version:
		return nil, fmt.Errorf("%s holds %s format %d, and this release reads format %d", path, f.Name, version, f.Version)
	case f.Salts:
		return data, nil
	case err != nil:
		return nil, fmt.Errorf("%s is not a saltgate %s file", path, f.Name)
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
