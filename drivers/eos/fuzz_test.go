package eos

import (
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// FuzzText gives each parser of text the same input. None may panic.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"BGP neighbor is 192.0.2.1, remote AS 1.10, external link\n  BGP state is Idle\n    IPv4 Unicast: 1 2\nLocal TCP address is 192.0.2.2, local port is 179\n",
		"router bgp 1\n neighbor G peer group\n neighbor 192.0.2.1 peer group G\n no neighbor 192.0.2.1 route-map in\n neighbor G password 7 x\n",
		"ntp server vrf red 192.0.2.1 key 1 local-interface Loopback0\nsnmp-server community c view v ro ipv6 a b\n",
		"====\n*a.very.long.name\n  .GPS. 1 u 12m 64 377 1.0 -0.1 0.2\n",
		"Cpu(s): 95.7%id\nMem: 16k total, 4k used\n",
		"!! a\n banner login\n b\n EOF\nprotocol https certificate\nEOF\nEOF\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parsePeerDetails("", text)
		_, _ = parseBGPConfig(text)
		_, _, _ = parseNTPServers(text)
		_, _ = netparse.NTPQ("", text)
		_ = parseCommunities(text)
		_ = parseTop(text, new(drivers.Environment))
		commands, _ := candidateCommands(text)
		for _, c := range commands {
			if word, _, _ := strings.Cut(c.line, " "); word == "commit" || word == "configure" {
				t.Errorf("%q would be sent", c.line)
			}
		}
	})
}
