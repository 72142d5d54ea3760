package nexus

import (
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/iosstyle"
)

// WriteNTP implements drivers.NTPWriter.
func (*Switch) WriteNTP(c drivers.NTPChange) (string, error) { return iosstyle.NTP(c), nil }

// WriteSNMP implements drivers.SNMPWriter.
func (*Switch) WriteSNMP(c drivers.SNMPChange) (string, error) {
	if c.Set.ChassisID != "" || c.Remove.ChassisID != "" {
		return "", drivers.Errorf(drivers.ErrUnsupported, "NX-OS has no chassis_id")
	}
	return oneCommandALine(iosstyle.SNMP(c, func(l *iosstyle.Lines, name string, c drivers.SNMPCommunity) {
		l.Add("snmp-server community", name, "group", map[string]string{"ro": "network-operator", "rw": "network-admin"}[c.Mode])
		if c.ACL != "" {
			l.Add("snmp-server community", name, "use-acl", c.ACL)
		}
	}))
}

// WriteUsers implements drivers.UsersWriter.
func (*Switch) WriteUsers(c drivers.UsersChange) (string, error) {
	var l iosstyle.Lines
	l.Each("no username", c.Remove)
	for _, user := range c.Set {
		if err := writeUser(&l, user); err != nil {
			return "", err
		}
	}
	return oneCommandALine(l.String())
}

func oneCommandALine(config string) (string, error) {
	if strings.ContainsAny(config, ";|>?") {
		return "", drivers.Errorf(drivers.ErrUnsupported, "text for NX-OS may hold none of ; | > ?, which its command line acts on")
	}
	return config, nil
}

func writeUser(l *iosstyle.Lines, c drivers.UserChange) error {
	// Roles add up, and the level does not tell which of them would have to go.
	if c.Old != nil && c.New.Level < c.Old.Level {
		return drivers.Errorf(drivers.ErrUnsupported, "the level of %s cannot be lowered on NX-OS; remove the role with netconfig.managed", c.Name)
	}
	if len(c.New.SSHKeys) > 1 {
		return drivers.Errorf(drivers.ErrUnsupported, "the user %s has %d SSH keys, and NX-OS keeps only one", c.Name, len(c.New.SSHKeys))
	}
	var password, role string
	switch scheme := iosstyle.HashScheme(c.New.Password); {
	case scheme == "1" || scheme == "5":
		password = "password 5 " + c.New.Password
	case c.KeepPassword:
	case c.New.Password == "":
		password = "password 5 !"
	case scheme != "":
		return iosstyle.UnknownHash(c.Name)
	default:
		password = "password 0 " + c.New.Password
	}
	if c.New.Role != nil {
		role = "role " + *c.New.Role
	} else if !c.DefaultLevel && (c.Old == nil || c.New.Level != c.Old.Level) {
		role = "role " + levelRole(c.New.Level)
	}
	if role != "" || !c.KeepPassword {
		l.Add("username", c.Name, password, role)
	}
	if !slices.Equal(c.New.SSHKeys, c.OldKeys()) {
		if len(c.New.SSHKeys) == 0 {
			l.Add("no username", c.Name, "sshkey")
		}
		l.Each("username "+c.Name+" sshkey", c.New.SSHKeys)
	}
	return nil
}

// levelRole is the reverse of roleLevel. The priv roles need "feature privilege".
func levelRole(level int) string {
	for _, role := range []string{"network-admin", "network-operator"} {
		if roleLevel(role) == level {
			return role
		}
	}
	return "priv-" + strconv.Itoa(level)
}
