package linux

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"saltgate/drivers"
	"saltgate/internal/secret"
)

// hostile is text that a careless script would split, expand or run.
const hostile = "-a b'c\"d $(touch ran) `touch ran` \\n %s * é\n"

// localShell stands in for the SSH connection.
type localShell struct {
	cmd    *exec.Cmd
	closed atomic.Bool
}

func (s *localShell) Alive() bool { return !s.closed.Load() }

func (s *localShell) Close() error {
	s.closed.Store(true)
	return syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL)
}

// startShell returns a driver on a shell whose home is a new folder. The
// programs are scripts that come first in its PATH.
func startShell(t *testing.T, shell string, s drivers.Settings, programs map[string]string) (d *Driver, home string, err error) {
	t.Helper()
	home, bin := t.TempDir(), t.TempDir()
	for name, script := range programs {
		must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script), 0o755))
	}
	cmd := exec.Command(shell)
	cmd.Env, cmd.SysProcAttr = []string{"HOME=" + home, "PATH=" + bin + ":/usr/bin:/bin", "LANG=C.UTF-8"}, &syscall.SysProcAttr{Setpgid: true}
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	must(t, cmd.Start())
	d = &Driver{Driver: &localShell{cmd: cmd}, settings: s, in: in, out: bufio.NewReader(out)}
	t.Cleanup(func() {
		_ = d.Close()
		_ = cmd.Wait()
	})
	return d, home, d.start(t.Context())
}

