package nexus

import (
	"strings"
	"testing"

	"saltgate/drivers/netparse"
)

func TestAnUncertainNegationDiffers(t *testing.T) {
	const running = "feature interface-vlan\nvlan 1,10\nip access-list a\n  10 permit ip any any\ninterface e1\n  shutdown\n"
	for _, change := range []string{"no feature interface-v", "no vlan 10", "ip access-list a\n no permit ip any any", "no shutdown", "interface e1\n no shutdown"} {
		if diff, err := mergeDiff(running, change); diff != change {
			t.Errorf("%q gave %q, %v", change, diff, err)
		}
	}
}

func TestEachUserHasOnlyItsOwnKeys(t *testing.T) {
	users := parseUsers(nil, "username a password 5 h  role priv-7\nusername a sshkey ssh-rsa KEY a@b\nusername b role network-operator\n")
	if a, b := users.Find("a"), users.Find("b"); a.Level != 7 || strings.Join(a.SSHKeys, "") != "KEY a@b" || b.Level != 5 || b.SSHKeys != nil {
		t.Errorf("%+v, %+v", a, b)
	}
}

// FuzzText gives each parser the same input. None may panic, and no configuration may differ from itself.
func FuzzText(f *testing.F) {
	f.Add("Chassis id: a\nLocal Port id: Eth1/1\nSystem Capabilities: B, R\nusername a role b\nsnmp-server community a use-acl b\n")
	f.Add("!Time: 2020\n\nbanner motd ^Caution^\nno feature a\ninterface e1\n no shutdown\n")
	f.Add("port-channel1-2,Ethernet1/6-10")
	f.Add("PING a\n8 bytes from b (::1): icmp_seq=1 time=1 ms\n 1  a (192.0.2.1) (AS 1)  1.0 ms !H *\n")
	f.Fuzz(func(t *testing.T, text string) {
		parseLLDP(new(netparse.Table), text)
		parseSNMP(nil, text)
		parseUsers(nil, text)
		expandPorts(text)
		withoutTimes(text)
		_, _ = netparse.Ping("", text)
		_, _ = netparse.Traceroute("", text, 0)
		if diff, _ := mergeDiff(text, text); diff != "" {
			t.Errorf("%q differs from itself: %q", text, diff)
		}
	})
}
