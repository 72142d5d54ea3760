package ios

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// ARPTable implements drivers.ARPTableGetter.
func (d *Driver) ARPTable(ctx context.Context, vrf string) ([]drivers.ARPEntry, error) {
	return read(ctx, d, "show arp"+option("vrf", vrf)+" | exclude Incomplete", parseARP)
}

// option returns " keyword value", or "" if there is no value.
func option(keyword, value string) string {
	if value == "" {
		return ""
	}
	return " " + keyword + " " + value
}

func parseARP(t *netparse.Table, output string) []drivers.ARPEntry {
	entries := make([]drivers.ARPEntry, 0, strings.Count(output, "\n"))
	for _, words := range t.Rows(output) {
		if words[0] == "Protocol" {
			continue
		}
		if len(words) != 5 && len(words) != 6 {
			t.Fail()
			break
		}
		entry := drivers.ARPEntry{IP: t.IP(words[1]), Age: parseMinutes(t, words[2]), MAC: t.MAC(words[3])}
		if len(words) == 6 {
			entry.Interface = words[5]
		}
		entries = append(entries, entry)
	}
	return entries
}

// parseMinutes gives -1 for an entry that does not age.
func parseMinutes(t *netparse.Table, word string) float64 {
	if word == "-" {
		return -1
	}
	return t.Float(word)
}

// IPv6Neighbors implements drivers.IPv6NeighborsGetter.
func (d *Driver) IPv6Neighbors(ctx context.Context) ([]drivers.IPv6Neighbor, error) {
	return readIfKnown(ctx, d, "show ipv6 neighbors", parseIPv6Neighbors)
}

func parseIPv6Neighbors(t *netparse.Table, output string) (neighbors []drivers.IPv6Neighbor) {
	for _, words := range t.Rows(output) {
		if !strings.Contains(words[0], ":") {
			continue
		}
		if len(words) != 5 {
			t.Fail()
			break
		}
		n := drivers.IPv6Neighbor{IP: t.IP(words[0]), Age: parseMinutes(t, words[1]), State: words[3], Interface: words[4]}
		if words[2] != "-" {
			n.MAC = t.MAC(words[2])
		}
		neighbors = append(neighbors, n)
	}
	return neighbors
}

// MACTable implements drivers.MACTableGetter.
func (d *Driver) MACTable(ctx context.Context) ([]drivers.MACEntry, error) {
	t, output, err := d.showEither(ctx, "show mac-address-table", "show mac address-table")
	entries := parseMACTable(t, output)
	if d.options.canonical {
		for i := range entries {
			entries[i].Interface = netparse.Canonical(entries[i].Interface)
		}
	}
	return entries, cmp.Or(err, t.Err())
}

// parseMACTable gives an entry for each port of each row. The families of
// switches order their columns differently, so it goes by where the address is.
func parseMACTable(t *netparse.Table, output string) []drivers.MACEntry {
	entries := make([]drivers.MACEntry, 0, strings.Count(output, "\n"))
	var row drivers.MACEntry
	for line, words := range t.Rows(output) {
		var ports []string
		at := slices.IndexFunc(words, func(w string) bool { return len(w) >= 12 && strings.Count(w, ".") == 2 })
		switch {
		case at >= 0:
			row, ports = parseMACRow(t, words, at)
		case row.MAC != "" && strings.HasPrefix(line, "                ") && (len(words) == 1 || isPortName(strings.TrimSuffix(words[0], ","))):
			ports = words
		case startsWithDigit(strings.TrimLeft(line, "* ")) || words[0] == "All" || isPortName(words[0]):
			t.Fail()
		}
		for _, list := range ports {
			for port := range strings.SplitSeq(strings.TrimSuffix(list, ","), ",") {
				row.Interface = port
				if row.Static && isOwnPort(port) {
					row.Interface = ""
				}
				entries = append(entries, row)
			}
		}
	}
	return entries
}

