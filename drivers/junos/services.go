package junos

import (
	"context"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// NTPPeers implements drivers.NTPPeersGetter.
func (d *Driver) NTPPeers(ctx context.Context) (drivers.Table[string, struct{}], error) {
	return readConfigured(ctx, d, "system/ntp/peer", parseNTPSources[struct{}])
}

// NTPServers implements drivers.NTPServersGetter.
func (d *Driver) NTPServers(ctx context.Context) (drivers.Table[string, drivers.NTPServer], error) {
	return readConfigured(ctx, d, "system/ntp/server", parseNTPSources[drivers.NTPServer])
}

func parseNTPSources[T any](sources []*node) (all drivers.Table[string, T]) {
	for _, source := range sources {
		all.At(ipOr(source.Need("name")))
	}
	return all
}

const showNTP = "show ntp associations no-resolve"

// NTPStats implements drivers.NTPStatsGetter.
func (d *Driver) NTPStats(ctx context.Context) ([]drivers.NTPAssociation, error) {
	output, err := d.CLI(ctx, showNTP)
	if err != nil {
		return nil, err
	}
	return parseNTPStats(output)
}

// parseNTPStats keeps every source that has ever answered. Of the others, NAPALM's recorded result
// leaves out these: an address that is cut short, a wait of days, and the first row if no line end opens the output.
func parseNTPStats(output string) (associations []drivers.NTPAssociation, _ error) {
	all, err := netparse.NTPQ(showNTP, output)
	for i, a := range all {
		overlooked := !netparse.IsIP(a.Remote) || strings.HasSuffix(a.When, "d") || i == 0 && output[0] != '\n'
		if a.Remote = ipOr(a.Remote); !overlooked || a.ReferenceID != ".INIT." {
			associations = append(associations, a)
		}
	}
	return associations, err
}

// SNMPInformation implements drivers.SNMPGetter.
func (d *Driver) SNMPInformation(ctx context.Context) (drivers.SNMPInformation, error) {
	return readConfigured(ctx, d, "snmp", parseSNMP)
}

func parseSNMP(found []*node) drivers.SNMPInformation {
	snmp := first(found)
	info := drivers.SNMPInformation{ChassisID: snmp.Text("system-name"), Location: snmp.Text("location"), Contact: snmp.Text("contact")}
	for _, community := range snmp.All("community") {
		mode := "ro"
		if community.Text("authorization") == "read-write" {
			mode = "rw"
		}
		info.Community.Set(community.Text("name"), drivers.SNMPCommunity{Mode: mode})
	}
	return info
}

const (
	rootUser  = "root"
	rootLevel = 20
)

var classLevels = map[string]int{"super-user": 15, "superuser": 15, "operator": 5, "read-only": 1}

// keyStatements are those that hold SSH keys, in NAPALM's order.
var keyStatements = []string{"ssh-rsa", "ssh-dsa", "ssh-ecdsa", "ssh-ed25519"}

// Users implements drivers.UsersGetter.
func (d *Driver) Users(ctx context.Context) (drivers.Table[string, drivers.User], error) {
	users, err := readConfigured(ctx, d, "system/login/user", parseUsers)
	if err != nil {
		return users, err
	}
	system, err := d.configuration(ctx, "system", "")
	if root := system.Find("system/root-authentication"); root != nil {
		users.Set(rootUser, account(root, rootLevel))
	}
	return users, err
}

func parseUsers(configured []*node) (all drivers.Table[string, drivers.User]) {
	for _, user := range configured {
		all.Set(user.Text("name"), account(user.Find("authentication"), classLevels[user.Text("class")]))
	}
	return all
}

func account(authentication *node, level int) drivers.User {
	user := drivers.User{Level: level, Password: authentication.Text("encrypted-password")}
	for _, statement := range keyStatements {
		user.SSHKeys = append(user.SSHKeys, texts(authentication, statement+"/name")...)
	}
	return user
}
