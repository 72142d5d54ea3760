package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"saltgate/drivers"
)

// maxLinks is how many symbolic links may follow each other.
const maxLinks = 40

// Host is this host as a drivers.Host, as far as one minion may use it.
type Host struct {
	Disk Disk
	// Commands is saltgate:local_commands.
	Commands bool
}

// Stat describes what a path leads to.
func (h Host) Stat(_ context.Context, path string) (info drivers.FileInfo, err error) {
	err = h.Disk.With(path, func(root *os.Root, name string) error {
		found, err := root.Lstat(name)
		if errors.Is(err, syscall.ENOTDIR) {
			return fs.ErrNotExist
		} else if err != nil {
			return err
		}
		if info.IsLink = found.Mode()&fs.ModeSymlink != 0; info.IsLink {
			// A link that is broken, or leads out of the folder, is no more than a link.
			if target, err := root.Stat(name); err == nil {
				found = target
			}
		}
		raw := found.Sys().(*syscall.Stat_t)
		info.IsFile, info.IsDir = found.Mode().IsRegular(), found.IsDir()
		info.Mode, info.Owner = int(raw.Mode)&0o7777, owner(int(raw.Uid), int(raw.Gid))
		return nil
	})
	return info, err
}

// Self returns the process's user and group.
func (Host) Self(context.Context) (drivers.Owner, error) {
	return owner(os.Geteuid(), os.Getegid()), nil
}

func owner(uid, gid int) drivers.Owner {
	o := drivers.Owner{User: strconv.Itoa(uid), Group: strconv.Itoa(gid), UID: uid, GID: gid}
	if u, err := user.LookupId(o.User); err == nil {
		o.User = u.Username
	}
	if g, err := user.LookupGroupId(o.Group); err == nil {
		o.Group = g.Name
	}
	return o
}

// ReadFile returns a file's content.
func (h Host) ReadFile(_ context.Context, path string) ([]byte, error) { return h.Disk.ReadFile(path) }

// WriteFile replaces a file in one step.
func (h Host) WriteFile(ctx context.Context, path string, data []byte, access drivers.Access) error {
	return h.WriteFrom(ctx, path, access, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteFrom is WriteFile for content that write streams. If that fails, the old file stays.
func (h Host) WriteFrom(ctx context.Context, path string, access drivers.Access, write func(io.Writer) error) error {
	create := fs.FileMode(0o666)
	if old, err := h.Stat(ctx, path); err == nil && old.IsFile {
		access = keeping(old, access)
	}
	if access.Mode != nil {
		create = 0o600
	}
	return h.Disk.With(path, func(root *os.Root, name string) error {
		name, err := followLinks(root, name)
		if err != nil {
			return err
		}
		dir, _ := filepath.Split(name)
		temp := dir + ".saltgate-" + rand.Text()
		file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, create)
		if err != nil {
			return fmt.Errorf("writing %s: %w", path, errors.Unwrap(err))
		}
		if err = errors.Join(write(file), file.Sync(), file.Close(), setAccess(root, temp, access)); err == nil {
			err = root.Rename(temp, name)
		}
		if err != nil {
			return errors.Join(err, root.Remove(temp))
		}
		return nil
	})
}

// keeping fills in what access leaves out from the file that is replaced. Only root can keep another's ownership.
func keeping(old drivers.FileInfo, access drivers.Access) drivers.Access {
	if access.Mode == nil {
		access.Mode = &old.Mode
	}
	groups, _ := os.Getgroups()
	if access.User == "" && os.Geteuid() == 0 {
		access.User = strconv.Itoa(old.UID)
	}
	if access.Group == "" && (os.Geteuid() == 0 || slices.Contains(groups, old.GID)) {
		access.Group = strconv.Itoa(old.GID)
	}
	return access
}

// followLinks returns the name that a chain of links ends at. The root refuses it later if it lies outside.
func followLinks(root *os.Root, name string) (string, error) {
	for range maxLinks {
		target, err := root.Readlink(name)
		if err != nil {
			return name, nil // it is not a link
		}
		if dir, _ := filepath.Split(name); !filepath.IsAbs(target) {
			target = dir + target
		}
		name = target
	}
	return "", &fs.PathError{Op: "write", Path: name, Err: syscall.ELOOP}
}

// Mkdir makes one directory.
func (h Host) Mkdir(_ context.Context, path string, access drivers.Access) error {
	return h.Disk.With(path, func(root *os.Root, name string) error {
		create := fs.FileMode(0o777)
		if access.Mode != nil {
			create = 0o700
		}
		if err := root.Mkdir(name, create); err != nil {
			return err
		}
		if err := setAccess(root, name, access); err != nil {
			return errors.Join(err, root.Remove(name))
		}
		return nil
	})
}

// SetAccess changes an owner and a mode.
func (h Host) SetAccess(_ context.Context, path string, access drivers.Access) error {
	return h.Disk.With(path, func(root *os.Root, name string) error { return setAccess(root, name, access) })
}

// Remove removes anything but a permitted folder itself.
func (h Host) Remove(_ context.Context, path string) error {
	return h.Disk.With(path, func(root *os.Root, name string) error {
		if name == "." {
			return fmt.Errorf("%s is one of the minion's permitted folders, and cannot be removed", path)
		}
		return root.RemoveAll(name)
	})
}

func setAccess(root *os.Root, name string, access drivers.Access) error {
	if access.User != "" || access.Group != "" {
		uid, gid, err := numbers(access.User, access.Group)
		if err == nil {
			err = root.Chown(name, uid, gid)
		}
		if err != nil {
			return err
		}
	}
	if access.Mode == nil {
		return nil
	}
	mode := fs.FileMode(*access.Mode) & fs.ModePerm
	for i, special := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if *access.Mode&(0o1000<<i) != 0 {
			mode |= special
		}
	}
	return root.Chmod(name, mode)
}

// numbers returns a user's and a group's ids, with -1 for an empty name.
func numbers(userName, groupName string) (uid, gid int, err error) {
	if u, err := user.Lookup(userName); err == nil {
		userName = u.Uid
	}
	if g, err := user.LookupGroup(groupName); err == nil {
		groupName = g.Gid
	}
	if uid, err = strconv.Atoi(cmp.Or(userName, "-1")); err != nil {
		return 0, 0, fmt.Errorf("User %s is not available", userName)
	}
	if gid, err = strconv.Atoi(cmp.Or(groupName, "-1")); err != nil {
		return 0, 0, fmt.Errorf("Group %s is not available", groupName)
	}
	return uid, gid, nil
}
