package ios

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// NTPStats implements drivers.NTPStatsGetter.
func (d *Driver) NTPStats(ctx context.Context) ([]drivers.NTPAssociation, error) {
	return readIfKnown(ctx, d, "show ntp associations", parseAssociations)
}

func parseAssociations(t *netparse.Table, output string) (associations []drivers.NTPAssociation) {
	var row []string // An IPv6 address has a line to itself.
	for line, words := range t.Rows(output) {
		if words[0] == "address" || strings.Contains(line, "configured") || strings.Contains(line, "sys.peer") || line[0] == '%' {
			continue
		}
		if len(words) > 1 && !strings.ContainsAny(line, "0123456789") { // A remark, or the rest of the legend.
			continue
		}
		if row = append(row, words...); len(row) <= 2 {
			continue
		}
		if len(row) == 10 && len(row[0]) == 1 { // The mark stands apart from the address.
			row = append([]string{row[0] + row[1]}, row[2:]...)
		}
		if len(row) != 9 {
			t.Fail()
			break
		}
		remote := strings.TrimLeft(row[0], "*#+-~")
		if bare := strings.TrimLeft(remote, "xo~"); netparse.IsIP(bare) {
			remote = bare
		}
		associations = append(associations, drivers.NTPAssociation{
			Remote: remote, Synchronized: row[0][0] == '*', ReferenceID: row[1], Stratum: t.Int(row[2]), Type: "-", When: row[3],
			HostPoll: t.Int(row[4]), Reachability: t.Int(row[5]), Delay: t.Float(row[6]), Offset: t.Float(row[7]), Jitter: t.Float(row[8]),
		})
		row = row[:0]
	}
	if len(row) > 0 {
		t.Fail()
	}
	return associations
}

// NTPPeers implements drivers.NTPPeersGetter.
func (d *Driver) NTPPeers(ctx context.Context) (peers drivers.Table[string, struct{}], err error) {
	associations, err := d.NTPStats(ctx)
	for _, a := range associations {
		address, _ := netparse.IP(a.Remote) // A name stays as it is.
		peers.At(cmp.Or(address, a.Remote))
	}
	return peers, err
}

// NTPServers implements drivers.NTPServersGetter.
func (d *Driver) NTPServers(ctx context.Context) (drivers.Table[string, drivers.NTPServer], error) {
	return read(ctx, d, "show run | include ntp server", parseNTPServers)
}

func parseNTPServers(t *netparse.Table, output string) (servers drivers.Table[string, drivers.NTPServer]) {
	for line, words := range t.Rows(output) {
		if !hasAnyPrefix(line, "ntp server ", "sntp server ") {
			continue
		}
		words = words[2:]
		if len(words) >= 2 && words[0] == "vrf" {
			words = words[2:]
		}
		if len(words) > 0 && (words[0] == "ip" || words[0] == "ipv6") {
			words = words[1:]
		}
		if len(words) == 0 {
			t.Fail()
			break
		}
		servers.At(words[0])
	}
	return servers
}

// SNMPInformation implements drivers.SNMPGetter.
func (d *Driver) SNMPInformation(ctx context.Context) (drivers.SNMPInformation, error) {
	info, err := read(ctx, d, "show run | include snmp-server", parseSNMP)
	if err == nil && info.ChassisID == "" {
		var known bool
		if info.ChassisID, known, err = d.showIfKnown(ctx, "show snmp chassis"); !known {
			info.ChassisID = "unknown"
		}
	}
	return info, err
}

func parseSNMP(t *netparse.Table, output string) drivers.SNMPInformation {
	info := drivers.SNMPInformation{Contact: "unknown", Location: "unknown"}
	for _, words := range t.Rows(output) {
		if len(words) < 3 || words[0] != "snmp-server" {
			continue
		}
		switch words[1] {
		case "location":
			info.Location = strings.Join(words[2:], " ")
		case "contact":
			info.Contact = strings.Join(words[2:], " ")
		case "chassis-id":
			info.ChassisID = strings.Join(words[2:], " ")
		case "community":
			info.Community.Set(words[2], parseCommunity(words[3:]))
		}
	}
	return info
}

// parseCommunity reads "[view NAME] [RO|RW] [ipv6 ACL] [ACL]".
func parseCommunity(words []string) drivers.SNMPCommunity {
	c := drivers.SNMPCommunity{ACL: "N/A", Mode: "N/A"}
	for i := 0; i < len(words); i++ {
		switch word := strings.ToLower(words[i]); {
		case word == "view":
			i++
		case c.Mode == "N/A" && (word == "ro" || word == "rw"):
			c.Mode = word
		case word != "ipv6":
			c.ACL = words[i]
		}
	}
	return c
}

// Users implements drivers.UsersGetter.
func (d *Driver) Users(ctx context.Context) (drivers.Table[string, drivers.User], error) {
	users, err := read(ctx, d, "show run | section username", parseUsers)
	// Every device has a configuration, so a second refusal is for want of privilege, and stays an error.
	if errors.Is(err, drivers.ErrRejected) && strings.Contains(err.Error(), "% Invalid input") {
		return read(ctx, d, "show run | include username", parseUsers)
	}
	return users, err
}

func parseUsers(t *netparse.Table, output string) (users drivers.Table[string, drivers.User]) {
	keys := map[string][]string{}
	keyOwner := ""
	for line, words := range t.Rows(output) {
		switch {
		case words[0] == "key-hash":
			keys[keyOwner] = append(keys[keyOwner], strings.Join(words[1:], " "))
		case words[0] != "username" || len(words) < 2:
		case line[0] == ' ':
			keyOwner = words[1]
		default:
			if users.Find(words[1]) == nil {
				users.Set(words[1], drivers.User{Level: 1})
			}
			readAccount(users.At(words[1]), words[2:])
		}
	}
	for name, hashes := range keys {
		if user := users.Find(name); user != nil {
			user.SSHKeys = hashes
		}
	}
	return users
}

func readAccount(user *drivers.User, words []string) {
	if i := slices.IndexFunc(words, func(w string) bool { return w == "secret" || w == "password" }); i >= 0 {
		password := words[i+1:]
		if len(password) > 1 && len(password[0]) == 1 && startsWithDigit(password[0]) {
			password = password[1:]
		}
		user.Password, words = strings.Join(password, " "), words[:i]
	}
	// A table of its own, whose error would quote no password. IOS prints only 0 to 15.
	if level := after(words, "privilege"); level != "" {
		user.Level = new(netparse.Table).Int(level)
	}
}
