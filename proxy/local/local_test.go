package local_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"saltgate/drivers"
	"saltgate/proxy/local"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestNothingOutsideThePermittedFoldersIsReached(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	home, other := filepath.Join(dir, "sw1"), filepath.Join(dir, "sw10")
	kept := filepath.Join(other, "kept")
	must(t, os.Mkdir(home, 0o700), os.Mkdir(other, 0o700), os.WriteFile(kept, []byte("kept"), 0o600),
		os.Symlink(kept, filepath.Join(home, "absolute")), os.Symlink("../sw10/kept", filepath.Join(home, "relative")), os.Symlink("../sw10", filepath.Join(home, "folder")))
	h := local.Host{Disk: local.Disk{Home: home}}
	for _, path := range []string{kept, "../sw10/kept", "absolute", "relative", "folder/kept"} {
		_, readErr := h.ReadFile(ctx, path)
		writeErr, modeErr := h.WriteFile(ctx, path, nil, drivers.Access{}), h.SetAccess(ctx, path, drivers.Access{Mode: new(0o666)})
		if info, _ := h.Stat(ctx, path); readErr == nil || writeErr == nil || modeErr == nil || info.IsFile {
			t.Errorf("%s: read %v, write %v, mode %v, stat %+v", path, readErr, writeErr, modeErr, info)
		}
		_ = h.Remove(ctx, path) // it may remove the link itself
	}
	if h.Remove(ctx, home) == nil {
		t.Error("the minion's folder was removed")
	}
	if data, err := os.ReadFile(kept); string(data) != "kept" {
		t.Errorf("the other minion's file is %q, %v", data, err)
	}
}

func TestAWriteKeepsLinksAndModesAndAFailedOneKeepsTheFile(t *testing.T) {
	ctx, home := t.Context(), t.TempDir()
	h := local.Host{Disk: local.Disk{Home: home}}
	must(t, h.WriteFile(ctx, "real", []byte("old"), drivers.Access{Mode: new(0o2640)}), os.Symlink("real", filepath.Join(home, "link")),
		h.WriteFile(ctx, "link", []byte("new"), drivers.Access{}))
	cut := h.WriteFrom(ctx, "link", drivers.Access{}, func(w io.Writer) error {
		_, err := io.WriteString(w, "part")
		return errors.Join(err, io.ErrUnexpectedEOF)
	})
	if unowned := h.WriteFile(ctx, "link", nil, drivers.Access{User: "no such user"}); cut == nil || unowned == nil {
		t.Errorf("the bad writes gave %v and %v", cut, unowned)
	}
	info, err := h.Stat(ctx, "link")
	data, readErr := h.ReadFile(ctx, "real")
	entries, listErr := os.ReadDir(home)
	if must(t, err, readErr, listErr); !info.IsLink || info.Mode != 0o2640 || string(data) != "new" || len(entries) != 2 {
		t.Errorf("%+v holds %q, among %v", info, data, entries)
	}
}

func TestCommandsAreOffByDefaultAndBounded(t *testing.T) {
	h := local.Host{Disk: local.Disk{Home: t.TempDir()}}
	sh := func(line string) drivers.Command { return drivers.Command{Args: []string{"/bin/sh", "-c", line}} }
	if _, err := h.Run(t.Context(), sh("true")); !errors.Is(err, local.ErrCommandsOff) {
		t.Errorf("by default: %v", err)
	}
	h.Commands = true
	slow := sh("sleep 600 & wait")
	slow.Timeout = 10 * time.Millisecond
	if exit, err := h.Run(t.Context(), slow); err != nil || !exit.TimedOut {
		t.Errorf("with a timeout: %+v, %v", exit, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := h.Run(ctx, sh("sleep 600")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with a context that ends: %v", err)
	}
	if _, err := h.Run(t.Context(), sh("cat /dev/zero")); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("with endless output: %v", err)
	}
}