func parseMACRow(t *netparse.Table, words []string, at int) (row drivers.MACEntry, ports []string) {
	if at == 0 && len(words) != 4 || at > 2 || len(words) < at+2 || len(words) > at+5 {
		t.Fail()
		return row, nil
	}
	kind := words[at+1]
	row = drivers.MACEntry{MAC: t.MAC(words[at]), Active: true, Moves: -1, LastMove: -1}
	row.Static = strings.EqualFold(kind, "static") || strings.EqualFold(kind, "self") || strings.EqualFold(kind, "system")
	if at == 0 { // A router: address, type, VLAN, port.
		row.VLAN = t.Int(words[2])
		return row, words[3:]
	}
	// Protocols, or learning and age, may come before the ports.
	switch ports = words[at+2:]; {
	case len(ports) == 0:
		ports = []string{""}
	case !isPortName(strings.TrimSuffix(ports[0], ",")):
		ports = ports[len(ports)-1:]
	}
	switch vlan := strings.TrimPrefix(words[at-1], "*"); {
	case vlan == "All" || vlan == "---" || vlan == "N/A":
	case isPortName(vlan): // A routed port of a Catalyst 4500.
		if row.VLAN = -1; len(words) == at+4 {
			ports = []string{netparse.Canonical(vlan)}
		}
	default:
		row.VLAN = t.Int(vlan)
	}
	return row, ports
}

// isOwnPort reports whether port stands for the device itself.
func isOwnPort(port string) bool {
	port = strings.ToLower(port)
	return port == "cpu" || strings.Contains(port, "router") || strings.Contains(port, "switch")
}

// VLANs implements drivers.VLANsGetter.
func (d *Driver) VLANs(ctx context.Context) (drivers.Table[drivers.Label, drivers.VLAN], error) {
	t, output, err := d.showEither(ctx, "show vlan all-ports", "show vlan brief")
	vlans := parseVLANs(t, output)
	if err = cmp.Or(err, t.Err()); err != nil || t.Command != "show vlan brief" {
		return vlans, err
	}
	// The brief list leaves out trunks.
	for id, brief := range vlans.All() {
		one, err := read(ctx, d, "show vlan id "+id.String(), parseVLANs)
		if err != nil {
			return vlans, err
		}
		vlans.Set(id, *cmp.Or(one.Find(id), &drivers.VLAN{Name: brief.Name}))
	}
	return vlans, nil
}

func isVLANStatus(word string) bool {
	return word == "active" || word == "suspended" || hasAnyPrefix(word, "act/", "sus/")
}

func parseVLANs(t *netparse.Table, output string) (vlans drivers.Table[drivers.Label, drivers.VLAN]) {
	var vlan *drivers.VLAN
	inTable, awaitsStatus := true, false
	for line, words := range t.Rows(output) {
		status := len(words) - 1
		for status >= 0 && !isVLANStatus(words[status]) {
			status--
		}
		isRow := startsWithDigit(line)
		switch {
		case awaitsStatus && status != 0:
			t.Fail()
		case line[0] == '-':
			continue
		case !isRow && line[0] != ' ':
			inTable, vlan = len(words) > 1 && words[1] == "Name", nil
		case isRow && inTable:
			// A long name pushes the rest of its row to the next line.
			if awaitsStatus = status < 0; awaitsStatus {
				status = len(words)
			}
			t.Int(words[0])
			vlan = vlans.At(drivers.Named(words[0]))
			*vlan = drivers.VLAN{Name: strings.Join(words[1:max(status, 1)], " ")}
		default:
			awaitsStatus = false
		}
		if vlan != nil && !awaitsStatus {
			for port := range strings.FieldsFuncSeq(strings.Join(words[status+1:], ","), func(r rune) bool { return r == ',' }) {
				vlan.Interfaces = append(vlan.Interfaces, netparse.Canonical(port))
			}
		}
	}
	if awaitsStatus {
		t.Fail()
	}
	return vlans
}
