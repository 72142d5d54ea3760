package netjob

import (
	"context"
	"io"

	"saltgate/drivers"
	"saltgate/proxy/call"
	"saltgate/proxy/local"
)

// Save writes a file that only its owner may read, in a folder that the minion
// may use. A backup that was there stays whole if write fails.
func Save(ctx context.Context, j *call.Job, path string, write func(io.Writer) error) error {
	return local.Host{Disk: j.Local()}.WriteFrom(ctx, path, drivers.Access{Mode: new(0o600)}, write)
}

// SaveText is Save for a text.
func SaveText(ctx context.Context, j *call.Job, path, text string) error {
	return Save(ctx, j, path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
