package netmiko_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	junos "saltgate/drivers/junos/sim"
	nxos "saltgate/drivers/nxos/sim"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

func withSSHPort(p *sim.Personality) *sim.Personality {
	changed := *p
	changed.SSHPortArg = "ssh_port"
	return &changed
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatal("never so:", what)
		}
	}
}

func TestASeparateLogin(t *testing.T) {
	for p, c := range map[*sim.Personality]struct{ line, show, commit, file string }{
		withSSHPort(eos.Personality): {"snmp-server location ", "show running-config", "commit=False", "flash:a.bin"},
		nxos.Personality:             {"snmp-server location ", "show running-config", "commit=False", "bootflash:a.bin"},
		junos.Personality:            {"set snmp location ", "show configuration", "commit=True", "/var/tmp/a.bin"},
	} {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			r := nettest.New(t, p, miniontest.Options{Files: map[string]string{"a.bin": "\x00\xff\r\n"}})
			// The template's own call needs the driver.
			r.OK("napalm.netmiko_config", c.line+"at-{{ salt['net.facts']().out.hostname }}", c.commit)
			if got := value.Repr(r.OK("napalm.netmiko_commands", c.show)); !strings.Contains(got, "location at-sw1") {
				t.Errorf("got %s", got)
			}
			r.Fails("refused the line", "napalm.netmiko_config", "bogus", c.line+"never", c.commit)

			r.OK("napalm.scp_put", "salt://a.bin", c.file)
			r.OK("napalm.scp_get", c.file)
			if got, err := os.ReadFile(filepath.Join(r.Config().FilesDir(r.ID()), "a.bin")); string(got) != "\x00\xff\r\n" {
				t.Errorf("got %q, %v", got, err)
			}
			eventually(t, "only the driver is logged in", func() bool { return r.Sim.Connections() <= 1 })

			r.Sim.ClearCommands()
			for _, call := range []string{
				"netmiko_config']('never')", "netmiko_commands']('configure', 'never')", "netmiko_call']('commit')", "netmiko_call']('save_config')",
				"netmiko_fun']('enter_config_mode')", "scp_put']('salt://a.bin', 'never')",
				"netmiko_multi_call']({'name': 'find_prompt'}, {'name': 'send_config_set', 'args': [['never']]})",
			} {
				r.Fails("dry run", "net.load_template", "template_source={{ salt['napalm."+call+" }}", "test=True")
			}
			if sent := strings.Join(r.Sim.Commands(), "\n"); strings.Contains(sent, "never") || strings.Contains(sent, "conf") {
				t.Errorf("dry runs sent:\n%s", sent)
			}
		})
	}
}

func TestAnUnusualAPIPortNeedsTheSSHPort(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	r.Fails("set ssh_port", "napalm.netmiko_commands", "show version")
	r.Fails("set ssh_port", "napalm.scp_get", "flash:a")
}

func TestASeparateLoginPinsTheHostKey(t *testing.T) {
	r := nettest.New(t, withSSHPort(eos.Personality), miniontest.Options{})
	r.OK("napalm.netmiko_commands", "show version")
	r.Sim.ChangeKey()
	r.Fails("separate SSH login: the key of", "napalm.netmiko_config", "hostname other")
	r.Fails("separate SSH login: the key of", "napalm.scp_get", "flash:a")
}

func TestAFailedSeparateLoginLeavesTheDriversSession(t *testing.T) {
	r := nettest.New(t, junos.Personality, miniontest.Options{})
	r.OK("net.load_config", "text=set snmp location held", "commit=False")
	r.Fails("a candidate is held", "napalm.netmiko_config", "set snmp contact x", "commit=True")
	r.Sim.SetPassword("another")
	r.Fails("refused the login", "napalm.netmiko_commands", "show version")
	r.Fails("refused the login", "napalm.scp_get", "/var/tmp/a")
	r.OK("net.commit")
	r.Has("location held", true)
}

