package napalm

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/render"
)

func fileCopies() []call.Func {
	unsupported := call.Params{call.Flag("recursive", false), call.Flag("preserve_times", false)}
	return []call.Func{
		{
			Name: "napalm.scp_get", Doc: "Copy a file from the device into the minion's folder.",
			Params:   slices.Concat(call.Params{call.Text("remote_path"), call.Text("local_path").Or("")}, unsupported, call.Params{call.Keywords}),
			Supports: drivers.Supports[drivers.FileCopier],
			Run:      scpGet,
		},
		{
			Name: "napalm.scp_put", Doc: "Copy a file, or a list of them, from salt:// or the minion's folder to the device. A dry run is refused.",
			Params:   slices.Concat(call.Params{call.Any("files"), call.Text("remote_path").Or(nil)}, unsupported, call.Params{netjob.SaltEnv(), call.Keywords}),
			Supports: drivers.Supports[drivers.FileCopier],
			Run:      scpPut,
		},
	}
}

func refuseSCPOptions(a call.Args) error {
	if a.Flag("recursive") || a.Flag("preserve_times") {
		return call.Invalid("recursive and preserve_times are not supported")
	}
	// These tune paramiko, and Salt cannot copy at all without auto_add_policy. Host keys are checked as at any login.
	others := a.Keywords.Clone()
	for _, name := range []string{"auto_add_policy", "allow_agent", "look_for_keys", "compress", "buff_size", "timeout", "auth_timeout", "banner_timeout", "socket_timeout"} {
		others.Delete(name)
	}
	return netjob.CheckNetmikoKeywords(others)
}

func scpGet(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if err := refuseSCPOptions(a); err != nil {
		return nil, err
	}
	remote, local := a.Text("remote_path"), cmp.Or(a.Text("local_path"), ".")
	if isFolder(j, local) {
		local = filepath.Join(local, remote[strings.LastIndexAny(remote, ":/")+1:])
	}
	return netjob.Read(ctx, j, "scp_get", func(d drivers.FileCopier, ctx context.Context) (value.Value, error) {
		return nil, netjob.Save(ctx, j, local, func(w io.Writer) error { return d.GetFile(ctx, remote, w) })
	})
}

func isFolder(j *call.Job, location string) (folder bool) {
	// Saving reports a path that may not be used.
	_ = j.Local().With(location, func(root *os.Root, name string) error {
		info, err := root.Stat(name)
		folder = err == nil && info.IsDir()
		return nil
	})
	return folder
}

func scpPut(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if err := refuseSCPOptions(a); err != nil {
		return nil, err
	}
	files, err := netjob.Strings(a.Value("files"), "files")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		err := withContent(ctx, j, file, a.Text("saltenv"), func(name string, size int64, content io.Reader) error {
			_, err := netjob.Alter(ctx, j, "scp_put", func(d drivers.FileCopier, ctx context.Context) (value.Value, error) {
				return nil, d.PutFile(ctx, cmp.Or(a.Text("remote_path"), "."), path.Base(name), size, content)
			})
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil, nil
}

// withContent streams a local file, which may be a software image too large for memory.
func withContent(ctx context.Context, j *call.Job, location, saltenv string, use func(name string, size int64, content io.Reader) error) error {
	if strings.Contains(location, "://") {
		file, err := render.Fetch(ctx, j, location, saltenv)
		if err != nil {
			return err
		}
		return use(file.Path, int64(len(file.Source)), strings.NewReader(file.Source))
	}
	return j.Local().With(location, func(root *os.Root, name string) error {
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		return use(name, info.Size(), file)
	})
}