func inEachShell(t *testing.T, test func(t *testing.T, d *Driver, home string)) {
	for _, shell := range []string{"sh", "bash"} {
		t.Run(shell, func(t *testing.T) {
			d, home, err := startShell(t, shell, drivers.Settings{}, nil)
			must(t, err)
			test(t, d, home)
			if _, err := os.Stat(filepath.Join(home, "ran")); err == nil {
				t.Error("text was run as a command")
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNamesAndContentsStayText(t *testing.T) {
	inEachShell(t, func(t *testing.T, d *Driver, home string) {
		ctx, file, link := t.Context(), hostile+"/"+hostile, hostile+"/link"+hostile
		must(t, d.Mkdir(ctx, hostile, drivers.Access{Mode: new(0o750)}))
		must(t, d.Symlink(ctx, link, hostile, drivers.Access{}))
		noise := make([]byte, 100_000)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		for _, content := range [][]byte{[]byte(hostile), {}, []byte("\x001\r\n\n"), noise} {
			must(t, d.WriteFile(ctx, link, content, drivers.Access{}))
			onDisk, _ := os.ReadFile(filepath.Join(home, file))
			if read, err := d.ReadFile(ctx, file); err != nil || !bytes.Equal(onDisk, content) || !bytes.Equal(read, content) {
				t.Errorf("wrote %.50q; the disk has %.50q; read %.50q, %v", content, onDisk, read, err)
			}
		}
		if target, err := d.ReadLink(ctx, link); target != hostile {
			t.Errorf("the link leads to %q, %v", target, err)
		}
		if sum, err := d.Checksum(ctx, file, "sha256"); sum != fmt.Sprintf("%x", sha256.Sum256(noise)) {
			t.Errorf("the checksum is %s, %v", sum, err)
		}
		must(t, d.Copy(ctx, file, "copy"))
		must(t, d.Rename(ctx, "copy", "-"))
		listed, err := d.List(ctx, home, true)
		var got []string
		for _, f := range listed {
			got = append(got, f.Type+" "+strings.TrimPrefix(f.Path, home+"/"))
		}
		if want := []string{"file -", "dir " + hostile, "file " + file, "link " + link}; !slices.Equal(got, want) {
			t.Errorf("listed %q, %v; want %q", got, err, want)
		}
		must(t, d.Remove(ctx, hostile))
		if _, err := d.Stat(ctx, file); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("after removal: %v", err)
		}
	})
}

func TestAReplacedFileKeepsWhatAccessLeavesOut(t *testing.T) {
	inEachShell(t, func(t *testing.T, d *Driver, home string) {
		ctx := t.Context()
		must(t, d.WriteFile(ctx, "f", []byte("old"), drivers.Access{Mode: new(0o4440)}))
		reader, err := os.Open(filepath.Join(home, "f"))
		must(t, err)
		defer reader.Close()
		must(t, d.WriteFile(ctx, "f", []byte("new"), drivers.Access{}))
		if info, err := d.Stat(ctx, "f"); info.Mode != 0o4440 || !info.IsFile || info.Owner != d.self {
			t.Errorf("got %+v, %v", info, err)
		}
		if held, _ := io.ReadAll(reader); string(held) != "old" {
			t.Errorf("it was written in place: a reader of the old file got %q", held)
		}
		for want, err := range map[string]error{
			"User nobody-here is not available":       d.WriteFile(ctx, "f", nil, drivers.Access{User: "nobody-here"}),
			"Group nobody-here is not available":      d.Mkdir(ctx, "dir", drivers.Access{Group: "nobody-here"}),
			"writing no/f: No such file or directory": d.WriteFile(ctx, "no/f", nil, drivers.Access{}),
			"Group none-here is not available":        d.WriteFile(ctx, "g", nil, drivers.Access{Group: "none-here"}),
			"Is a directory":                          d.WriteFile(ctx, home, nil, drivers.Access{}),
			"NUL":                                     d.Remove(ctx, "f\x00g"),
		} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		left, _ := os.ReadDir(home)
		if content, _ := os.ReadFile(filepath.Join(home, "f")); string(content) != "new" || len(left) != 1 {
			t.Errorf("the failures left %q and %v", content, left)
		}
	})
}

// cutWriter loses the last bytes of a request, and ends the connection.
type cutWriter struct {
	io.WriteCloser
	lost int
}

func (w cutWriter) Write(p []byte) (int, error) {
	_, _ = w.WriteCloser.Write(p[:len(p)-w.lost])
	return len(p), w.Close()
}

func TestACutConnectionLeavesTheOldFile(t *testing.T) {
	for lost := 2; lost < 16; lost++ {
		d, home, err := startShell(t, "sh", drivers.Settings{}, nil)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(home, "f"), []byte("old"), 0o600))
		d.in = cutWriter{d.in.(io.WriteCloser), lost}
		err = d.WriteFile(t.Context(), "f", []byte("new"), drivers.Access{})
		left, _ := os.ReadDir(home)
		if content, _ := os.ReadFile(filepath.Join(home, "f")); !errors.Is(err, drivers.ErrUnreachable) || string(content) != "old" || len(left) != 1 {
			t.Errorf("with %d bytes lost: %v, %q, %v", lost, err, content, left)
		}
	}
}

func TestCommands(t *testing.T) {
	inEachShell(t, func(t *testing.T, d *Driver, home string) {
		sh := func(line string) []string { return []string{"sh", "-c", line} }
		for _, c := range []struct {
			drivers.Command
			want drivers.Exit
		}{
			{drivers.Command{Args: []string{"printf", "%s", hostile}}, drivers.Exit{Stdout: hostile}},
			{drivers.Command{Args: sh(`cat; printf %s "$A" >&2; exit 3`), Stdin: "\x00" + hostile, Env: []string{"A=" + hostile}}, drivers.Exit{Stdout: "\x00" + hostile, Stderr: hostile, Status: 3}},
			{drivers.Command{Args: sh("pwd; echo two >&2; cat"), Combined: true}, drivers.Exit{Stdout: home + "\ntwo\n"}},
			{drivers.Command{Args: sh("pwd; (sleep 0.05; echo late) &"), Dir: "/"}, drivers.Exit{Stdout: "/\nlate\n"}},
			{drivers.Command{Args: sh("echo $LC_ALL$SALTGATE_SCRIPT; kill $$")}, drivers.Exit{Stdout: "\n", Status: 143}},
			{drivers.Command{Args: sh("sleep 600; :"), Timeout: 50 * time.Millisecond}, drivers.Exit{Status: 137, TimedOut: true}},
		} {
			got, err := d.Run(t.Context(), c.Command)
			if c.want.PID = got.PID; err != nil || got != c.want || got.PID == 0 {
				t.Errorf("%q: got %+v, %v", c.Args, got, err)
			}
		}
		for want, c := range map[string]drivers.Command{
			"command not found":    {Args: []string{hostile}},
			"Specified cwd":        {Args: sh("touch ran"), Dir: hostile},
			"environment variable": {Args: sh("touch ran"), Env: []string{hostile + "=1"}},
			"is not available":     {Args: sh("touch ran"), User: hostile},
		} {
			if _, err := d.Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

func TestSudoGetsThePasswordOnlyWhenItAsks(t *testing.T) {
	const (
		grants = `shift 7; exec "$@"`
		asks   = `[ "$1" = -n ] && { echo sudo: a password is required >&2; exit 1; }
while printf %s "$4" >&2; read -r answer; do [ "$answer" = 'touch ran' ] && { ` + grants + `; }; done`
	)
	for _, c := range []struct{ sudo, password, want string }{
		{grants, "touch ran", ""}, {asks, "touch ran", ""}, {asks, "other", "the password is wrong"}, {asks, "", "a password is required"},
	} {
		s := drivers.Settings{Password: secret.New(c.password), Options: Options{SudoUser: "root"}}
		_, home, err := startShell(t, "sh", s, map[string]string{"sudo": c.sudo})
		if c.want == "" && err != nil || c.want != "" && (!errors.Is(err, drivers.ErrLoginRefused) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("with the password %q: got %v, want %q", c.password, err, c.want)
		}
		if left, _ := os.ReadDir(home); len(left) > 0 {
			t.Error("the password reached a shell")
		}
	}
}

func TestNamesThatToolsWouldMisreadAreRefused(t *testing.T) {
	d, ctx := &Driver{}, t.Context() // It has no shell to send them to.
	for _, name := range []string{hostile, "-y", "a*", "../a", ""} {
		if d.RemovePackages(ctx, []string{name}) == nil || d.StopService(ctx, name) == nil {
			t.Errorf("%q was taken", name)
		}
	}
	for _, p := range []drivers.Package{{Name: "ssh-"}, {Name: "ssh", Version: "1-"}, {Name: "ssh", Version: "1 2"}} {
		if d.InstallPackages(ctx, []drivers.Package{p}) == nil {
			t.Errorf("%v was taken", p)
		}
	}
	if d.SaveAccount(ctx, drivers.AccountChange{Name: "a", Hash: new("x\nroot:y")}) == nil {
		t.Error("a hash of two lines was taken")
	}
}