func TestJunosKeepsNoEditThatWasNotCommitted(t *testing.T) {
	t.Parallel()
	r := nettest.New(t, junos.Personality, miniontest.Options{})
	const edit = "set snmp location never"
	const typing = "{name: send_config_set, args: [[" + edit + "]]}"
	for _, c := range [][]string{
		{"give commit=True", "napalm.netmiko_config", edit},
		{"give commit=True", "napalm.netmiko_config", edit, "exit", "exit_config_mode=False"},
		{"give commit=True", "napalm.netmiko_multi_call", typing, "{name: commit, kwargs: {check: True}}"},
		{"has been discarded", "napalm.netmiko_config", "edit snmp", "set location never", "bogus", "commit=True"},
		{"check-out failed", "napalm.netmiko_config", "delete system root-authentication", "commit=True"},
		{"check-out failed", "napalm.netmiko_config", "delete system root-authentication", "commit"},
		{"has been discarded", "napalm.netmiko_multi_call", typing, "{name: bogus}"},
	} {
		if r.Fails(c[0], c[1], c[2:]...); r.Sim.ConfigLocked() {
			t.Fatalf("%q left edits or the lock behind", c)
		}
	}
	r.Sim.Inject(sim.Fault{Action: sim.Drop, Match: "commit"})
	r.Fails("not known whether", "napalm.netmiko_config", edit, "commit=True")
	r.Sim.ClearFaults()
	eventually(t, "the edits went with the connection", func() bool { return !r.Sim.ConfigLocked() })

	// Commands of the user's own can still edit the shared candidate. Nothing then commits or discards that.
	r.Fails("shared candidate, where", "napalm.netmiko_commands", "configure", edit)
	r.Fails("holds uncommitted edits", "napalm.netmiko_config", "set snmp contact x", "commit=True")
	r.Fails("holds uncommitted edits", "napalm.netmiko_call", "commit")
	if !r.Sim.ConfigLocked() {
		t.Error("the edits in the shared candidate were discarded")
	}
}

func TestJunosCommitsWithinOneCall(t *testing.T) {
	t.Parallel()
	r := nettest.New(t, junos.Personality, miniontest.Options{})
	got := r.OK("napalm.netmiko_multi_call",
		"{name: send_config_set, args: [[edit snmp, set location one]]}", "{name: check_config_mode}", "{name: send_command, args: [show version]}",
		"{name: send_config_set, args: [[set snmp contact two]], kwargs: {exit_config_mode: False}}", "{name: send_command, args: ['show | compare']}",
		"{name: commit, kwargs: {check: True}}", "{name: commit, kwargs: {comment: both of them}}").(*value.List).Items
	if got[1] != false || !strings.Contains(value.Str(got[2]), "Hostname: sw1") || !strings.Contains(value.Str(got[4]), "contact two") {
		t.Errorf("got %q", got)
	}
	r.Has("location one", true)
	r.Has("contact two", true)
	r.OK("napalm.netmiko_config", "set system host-name renamed", "commit and-quit")
	r.Has("host-name renamed", true)
	r.OK("napalm.netmiko_call", "commit") // As to confirm a commit.
	if r.Sim.ConfigLocked() {
		t.Error("the lock was left behind")
	}
}

// asRoot is a Junos device whose logins begin at the Unix shell, as root's do.
type asRoot struct {
	sim.Machine
	sim.Subsystems
}

func (m asRoot) Shell(t *sim.Terminal) sim.CommandLine {
	return &rootShell{CommandLine: m.Machine.(sim.Shell).Shell(t), terminal: t}
}

type rootShell struct {
	sim.CommandLine
	terminal *sim.Terminal
	inCLI    bool
}

func (s *rootShell) Prompt() string {
	if s.inCLI {
		return s.CommandLine.Prompt()
	}
	return "root@sw1:RE:0% "
}

func (s *rootShell) Run(line string) string {
	if s.inCLI {
		return s.CommandLine.Run(line)
	}
	if s.inCLI = line == "cli"; line == "exit" {
		s.terminal.Logout()
	}
	return ""
}

func TestJunosRootStartsTheCLI(t *testing.T) {
	t.Parallel()
	personality := *junos.Personality
	personality.New = func(d *sim.Device) sim.Machine {
		m := junos.Personality.New(d)
		return asRoot{m, m.(sim.Subsystems)}
	}
	r := nettest.New(t, &personality, miniontest.Options{})
	r.OK("napalm.netmiko_config", "set snmp location attic", "commit=True")
	r.Has("location attic", true)
}

func TestARefusedSeparateLoginIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	r := nettest.New(t, junos.Personality, miniontest.Options{})
	r.OK("net.facts")
	password := r.Sim.Password
	r.Sim.SetPassword("another")
	r.Fails("refused the login", "napalm.netmiko_commands", "show version")
	_, refused := r.Sim.Logins()
	r.Fails("not to lock the account", "napalm.netmiko_commands", "show version")
	r.Fails("not to lock the account", "napalm.scp_get", "/var/tmp/a")
	if _, now := r.Sim.Logins(); now != refused {
		t.Errorf("the password was refused %d more times", now-refused)
	}
	r.Sim.SetPassword(password)
	r.OK("napalm.reconnect", "force=True")
	r.OK("napalm.netmiko_commands", "show version")
}

func TestRawChangesWaitForATransactionToEnd(t *testing.T) {
	const typing = "{name: send_config_set, args: [[snmp-server contact raw]]}"
	for p, c := range map[*sim.Personality]struct {
		load  string
		calls [][]string
	}{
		withSSHPort(eos.Personality): {"snmp-server location new", [][]string{
			{"netmiko_config", "snmp-server contact raw"}, {"pyeapi_config", "snmp-server contact raw"}, {"netmiko_call", "save_config"},
			{"netmiko_multi_call", "{name: find_prompt}", typing},
			{"netmiko_multi_call", "{name: config_mode}", "{name: send_command, args: [snmp-server contact raw]}"},
		}},
		nxos.Personality: {"snmp-server location new", [][]string{
			{"netmiko_config", "snmp-server contact raw"}, {"nxos_api_config", "snmp-server contact raw"}, {"netmiko_multi_call", "{name: save_config}"},
		}},
		// Any commit here would confirm the one that is to be reverted.
		junos.Personality: {"set snmp location new", [][]string{
			{"netmiko_config", "set snmp contact raw", "commit=True"}, {"netmiko_call", "commit"}, {"netmiko_multi_call", "{name: commit}"},
		}},
	} {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			r := nettest.New(t, p, miniontest.Options{})
			refused := func(why string) {
				t.Helper()
				for _, call := range c.calls {
					r.Fails(why, "napalm."+call[0], call[1:]...)
				}
				r.OK("napalm.netmiko_multi_call", "{name: send_command, args: [show version]}")
			}
			r.OK("net.load_config", "text="+c.load, "commit=False")
			refused("a candidate is held")
			r.OK("net.commit", "revert_in=10m")
			refused("awaits confirmation")
			r.OK("napalm.call", "confirm_commit")
			r.OK("napalm."+c.calls[0][0], c.calls[0][1:]...)
			r.Has("contact raw", true)
		})
	}
}

func TestATypedCommitWithNoAnswerHasAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	for _, call := range [][]string{
		{"napalm.netmiko_config", "set snmp location new", "commit and-quit"},
		{"napalm.netmiko_commands", "configure exclusive", "set snmp location new", "commit"},
	} {
		r := nettest.New(t, junos.Personality, miniontest.Options{})
		r.OK("net.facts")
		r.Sim.Inject(sim.Fault{Action: sim.Drop, Match: "commit", After: true})
		if got := r.Salt(call[0], call[1:]...); got.Retcode == 0 || !strings.Contains(value.Str(got.Value), "not known whether the commit took effect") {
			t.Errorf("%q: got %s", call, value.Repr(got.Value))
		}
		r.Has("location new", true)
	}
}

func TestACommitsCommentIsNoFailure(t *testing.T) {
	t.Parallel()
	r := nettest.New(t, junos.Personality, miniontest.Options{})
	r.OK("napalm.netmiko_multi_call", "{name: send_config_set, args: [[set snmp location new]]}",
		"{name: commit, kwargs: {comment: again after the check-out failed}}")
	r.Has("location new", true)
}

func TestARefusedLineShowsNoSecret(t *testing.T) {
	const line = "bogus password hunter2"
	for p, functions := range map[*sim.Personality][]string{
		withSSHPort(eos.Personality): {"netmiko_config", "pyeapi_config"},
		nxos.Personality:             {"netmiko_config", "nxos_api_config"},
		junos.Personality:            {"netmiko_config"},
	} {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			r := nettest.New(t, p, miniontest.Options{})
			for _, function := range functions {
				result := r.Salt("napalm."+function, line)
				if got := value.Str(result.Value); result.Retcode == 0 || !strings.Contains(got, "bogus password") || strings.Contains(got, "hunter2") {
					t.Errorf("%s: got %s", function, got)
				}
			}
		})
	}
}
