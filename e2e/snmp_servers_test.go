//go:build full

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"saltgate/drivers/transport/snmp"
	"saltgate/e2e/lab"
	"saltgate/internal/judge"
	"saltgate/internal/secret"
	"saltgate/internal/wait"
)

const (
	snmpsim judge.Salt = "snmpsim"
	// snmpExample is the enterprise that RFC 5612 sets aside for examples.
	snmpExample = "1.3.6.1.4.1.32473"
)

// netSNMP returns one of net-snmp's programs, with no MIB and none of this host's settings.
func netSNMP(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	path, pkg := "/usr/bin/"+name, "snmp"
	if name == "snmpd" {
		path, pkg = "/usr/sbin/snmpd", "snmpd"
	}
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("install the Debian package %s: %v", pkg, err)
	}
	cmd, dir := exec.Command(path, args...), t.TempDir()
	lab.Check(t, os.Mkdir(filepath.Join(dir, "cert_indexes"), 0o700))
	cmd.Env = []string{"MIBS=", "MIBDIRS=" + dir, "SNMPCONFPATH=" + dir, "SNMP_PERSISTENT_DIR=" + dir}
	return cmd
}

func freeUDPPort(t testing.TB) (port int) {
	wait.Until(t, "a UDP port is free", func() bool {
		port = lab.FreePort(t)
		conn, err := net.ListenPacket("udp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && conn.Close() == nil
	})
	return port
}

func snmpAgent(port int, community string) snmp.Agent {
	return snmp.Agent{Host: "127.0.0.1", Port: port, Version: "2c", Community: secret.New(community), Timeout: time.Minute, Repetitions: snmp.DefaultRepetitions}
}

func awaitAgent(t testing.TB, p *lab.Process, agent snmp.Agent) {
	t.Helper()
	wait.Until(t, "the agent answers", func() bool {
		if !p.Running() {
			t.Fatalf("%s has ended", p)
		}
		_, err := snmp.With(t.Context(), agent, func(c *snmp.Client) ([]snmp.Var, error) { return c.Get(snmp.MustOID("sysName.0")) })
		return err == nil
	})
}

// startSNMPD runs Debian's agent. Each start is a new engine.
func startSNMPD(t testing.TB, port int, more ...string) *lab.Process {
	t.Helper()
	config := filepath.Join(t.TempDir(), "snmpd.conf")
	lab.WriteFile(t, config, strings.Join(append([]string{
		"dontLogTCPWrappersConnects yes", "rocommunity r3ad 127.0.0.1", "rwcommunity wr1te 127.0.0.1", "sysName agent.example.net", "sysDescr Invented OS, Version 4.2",
		"createUser u1 SHA-256 auth-pa55 AES priv-pa55", "rwuser u1 priv", "createUser u2 MD5 auth-pa55", "rouser u2 auth",
	}, more...), "\n")+"\n")
	p := lab.Start(t, netSNMP(t, "snmpd", "-f", "-Le", "-C", "-c", config, "-I", "-smux", fmt.Sprint("udp:127.0.0.1:", port)))
	awaitAgent(t, p, snmpAgent(port, "r3ad"))
	return p
}

// snmpsimPackage returns the folder of one of the judge's Python packages.
func snmpsimPackage(t testing.TB, name string) string {
	t.Helper()
	python, err := snmpsim.Program("python")
	found, _ := filepath.Glob(filepath.Join(python, "../../lib/python*/site-packages", name))
	if err != nil || len(found) != 1 {
		t.Fatalf("PyPI's %s is not installed; `make test-full` installs it", name)
	}
	return found[0]
}
