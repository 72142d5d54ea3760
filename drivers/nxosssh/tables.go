package nxosssh

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/nxos/nexus"
)

// ARPTable implements drivers.ARPTableGetter.
func (d *Driver) ARPTable(ctx context.Context, vrf string) ([]drivers.ARPEntry, error) {
	if err := netparse.Word("vrf", vrf); err != nil {
		return nil, err
	}
	return nexus.Parse(ctx, d.shell, "show ip arp vrf "+cmp.Or(vrf, "all")+" | exc INCOMPLETE", parseARP)
}

func parseARP(t *netparse.Table, output string) []drivers.ARPEntry {
	table := make([]drivers.ARPEntry, 0, strings.Count(output, "\n"))
	headed := false
	for line, words := range t.Rows(output) {
		switch {
		case words[0] == "Address":
			headed = true
		case !isDigit(line[0]):
		case len(words) < 4:
			t.Fail()
		default:
			table = append(table, drivers.ARPEntry{IP: t.IP(words[0]), Age: nexus.ARPAge(words[1]), MAC: t.MAC(words[2]), Interface: words[3]})
		}
	}
	if !headed {
		t.Fail()
	}
	return table
}

// MACTable implements drivers.MACTableGetter.
func (d *Driver) MACTable(ctx context.Context) ([]drivers.MACEntry, error) {
	return nexus.Parse(ctx, d.shell, "show mac address-table", parseMACs)
}

// parseMACs gives an entry for each port of a row, whose ports may go on over further lines.
func parseMACs(t *netparse.Table, output string) []drivers.MACEntry {
	table := make([]drivers.MACEntry, 0, strings.Count(output, "\n"))
	var entry drivers.MACEntry
	inLegend := true // Each module prints it again.
	for line, words := range t.Rows(strings.ReplaceAll(output, "vPC Peer-Link", "vPC-Peer-Link")) {
		inLegend = inLegend && !slices.ContainsFunc(words, isDottedMAC) // A row counts even with no rule above it.
		if isRule := strings.HasPrefix(line, "----"); isRule || inLegend || strings.HasPrefix(line, "Legend") {
			inLegend = !isRule
			continue
		}
		if words[0] == "VLAN" || words[0] == "VLAN/BD" || words[0] == "age" || strings.Contains(line, "* - primary entry") {
			continue // The heading again, without its first line.
		}
		if mark := words[0]; line[0] != ' ' && !isDigit(mark[0]) && mark != "-" && len(mark) <= len("(R)") {
			words = words[1:]
		}
		ports := words
		if len(words) >= 7 && (isDigit(words[0][0]) || words[0] == "-" || strings.EqualFold(words[0], "all")) {
			kind := strings.ToLower(words[2])
			entry = drivers.MACEntry{MAC: t.MAC(words[1]), Static: kind == "static" || kind == "self" || kind == "system", Active: kind == "dynamic", Moves: -1, LastMove: -1}
			if isDigit(words[0][0]) {
				entry.VLAN = t.Int(words[0])
			}
			ports = words[6:]
		} else if entry.MAC == "" || line[0] != ' ' || isDigit(words[0][0]) || words[0] == "-" {
			t.Fail()
		}
		for _, port := range ports {
			if entry.Interface = netparse.Canonical(port); entry.Static && isInternal(port) {
				entry.Interface = ""
			}
			table = append(table, entry)
		}
	}
	return table
}

func isDottedMAC(word string) bool {
	return len(word) == len("0000.0000.0000") && word[4] == '.' && word[9] == '.'
}

func isInternal(port string) bool {
	port = strings.ToLower(port)
	return port == "cpu" || strings.Contains(port, "router") || strings.Contains(port, "switch")
}

// BGPNeighbors implements drivers.BGPNeighborsGetter.
func (d *Driver) BGPNeighbors(ctx context.Context) (drivers.Table[string, drivers.BGPInstance], error) {
	vrfs, err := nexus.Parse(ctx, d.shell, "show bgp all summary vrf all", parseBGPSummary)
	return vrfs, nexus.UnlessFeatureIsOff(err)
}

// parseBGPSummary reads a section for each VRF and family. A long address or AS number breaks its row in two.
// Of a VRF with several families, NAPALM gives only the last, and its recordings require the same of us.
func parseBGPSummary(t *netparse.Table, output string) (vrfs drivers.Table[string, drivers.BGPInstance]) {
	const columns = 10
	var vrf, family string
	var instance *drivers.BGPInstance
	var localAS int
	var row []string
	for line, words := range t.Rows(output) {
		switch {
		case len(row) > 0 && line[0] != ' ':
			t.Fail()
		case strings.HasPrefix(line, "BGP summary information for "):
			vrf, instance = nexus.BGPInstanceName(netparse.After(words, "VRF")), nil
			family = strings.ToLower(netparse.After(words, "family"))
			if kind := words[len(words)-1]; kind != "Unicast" && kind != "EVPN" {
				family += "-" + strings.ToLower(kind)
			}
		case strings.HasPrefix(line, "BGP router identifier "):
			vrfs.At(vrf).RouterID, localAS = t.IP(netparse.After(words, "identifier")), t.ASN(netparse.After(words, "number"))
		case words[0] == "Neighbor":
			// Newer releases follow the table with another, of other columns.
			if instance = nil; strings.Contains(line, "Up/Down") {
				instance = vrfs.At(vrf)
				instance.Peers = drivers.Table[string, drivers.BGPPeer]{}
			}
		case instance != nil:
			if row = append(row, words...); len(row) >= columns {
				readPeer(t, instance.Peers.At(t.IP(row[0])), localAS, family, row)
				row = row[:0]
			}
		}
	}
	if len(row) > 0 {
		t.Fail()
	}
	return vrfs
}

func readPeer(t *netparse.Table, peer *drivers.BGPPeer, localAS int, family string, row []string) {
	state := strings.Join(row[9:], " ")
	prefixes := drivers.BGPPrefixes{ReceivedPrefixes: -1, AcceptedPrefixes: -1, SentPrefixes: -1}
	*peer = drivers.BGPPeer{LocalAS: localAS, RemoteAS: t.ASN(row[2]), RemoteID: "0.0.0.0", Uptime: -1, IsEnabled: !strings.Contains(state, "Admin")}
	if isDigit(state[0]) {
		peer.IsUp, peer.Uptime, prefixes.ReceivedPrefixes = true, t.Age(row[8]), t.Int(row[9])
	}
	peer.AddressFamily.Set(family, prefixes)
}
