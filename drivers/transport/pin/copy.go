package pin

import (
	"os"
	"path/filepath"
)

// CopyTo returns a set in dir with the same pins, for trying a login without pinning anything.
func (s Set) CopyTo(dir string) (Set, error) {
	return Set{s.Minion, dir}, os.CopyFS(filepath.Join(dir, pinnedDir), os.DirFS(filepath.Join(s.Dir, pinnedDir)))
}
