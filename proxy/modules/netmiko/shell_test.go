package netmiko_test

import (
	"slices"
	"strings"
	"testing"

	"saltgate/internal/value"
)

func TestADryRunRunsNoScriptAtAShell(t *testing.T) {
	// This one has been left at the shell from which vtysh is started.
	left := vendors["cumulus_vtysh"]
	left.enter, left.config = "exit", "ops@sw:mgmt:~$ "
	for name, v := range map[string]vendor{"cumulus_linux": vendors["cumulus_linux"], "vyos": vendors["vyos"], "cumulus_vtysh": left, "cisco_ios": vendors["cisco_ios"]} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := startBox(t, name, v)
			if v == left {
				r.OK("netmiko.send_command", "exit")
			}
			dryRunSends := func(command string) bool {
				result := r.Salt("net.load_template", "template_source={{ salt['netmiko.send_command']('"+command+"') }}", "test=True")
				sent := slices.Contains(r.Sim.Commands(), command)
				if !sent && !strings.Contains(value.Repr(result.Value), "dry run") {
					t.Errorf("%q gave %s", command, value.Repr(result.Value))
				}
				return sent
			}
			for _, command := range []string{"sh upgrade", "dir | grep a|halt", "dir | find -delete"} {
				if sent := dryRunSends(command); sent != (name == "cisco_ios") {
					t.Errorf("%q was sent: %v", command, sent)
				}
			}
			if !dryRunSends("show it | grep it") {
				t.Error("a show command was not sent")
			}
			if r.OK("netmiko.send_command", "sh install"); !slices.Contains(r.Sim.Commands(), "sh install") {
				t.Error("a real run sent nothing")
			}
		})
	}
}
