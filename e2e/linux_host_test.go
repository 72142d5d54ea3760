//go:build full

package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"saltgate/e2e/lab"
	"saltgate/internal/judge"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

// linuxPassword is that of the accounts admin, which may use sudo, and guest, which may not.
const linuxPassword = "open sesame"

// sharedLinux is for tests that leave the accounts and sshd alone, and use paths of their own.
var sharedLinux = once(func() *linuxHost { return startLinux(shared) })

// debianRoot is made once for each version of its recipe, and kept in the cache.
func debianRoot(t lab.T) string {
	const recipe = "testdata/linux/build.sh"
	text, err := os.ReadFile(recipe)
	lab.Check(t, err)
	cache, err := judge.Cache()
	lab.Check(t, err)
	root := filepath.Join(cache, fmt.Sprintf("debian-%.4x", sha256.Sum256(text)))
	mustRun(t, exec.Command("flock", root+".lock", "unshare", "--mount", "--pid", "--kill-child", "--mount-proc", "sh", recipe, root))
	return root
}

func mustRun(t lab.T, cmd *exec.Cmd) string {
	t.Helper()
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, printed[max(len(printed)-3000, 0):])
	}
	return string(printed)
}

// linuxHost is OpenSSH in a throw-away Debian root, with its own mounts,
// processes and network. All that it writes is in memory, and goes with the test.
type linuxHost struct {
	*lab.Process
	// port, on this machine's loopback, leads to its sshd.
	port      int
	key, root string
}

func startLinux(t lab.T) *linuxHost {
	key, mounts := filepath.Join(lab.TempDir(t), "id"), lab.TempDir(t)
	mustRun(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key))
	h := &linuxHost{key: key, root: filepath.Join(mounts, "root")}
	h.Process = lab.Start(t, exec.Command("unshare", "--mount", "--pid", "--net", "--uts", "--ipc", "--kill-child",
		"sh", "testdata/linux/boot.sh", debianRoot(t), mounts, key+".pub"))
	h.WaitLog(t, "Server listening on 0.0.0.0")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	lab.Check(t, err)
	t.Cleanup(func() { listener.Close() })
	h.port = listener.Addr().(*net.TCPAddr).Port
	go func() {
		for outside, err := listener.Accept(); err == nil; outside, err = listener.Accept() {
			go h.relay(outside)
		}
	}()
	return h
}

func (h *linuxHost) relay(outside net.Conn) {
	defer outside.Close()
	inside, err := h.dial(context.Background(), "tcp", "127.0.0.1:22")
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(inside, outside)
		inside.Close()
	}()
	_, _ = io.Copy(outside, inside)
}

// dial connects inside the host's network.
func (h *linuxHost) dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", h.PID()))
	if err != nil {
		return nil, err
	}
	defer namespace.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // It is never unlocked, so the thread ends here.
		if err = unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err == nil {
			conn, err = new(net.Dialer).DialContext(ctx, network, address)
		}
	}()
	<-done
	return conn, err
}

// sh runs a script on the host, without SSH.
func (h *linuxHost) sh(t lab.T, script string) string {
	t.Helper()
	pid := strconv.Itoa(h.PID())
	return mustRun(t, exec.Command("nsenter", "--target", pid, "--mount", "--net", "--uts", "--pid=/proc/"+pid+"/ns/pid_for_children",
		"chroot", h.root, "/bin/sh", "-ec", script))
}

// entry is the host's in a roster, with more keys. With a proxytype it is its proxy mapping.
func (h *linuxHost) entry(more ...value.Value) *value.Dict {
	entry := value.DictOf("host", "127.0.0.1", "port", h.port, "user", "root", "priv", h.key)
	entry.Update(value.DictOf(more...))
	return entry
}

// sshSite is a configuration folder for saltgate ssh or salt-ssh, on the trees in testdata.
type sshSite struct{ program, dir string }

func newSSHSite(t testing.TB, program string, roster *value.Dict) sshSite {
	s := sshSite{program, lab.TempDir(t)}
	tree, err := filepath.Abs("testdata/linux/tree")
	lab.Check(t, err)
	lab.WriteFile(t, filepath.Join(s.dir, "master"),
		fmt.Sprintf("root_dir: %s\nfile_roots: {base: [%s/salt]}\npillar_roots: {base: [%[2]s/pillar]}\n", s.dir, tree))
	for _, id := range roster.Keys() {
		if entry := roster.Sub(value.Str(id)); entry != nil {
			options, _ := value.Items(entry.At("ssh_options"))
			entry.Set("ssh_options", value.NewList(append(options, "UserKnownHostsFile="+s.knownHosts())...))
		}
	}
	lab.WriteFile(t, filepath.Join(s.dir, "roster"), value.Repr(roster))
	return s
}

func saltSSH(t testing.TB) string {
	program, err := judge.Salt3008.Program("salt-ssh")
	lab.Check(t, err)
	return program
}

func (s sshSite) knownHosts() string { return filepath.Join(s.dir, "known_hosts") }

// run returns what the program prints, and its exit status.
func (s sshSite) run(t testing.TB, args ...string) (printed string, status int) {
	t.Helper()
	if args = append([]string{"-c", s.dir}, args...); filepath.Base(s.program) == "saltgate" {
		args = append([]string{"ssh"}, args...)
	}
	cmd := exec.CommandContext(t.Context(), s.program, args...)
	var complaints bytes.Buffer
	cmd.Env, cmd.Stderr = []string{"HOME=" + s.dir, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}, &complaints
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || len(out) == 0 || bytes.Contains(complaints.Bytes(), []byte("DATA RACE")) {
		t.Fatalf("%s: %v\n%s", cmd, err, &complaints)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// returns runs the program with JSON output.
func (s sshSite) returns(t testing.TB, args ...string) (byHost *value.Dict, status int) {
	t.Helper()
	printed, status := s.run(t, append([]string{"--out", "json", "--static"}, args...)...)
	parsed, err := pyjson.Loads(printed)
	byHost, ok := parsed.(*value.Dict)
	if !ok {
		t.Fatalf("%v in\n%s", err, printed)
	}
	return byHost, status
}
