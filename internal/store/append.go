package store

import (
	"errors"
	"os"
	"path/filepath"
)

// Log is the path of a private file that is only added to. It is opened for
// each write, so it holds no descriptor and can be rotated at any time.
type Log string

func (l Log) Write(p []byte) (int, error) {
	if err := os.MkdirAll(filepath.Dir(string(l)), 0o700); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(string(l), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(p)
	return n, errors.Join(err, file.Close())
}
