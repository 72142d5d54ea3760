package local

import (
	"path/filepath"
	"slices"
)

// Permits reports whether an absolute path is in one of the minion's folders, by its name alone.
func (d Disk) Permits(path string) bool {
	return slices.ContainsFunc(append([]string{d.Home}, d.Shared...), func(dir string) bool {
		name, err := filepath.Rel(dir, path)
		return err == nil && filepath.IsLocal(name)
	})
}
