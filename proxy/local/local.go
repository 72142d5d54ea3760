// Package local confines a minion's use of this host's disk. One process holds
// every device's credentials, so a job must not read or write where it likes.
package local

import (
	"fmt"
	"os"
	"path/filepath"
)

// Disk is the folders that one minion may use.
type Disk struct {
	// Home is the minion's own folder, where relative paths start.
	Home string
	// Shared are the folders listed in saltgate:local_paths.
	Shared []string
}

// With calls use with the permitted folder that holds path, and path's name
// inside it. The root keeps symbolic links from leading out.
func (d Disk) With(path string, use func(root *os.Root, name string) error) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.Home, path)
	}
	for _, dir := range append([]string{d.Home}, d.Shared...) {
		name, err := filepath.Rel(dir, path)
		if err != nil || !filepath.IsLocal(name) {
			continue
		}
		if dir == d.Home {
			if err := os.MkdirAll(dir, 0o700); err != nil {
				return err
			}
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer root.Close()
		return use(root, name)
	}
	return fmt.Errorf("%s is outside this minion's folder %s; to allow it, list its folder under saltgate:local_paths", path, d.Home)
}

// ReadFile returns a file's content.
func (d Disk) ReadFile(path string) (data []byte, err error) {
	err = d.With(path, func(root *os.Root, name string) error {
		data, err = root.ReadFile(name)
		return err
	})
	return data, err
}
