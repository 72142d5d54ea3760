package netjob

import (
	"crypto/rand"
	"errors"
	"io"
	"os"

	"saltgate/proxy/call"
)

// Save writes a file that only its owner may read, in a folder that the minion
// may use. A backup that was there stays whole if write fails.
func Save(j *call.Job, path string, write func(io.Writer) error) error {
	return j.Local().With(path, func(root *os.Root, name string) error {
		partial := name + "." + rand.Text()
		file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if err = errors.Join(write(file), file.Sync(), file.Close()); err == nil {
			err = root.Rename(partial, name)
		}
		if err != nil {
			_ = root.Remove(partial)
		}
		return err
	})
}

// SaveText is Save for a text.
func SaveText(j *call.Job, path, text string) error {
	return Save(j, path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
