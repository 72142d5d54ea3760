package drivers

import (
	"context"
	"io"
)

// FileCopier is a device that files can be copied to and from, with SCP. A
// path is the device's own, such as flash:/a.txt. A refusal is ErrRejected.
type FileCopier interface {
	// GetFile writes the file at path to w.
	GetFile(ctx context.Context, path string, w io.Writer) error
	// PutFile stores size bytes from r at path, or under name if path is a folder.
	PutFile(ctx context.Context, path, name string, size int64, r io.Reader) error
}
