//go:build full

package e2e

import (
	"debug/elf"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	ios "saltgate/drivers/ios/sim"
	"saltgate/e2e/lab"
)

// asNobody starts a command as an ordinary user.
const asNobody = "setpriv --reuid 65534 --regid 65534 --clear-groups"

// cloneCheckout clones a repository that holds the checkout as it is now, committed or not.
func cloneCheckout(t *testing.T, into string) {
	t.Helper()
	origin := filepath.Join(t.TempDir(), "saltgate.git")
	succeeds(t, exec.Command("git", "init", "--quiet", "--bare", origin))
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--message", "The checkout"}} {
		git := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.net", "--git-dir", origin, "--work-tree", "."}, args...)...)
		git.Dir = ".."
		succeeds(t, git)
	}
	succeeds(t, exec.Command("git", "clone", "--quiet", "file://"+origin, into))
}

func TestFullInstalledCopiesRunTheMainJob(t *testing.T) {
	t.Parallel()
	m := master3008(t)
	dir := lab.TempDir(t)
	lab.Check(t, os.Chmod(dir, 0o755))
	clone, root := filepath.Join(dir, "clone"), filepath.Join(dir, "root")
	cloneCheckout(t, clone)
	succeeds(t, exec.Command("make", "-C", clone, "build", "dist", "ARCHES="+runtime.GOARCH))
	packages, err := filepath.Glob(filepath.Join(clone, "dist/saltgate*"))
	if err != nil || len(packages) != 2 || filepath.Ext(packages[0]) != ".rpm" {
		t.Fatalf("the packages are %q, %v", packages, err)
	}
	succeeds(t, exec.Command("dpkg-deb", "--extract", packages[1], root))
	// Neither copy may need its sources.
	lab.Check(t, os.Rename(filepath.Join(clone, "bin/saltgate"), filepath.Join(dir, "saltgate")))
	lab.Check(t, os.RemoveAll(clone))

	packaged := filepath.Join(root, "usr/bin/saltgate")
	binary, err := elf.Open(packaged)
	lab.Check(t, err)
	defer binary.Close()
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Error("the binary is not static")
	}
	version := strings.TrimPrefix(succeeds(t, exec.Command(packaged, "--version")), "saltgate version ")
	holds(t, readText(t, "../CHANGELOG.md"), "\n## "+version)
	holds(t, readText(t, filepath.Join(root, "usr/share/bash-completion/completions/saltgate")), "__start_saltgate")
	unit := readText(t, filepath.Join(root, "usr/lib/systemd/system/saltgate.service"))
	if holds(t, unit, "ExecStart=/usr/bin/saltgate --proxyid ${PROXYID}", "ProtectSystem=strict"); strings.Contains(unit, "%i") {
		t.Errorf("the plain unit names an instance:\n%s", unit)
	}
	capabilities := strings.NewReplacer("CAP_", "+", " ", ",").Replace(regexp.MustCompile(`CapabilityBoundingSet=(.*)`).FindStringSubmatch(unit)[1])

	m.Serve(t, map[string]string{
		"dist/init.sls":  "ntp: {netconfig.managed: [template_name: salt://dist/ntp.jinja]}",
		"dist/ntp.jinja": "ntp server {{ pillar.ntp }}\n",
	})
	for name, start := range map[string]string{
		"deb":   asNobody + " " + packaged,
		"link":  asNobody + " " + filepath.Join(root, "usr/lib/saltgate/salt-proxy"),
		"clone": asNobody + " " + filepath.Join(dir, "saltgate"),
		"unit":  "setpriv --no-new-privs --bounding-set -all," + strings.ToLower(capabilities) + " " + packaged + " --user nobody",
	} {
		t.Run(name, func(t *testing.T) { runsTheMainJob(t, m, "dist-"+name, start) })
	}
}

// runsTheMainJob starts a pool with a command line that must end up as an ordinary user's, and applies a state to two switches.
func runsTheMainJob(t *testing.T, m *lab.Master, id, start string) {
	switches := map[string]*sim.Device{
		id + "-eos": m.AddDevice(t, eos.Personality, sim.Options{Name: id + "-eos"}, lab.Map{"ntp": "192.0.2.77"}),
		id + "-ios": m.AddDevice(t, ios.Personality, sim.Options{Name: id + "-ios"}, lab.Map{"ntp": "192.0.2.77"}),
	}
	members := []string{id + "-eos", id + "-ios"}
	p := m.StartProxy(t, "true", lab.ProxyOptions{ID: id, Members: members, NoWait: true}) // For its files.
	socket := filepath.Join(p.Dir, "notify")
	systemd, err := net.ListenPacket("unixgram", socket)
	lab.Check(t, err)
	defer systemd.Close()
	succeeds(t, exec.Command("chown", "-R", "65534:65534", p.Dir))
	words := append(strings.Fields(start), "-c", p.ConfigDir, "--proxyid", id)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = "/", []string{"NOTIFY_SOCKET=" + socket}
	process := lab.Start(t, cmd)
	m.WaitAnswering(t, members...)

	notice := make([]byte, 100)
	n, _, err := systemd.ReadFrom(notice)
	lab.Check(t, err)
	holds(t, string(notice[:n])+readText(t, fmt.Sprintf("/proc/%d/status", process.PID())), "READY=1", "Uid:\t65534\t65534\t65534", "CapEff:\t0000000000000000")
	for member, answer := range m.Run(t, lab.Job{Target: members, Fun: "state.apply", Args: []any{"dist"}}) {
		if answer.Retcode != 0 || !strings.Contains(switches[member].Running(), "ntp server 192.0.2.77") {
			t.Errorf("%s answers %s", member, answer)
		}
	}
	if code := process.Stop(t); code != 0 || process.Log() != "" {
		t.Errorf("it exits with %d, having logged %q", code, process.Log())
	}
}
