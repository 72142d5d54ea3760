package ios

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// LLDPNeighbors implements drivers.LLDPNeighborsGetter.
func (d *Driver) LLDPNeighbors(ctx context.Context) (neighbors drivers.Table[string, []drivers.LLDPNeighbor], err error) {
	details, err := d.LLDPNeighborsDetail(ctx, "")
	for local, list := range details.All() {
		into := neighbors.At(local)
		for _, n := range list {
			port := n.RemotePort
			if strings.Count(port, ":") == 5 || strings.Count(port, "-") == 5 || strings.Count(port, ".") == 2 {
				port = asMAC(port)
			}
			*into = append(*into, drivers.LLDPNeighbor{Hostname: cmp.Or(n.RemoteSystemName, n.RemoteChassisID), Port: port})
		}
	}
	return neighbors, err
}

// asMAC normalises an id if it is a MAC address.
func asMAC(id string) string {
	mac, _ := netparse.MAC(id)
	return cmp.Or(mac, id)
}

type lldpEntry struct {
	local string
	drivers.LLDPNeighborDetail
}

// LLDPNeighborsDetail implements drivers.LLDPNeighborsDetailGetter.
func (d *Driver) LLDPNeighborsDetail(ctx context.Context, iface string) (neighbors drivers.Table[string, []drivers.LLDPNeighborDetail], err error) {
	brief := strings.TrimSpace("show lldp neighbors " + iface)
	ask := readIfKnown[[]lldpEntry]
	if iface != "" {
		ask = read[[]lldpEntry] // The refusal may be of a mistyped name.
	}
	entries, err := ask(ctx, d, brief+" detail", parseLLDPDetail)
	if err != nil {
		return neighbors, err
	}
	if len(entries) > 0 && entries[0].local == "" { // Old releases name the local port only in the brief list.
		ports, err := read(ctx, d, brief, parseLLDPPorts)
		if err != nil {
			return neighbors, err
		}
		if len(ports) != len(entries) {
			return neighbors, fmt.Errorf("the LLDP neighbors changed between two commands, from %d to %d; try again", len(entries), len(ports))
		}
		for i, port := range ports {
			entries[i].local = port
		}
	}
	for _, e := range entries {
		list := neighbors.At(netparse.Canonical(e.local))
		*list = append(*list, e.LLDPNeighborDetail)
	}
	return neighbors, nil
}

func parseLLDPDetail(t *netparse.Table, output string) (entries []lldpEntry) {
	var e lldpEntry
	started, describing := false, false
	finish := func() {
		if started {
			entries = append(entries, e)
		}
		e, started = lldpEntry{}, false
	}
	capabilities := func(codes string) []string {
		names, err := netparse.LLDPCapabilities(codes)
		if err != nil {
			t.Fail()
		}
		return names
	}
	for line := range t.Rows(output) {
		if describing && !strings.HasPrefix(line, "Time remaining") {
			e.RemoteSystemDescription, describing = advertised(line), false
			continue
		}
		describing = false
		end := strings.IndexAny(line, ":-")
		if end < 0 {
			continue
		}
		value := advertised(strings.TrimLeft(line[end+1:], " "))
		switch strings.TrimRight(line[:end], " ") {
		case "Local Intf", "Local Interface":
			finish()
			e.local = strings.TrimSpace(value)
		case "Chassis id":
			if started {
				finish()
			}
			e.RemoteChassisID, started = asMAC(value), true
		case "Port id":
			e.RemotePort, started = value, true
		case "Port Description":
			e.RemotePortDescription = value
		case "System Name":
			e.RemoteSystemName = value
		case "System Description":
			e.RemoteSystemDescription, describing = value, line[end] == ':' && value == ""
		case "System Capabilities":
			e.RemoteSystemCapab = capabilities(value)
		case "Enabled Capabilities":
			e.RemoteSystemEnableCapab = capabilities(value)
			finish()
		}
	}
	finish()
	return entries
}

func advertised(value string) string {
	if strings.Contains(value, "not advertised") {
		return ""
	}
	return value
}

// parseLLDPPorts goes by column, since a neighbor's name may hold spaces or run into the port.
func parseLLDPPorts(t *netparse.Table, output string) (ports []string) {
	const nameWidth, portWidth = 20, 15
	_, table, _ := strings.Cut(output, "Device ID")
	_, table, _ = strings.Cut(table, "\n")
	for line := range t.Rows(table) {
		if strings.HasPrefix(line, "Total entries") {
			break
		}
		columns := []rune(line)
		if len(columns) <= nameWidth || columns[nameWidth] == ' ' {
			t.Fail()
			break
		}
		port, _, _ := strings.Cut(string(columns[nameWidth:min(len(columns), nameWidth+portWidth)]), " ")
		ports = append(ports, port)
	}
	return ports
}
