package linux

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/transport/sshdial"
)

// operand keeps a path from being read as an option. The shell is in the home directory, so that is where ~ leads.
func operand(path string) string {
	if path == "" || path[0] == '/' {
		return path
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		return "." + path[1:]
	}
	return "./" + path
}

// itself is operand for a link that must not be followed, as it would be with a slash after it.
func itself(path string) string { return operand(cmp.Or(strings.TrimRight(path, "/"), path)) }

func draftName() string { return ".saltgate-" + rand.Text() }

// modeWord has five digits, with which chmod also clears a directory's setgid bit.
func modeWord(access drivers.Access) string {
	if access.Mode == nil {
		return ""
	}
	return fmt.Sprintf("%05o", *access.Mode)
}

var idOutput = regexp.MustCompile(`^uid=(\d+)(?:\((.*?)\))? gid=(\d+)(?:\((.*?)\))?`)

func parseSelf(out string) (drivers.Owner, error) {
	m := idOutput.FindStringSubmatch(out)
	if m == nil {
		return drivers.Owner{}, fmt.Errorf("cannot read the output of id: %.100q", out)
	}
	return drivers.Owner{UID: number(m[1]), User: cmp.Or(m[2], m[1]), GID: number(m[3]), Group: cmp.Or(m[4], m[3])}, nil
}

// number reads digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var (
	statOutput = regexp.MustCompile(`^([0-9a-f]{1,4}) (\d+) (\d+) (\d+) (\d+) (-?\d+) (-?\d+) (-?\d+) ([^:]*):([^:]*):[^.\n]*(?:\.(\d{9}))?`)
	fileTypes  = map[uint64]string{0o01: "pipe", 0o02: "char", 0o04: "dir", 0o06: "block", 0o10: "file", 0o12: "link", 0o14: "socket"}
)

func parseDetails(line, path string) (drivers.FileDetails, error) {
	m := statOutput.FindStringSubmatch(line)
	if m == nil {
		return drivers.FileDetails{}, fmt.Errorf("cannot read the output of stat: %.100q", line)
	}
	named := func(name, id string) string {
		if name == "UNKNOWN" {
			return id
		}
		return name
	}
	at := func(seconds, nanoseconds string) time.Time {
		return time.Unix(int64(number(seconds)), int64(number(nanoseconds)))
	}
	mode, err := strconv.ParseUint(m[1], 16, 16)
	return drivers.FileDetails{
		Path: path, Type: fileTypes[mode>>12], Mode: int(mode & 0o7777), Inode: number(m[4]), Size: number(m[5]),
		Owner:    drivers.Owner{UID: number(m[2]), GID: number(m[3]), User: named(m[9], m[2]), Group: named(m[10], m[3])},
		Accessed: at(m[6], ""), Modified: at(m[7], ""), Changed: at(m[8], m[11]),
	}, err
}

func (d *Driver) stat(ctx context.Context, function, path string) (_ drivers.FileDetails, isLink bool, _ error) {
	out, err := d.ask(ctx, function, operand(path))
	if err != nil {
		return drivers.FileDetails{}, false, err
	}
	out, isLink = strings.CutPrefix(out, "link ")
	details, err := parseDetails(out, path)
	return details, isLink, err
}

// Self implements drivers.Host.
func (d *Driver) Self(context.Context) (drivers.Owner, error) { return d.self, nil }

// Stat implements drivers.Host.
func (d *Driver) Stat(ctx context.Context, path string) (drivers.FileInfo, error) {
	f, isLink, err := d.stat(ctx, "file_stat", path)
	return drivers.FileInfo{IsLink: isLink, IsFile: f.Type == "file", IsDir: f.Type == "dir", Mode: f.Mode, Owner: f.Owner}, err
}

// Details implements drivers.FileTree.
func (d *Driver) Details(ctx context.Context, path string, follow bool) (drivers.FileDetails, error) {
	details, _, err := d.stat(ctx, map[bool]string{true: "file_stat", false: "file_lstat"}[follow], path)
	return details, err
}

