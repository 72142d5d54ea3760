package netjob

import "testing"

func TestOnlyKnownCommandsCountAsReading(t *testing.T) {
	for _, command := range []string{
		"show version", " SH ver", "sh ip route 10.0.0.0/8", "show run | i hostname", "show int | include up|down", "show configuration | display set | match ntp",
		"show run | section router bgp", "ping 192.0.2.1", "trace 192.0.2.1", "dir flash:", "display version", "show version | json", "",
	} {
		if !onlyReads(command) {
			t.Errorf("%q counts as a change", command)
		}
	}
	for _, command := range []string{
		"conf t", "configure replace flash:x", "hostname x", "write", "reload", "clear counters", "copy run start", "set system x", "s", "dis",
		"sh", "show version MULTILINE:reload now", "sh -c reboot", "sh /tmp/apply", "sh apply.sh", "shutdown", "bash", "request system reboot", "show version\nconf t", "show version\rconf t", "show version ; conf t",
		"show run > flash:x", "show run | redirect flash:x", "show run | tee flash:x", "show run | append flash:x", "show run|save x", "show configuration | s x",
		"show run | i a | tee flash:x", "show run | i a|tee flash:x", "show run | sed 's/^/no /' | vsh", "show run | i a|vsh", "show run | grep $(reboot)",
	} {
		if onlyReads(command) {
			t.Errorf("%q counts as only reading", command)
		}
	}
}

func TestAShellTakesFewerCommandsForReading(t *testing.T) {
	for command, want := range map[string]bool{
		"show interfaces | match eth | no-more": true, "ping -c 1 192.0.2.1": true, "more /etc/hosts|grep sw": true,
		"sh upgrade": false, " sh up": false, "more <(halt)": false, "dir !!": false, "ping x ||halt": false, "more edits | ex notes": false,
	} {
		if !onlyReads(command) || harmlessAtShell(command) != want {
			t.Errorf("%q: want %v", command, want)
		}
	}
}

func TestMasksAreNeverLoaded(t *testing.T) {
	for config, refused := range map[string]bool{
		"hostname a\nusername ops secret **********\n":                        true,
		"username ops secret sha512 <removed>":                                true,
		"snmp-server community <removed>\n":                                   true,
		`encrypted-password "**********";`:                                    true,
		"<shared-secret>**********</shared-secret>":                           true,
		"enable secret level 15 5 <removed>":                                  true,
		"snmp-server user u g v3 auth sha ********** priv aes 128 **********": true,
		"snmp-server host 192.0.2.1 version 2c <removed> bgp":                 true,
		" standby 1 authentication text **********":                           true,
		`{"encrypted-password": "**********"}`:                                true,
		"banner motd ^\n**********\n** key staff **\n^":                       false,
		"description secret ******************** room\n":                      false,
	} {
		if err := RefuseMasks(config); (err != nil) != refused {
			t.Errorf("%q: got %v", config, err)
		}
	}
}
