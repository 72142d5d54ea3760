// Package frrtest starts real FRR routers for tests, each in a network
// namespace of its own and behind an sshd on loopback. It needs root.
package frrtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"saltgate/internal/wait"
)

// Router is one running FRR. Log in as root, with KeyFile.
type Router struct {
	// Port is where the account's shell is vtysh, and ShellPort where it is a Unix shell.
	Port, ShellPort int
	KeyFile         string

	t              testing.TB
	namespace, dir string
}

// Pair returns two routers whose interfaces e0 are joined, up, and without addresses.
func Pair(t testing.TB) (a, b *Router) {
	for program, pkg := range map[string]string{"/usr/lib/frr/zebra": "frr", "/usr/sbin/sshd": "openssh-server", "ip": "iproute2"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatalf("install the Debian package %s: %v", pkg, err)
		}
	}
	a, b = newRouter(t), newRouter(t)
	a.run("ip", "-n", a.namespace, "link", "add", "e0", "type", "veth", "peer", "name", "e0", "netns", b.namespace)
	a.start()
	b.start()
	return a, b
}

func newRouter(t testing.TB) *Router {
	// Not t.TempDir, which the user frr could not enter.
	r := &Router{t: t, namespace: "saltgate-" + rand.Text()[:8]}
	r.dir = filepath.Join(os.TempDir(), r.namespace)
	r.run("install", "-d", "-m", "755", r.dir)
	t.Cleanup(func() { os.RemoveAll(r.dir) })
	r.run("ip", "netns", "add", r.namespace)
	t.Cleanup(func() { r.run("ip", "netns", "delete", r.namespace) })
	return r
}

func (r *Router) path(name string) string { return filepath.Join(r.dir, name) }

func (r *Router) start() {
	r.run("ip", "-n", r.namespace, "link", "set", "lo", "up")
	r.run("ip", "-n", r.namespace, "link", "set", "e0", "up")
	frr := r.path("frr")
	r.run("install", "-d", "-o", "frr", "-g", "frr", frr)
	r.write("frr/vtysh.conf", "")
	for _, daemon := range []string{"zebra", "staticd", "bgpd"} {
		file := filepath.Join(frr, daemon)
		r.run("install", "-o", "frr", "-g", "frr", os.DevNull, file+".conf")
		r.spawn("ip", "netns", "exec", r.namespace, "/usr/lib/frr/"+daemon,
			"-P", "0", "-f", file+".conf", "-i", file+".pid", "--vty_socket", frr, "-z", filepath.Join(frr, "zserv"))
		r.await("unix", file+".vty")
	}
	r.write("vtysh", fmt.Sprintf("#!/bin/sh\nVTYSH_HISTFILE=/dev/null exec /usr/bin/vtysh --vty_socket %s --config_dir %[1]s \"$@\"\n", frr))
	r.write("shell", fmt.Sprintf("#!/bin/sh\nPATH=%s:$PATH PS1='root@router:~# ' exec /bin/sh\n", r.dir))

	r.KeyFile = r.path("id")
	for _, key := range []string{r.KeyFile, r.path("host")} {
		r.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
	}
	r.run("install", "-d", "/run/sshd")
	r.Port, r.ShellPort = r.sshd("vtysh"), r.sshd("shell")
}

func (r *Router) sshd(login string) (port int) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		r.t.Fatal(err)
	}
	free.Close()
	r.spawn("/usr/sbin/sshd", "-D", "-f", os.DevNull, "-h", r.path("host"), "-o", "ListenAddress="+free.Addr().String(),
		"-o", "AuthorizedKeysFile="+r.KeyFile+".pub", "-o", "StrictModes=no", "-o", "PasswordAuthentication=no",
		"-o", "KbdInteractiveAuthentication=no", "-o", "PidFile=none", "-o", "ForceCommand="+r.path(login))
	r.await("tcp", free.Addr().String())
	return free.Addr().(*net.TCPAddr).Port
}

// OptionalArgs returns the optional_args that reach the router's vtysh.
func (r *Router) OptionalArgs() map[string]any {
	return map[string]any{"port": r.Port, "key_file": r.KeyFile}
}

// Running returns the running configuration, read without SSH.
func (r *Router) Running() string { return r.run(r.path("vtysh"), "-c", "show running-config") }

// KernelRoutes returns the routes of the router's namespace.
func (r *Router) KernelRoutes() string { return r.run("ip", "-n", r.namespace, "route") }

func (r *Router) run(program string, args ...string) string {
	r.t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
	return string(output)
}

func (r *Router) spawn(program string, args ...string) {
	process := exec.Command(program, args...)
	if err := process.Start(); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() {
		_ = process.Process.Signal(syscall.SIGTERM)
		_ = process.Wait()
	})
}

func (r *Router) write(name, text string) {
	if err := os.WriteFile(r.path(name), []byte(text), 0o755); err != nil {
		r.t.Fatal(err)
	}
}

func (r *Router) await(network, address string) {
	wait.Until(r.t, address+" listens", func() bool {
		conn, err := net.Dial(network, address)
		return err == nil && conn.Close() == nil
	})
}