// List implements drivers.FileTree.
func (d *Driver) List(ctx context.Context, path string, deep bool) (all []drivers.FileDetails, _ error) {
	if path == "" {
		return nil, failure("the path is empty: No such file or directory")
	}
	root, end := strings.TrimRight(operand(path), "/"), rand.Text()
	words := []string{"file_list", root, end}
	if !deep {
		words = append(words, "-maxdepth", "1")
	}
	out, err := d.await(ctx, words...)
	if err != nil {
		return nil, err
	}
	for record := range strings.SplitSeq(out, end+"\n") {
		line, name, ok := strings.Cut(record, "\n")
		if !ok {
			continue
		}
		details, err := parseDetails(line, strings.TrimRight(path, "/")+strings.TrimPrefix(name, root))
		if err != nil {
			return nil, err
		}
		all = append(all, details)
	}
	slices.SortFunc(all, func(a, b drivers.FileDetails) int { return strings.Compare(a.Path, b.Path) })
	return all, nil
}

// ReadFile implements drivers.Host.
func (d *Driver) ReadFile(ctx context.Context, path string) ([]byte, error) {
	out, err := d.ask(ctx, "file_read", operand(path))
	return []byte(out), err
}

// WriteFile implements drivers.Host.
func (d *Driver) WriteFile(ctx context.Context, path string, data []byte, access drivers.Access) error {
	if len(data) > sshdial.MaxReply {
		return fmt.Errorf("%s would be over the limit of %d MB", path, sshdial.MaxReply>>20)
	}
	name := draftName()
	err := d.do(ctx, "file_write", operand(path), name, access.User, access.Group, modeWord(access), asFormat(string(data)))
	return aboutPath(err, path, name)
}

// aboutPath keeps the name of a draft out of an error.
func aboutPath(err error, path, draft string) error {
	if err == nil || drivers.KindOf(err) != "" || !strings.Contains(err.Error(), draft) {
		return err
	}
	said := err.Error()
	return failure("writing " + path + ":" + said[strings.LastIndexByte(said, ':')+1:])
}

// Mkdir implements drivers.Host.
func (d *Driver) Mkdir(ctx context.Context, path string, access drivers.Access) error {
	return d.do(ctx, "file_mkdir", operand(path), access.User, access.Group, modeWord(access))
}

// SetAccess implements drivers.Host.
func (d *Driver) SetAccess(ctx context.Context, path string, access drivers.Access) error {
	return d.do(ctx, "set_access", operand(path), access.User, access.Group, modeWord(access))
}

// Remove implements drivers.Host.
func (d *Driver) Remove(ctx context.Context, path string) error {
	return d.do(ctx, "rm", "-rf", itself(path))
}

// ReadLink implements drivers.FileTree.
func (d *Driver) ReadLink(ctx context.Context, path string) (string, error) {
	out, err := d.ask(ctx, "readlink", "-v", itself(path))
	return strings.TrimSuffix(out, "\n"), err
}

// RealPath implements drivers.FileTree.
func (d *Driver) RealPath(ctx context.Context, path string) (string, error) {
	out, err := d.ask(ctx, "readlink", "-fv", operand(path))
	return strings.TrimSuffix(out, "\n"), err
}

// Symlink implements drivers.FileTree.
func (d *Driver) Symlink(ctx context.Context, path, target string, access drivers.Access) error {
	name := draftName()
	return aboutPath(d.do(ctx, "file_symlink", itself(path), name, access.User, access.Group, target), path, name)
}

// Rename implements drivers.FileTree.
func (d *Driver) Rename(ctx context.Context, from, to string) error {
	return d.do(ctx, "mv", "-fT", itself(from), itself(to))
}

// Copy implements drivers.FileTree.
func (d *Driver) Copy(ctx context.Context, from, to string) error {
	name := draftName()
	return aboutPath(d.do(ctx, "file_copy", operand(from), operand(to), name), to, name)
}

// Touch implements drivers.FileTree.
func (d *Driver) Touch(ctx context.Context, path string) error {
	return d.do(ctx, "touch", operand(path))
}

// Checksum implements drivers.FileTree.
func (d *Driver) Checksum(ctx context.Context, path, algorithm string) (string, error) {
	if !slices.Contains([]string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}, algorithm) {
		return "", drivers.Errorf(drivers.ErrUnsupported, "Invalid hash type: %s", algorithm)
	}
	out, err := d.await(ctx, "file_checksum", operand(path), algorithm)
	sum, _, _ := strings.Cut(strings.TrimPrefix(out, `\`), " ") // A backslash says that the name is escaped.
	return sum, err
}
