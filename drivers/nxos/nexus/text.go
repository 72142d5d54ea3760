package nexus

import (
	"context"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// LLDPNeighbors implements drivers.LLDPNeighborsGetter.
func (s *Switch) LLDPNeighbors(ctx context.Context) (ports drivers.Table[string, []drivers.LLDPNeighbor], _ error) {
	details, err := s.LLDPNeighborsDetail(ctx, "")
	for port, neighbors := range details.All() {
		list := ports.At(port)
		for _, n := range neighbors {
			if n.RemoteSystemName == "N/A" {
				n.RemoteSystemName = n.RemoteChassisID
			}
			*list = append(*list, drivers.LLDPNeighbor{Hostname: n.RemoteSystemName, Port: n.RemotePort})
		}
	}
	return ports, err
}

// LLDPNeighborsDetail implements drivers.LLDPNeighborsDetailGetter.
func (s *Switch) LLDPNeighborsDetail(ctx context.Context, iface string) (drivers.Table[string, []drivers.LLDPNeighborDetail], error) {
	ports, err := Parse(ctx, s.link, "show lldp neighbors"+option("interface", iface)+" detail", parseLLDP)
	// Having no neighbor is an error to NX-OS. Any other refusal that concerns one port may be of a mistyped name.
	if iface == "" || err != nil && strings.Contains(err.Error(), "No neighbo") {
		err = UnlessFeatureIsOff(err)
	}
	return ports, err
}

func parseLLDP(t *netparse.Table, output string) (ports drivers.Table[string, []drivers.LLDPNeighborDetail]) {
	var neighbor *drivers.LLDPNeighborDetail
	var port string
	finish := func() {
		if neighbor != nil && port == "" {
			t.Fail()
		} else if neighbor != nil {
			list := ports.At(netparse.Canonical(port))
			*list = append(*list, *neighbor)
		}
	}
	capabilities := func(codes string) []string {
		names, err := netparse.LLDPCapabilities(codes)
		if err != nil {
			t.Fail()
		}
		return names
	}
	for line := range t.Rows(output) {
		label, text, _ := strings.Cut(line, ":")
		if text = strings.TrimLeft(text, " "); strings.Contains(text, "not advertised") {
			text = ""
		}
		if label == "Chassis id" {
			finish()
			neighbor, port = &drivers.LLDPNeighborDetail{RemoteChassisID: text}, ""
		}
		if neighbor == nil {
			continue
		}
		switch label {
		case "Port id":
			neighbor.RemotePort = text
		case "Local Port id":
			port = strings.TrimSpace(text)
		case "Port Description":
			neighbor.RemotePortDescription = text
		case "System Name":
			neighbor.RemoteSystemName = text
		case "System Description":
			neighbor.RemoteSystemDescription = text
		case "System Capabilities":
			neighbor.RemoteSystemCapab = capabilities(text)
		case "Enabled Capabilities":
			neighbor.RemoteSystemEnableCapab = capabilities(text)
		}
	}
	finish()
	return ports
}

// SNMPInformation implements drivers.SNMPGetter.
func (s *Switch) SNMPInformation(ctx context.Context) (drivers.SNMPInformation, error) {
	return Parse(ctx, s.link, "show running-config", parseSNMP)
}

func parseSNMP(_ *netparse.Table, config string) (info drivers.SNMPInformation) {
	for line := range netparse.Lines(config) {
		rest, ok := strings.CutPrefix(line, "snmp-server ")
		if !ok {
			continue
		}
		switch keyword, text, _ := strings.Cut(rest, " "); keyword {
		case "location":
			info.Location = text
		case "contact":
			info.Contact = text
		case "community":
			words := strings.Fields(text)
			if len(words) >= 3 && words[1] == "group" {
				info.Community.At(words[0]).Mode = strings.ToLower(words[2])
			} else if len(words) >= 3 && strings.HasPrefix(words[1], "use-") {
				info.Community.At(words[0]).ACL = words[len(words)-1]
			}
		}
	}
	return info
}

// Users implements drivers.UsersGetter.
func (s *Switch) Users(ctx context.Context) (drivers.Table[string, drivers.User], error) {
	return Parse(ctx, s.link, "show running-config", parseUsers)
}

func parseUsers(_ *netparse.Table, config string) (users drivers.Table[string, drivers.User]) {
	for line := range netparse.Lines(config) {
		if !strings.HasPrefix(line, "username ") {
			continue
		}
		words := strings.Fields(line)
		if len(words) < 4 || words[2] != "password" && words[2] != "role" && words[2] != "sshkey" {
			continue
		}
		user := users.At(words[1])
		switch {
		case words[2] == "sshkey":
			if len(words) > 4 {
				user.SSHKeys = append(user.SSHKeys, strings.Join(words[4:], " "))
			}
			continue
		case words[2] == "password" && len(words) > 4:
			user.Password = words[4]
		}
		user.Level = max(user.Level, roleLevel(netparse.After(words[2:], "role")))
	}
	return users
}

// roleLevel gives a role the privilege level that it would have on IOS.
func roleLevel(role string) int {
	switch role {
	case "network-admin":
		return 15
	case "network-operator":
		return 5
	}
	if number, ok := strings.CutPrefix(role, "priv-"); ok {
		level, _ := strconv.Atoi(number) // A role of the site's own may be named alike, and has no level.
		return level
	}
	return 0
}
