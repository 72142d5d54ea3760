package eos

import (
	"strconv"

	"saltgate/drivers"
	"saltgate/drivers/iosstyle"
)

// WriteNTP implements drivers.NTPWriter.
func (*Driver) WriteNTP(c drivers.NTPChange) (string, error) {
	if len(c.AddPeers)+len(c.RemovePeers) > 0 {
		return "", drivers.Errorf(drivers.ErrUnsupported, "EOS has NTP servers, but no peers")
	}
	return iosstyle.NTP(c), nil
}

// WriteSNMP implements drivers.SNMPWriter.
func (*Driver) WriteSNMP(c drivers.SNMPChange) (string, error) {
	return iosstyle.SNMP(c, func(l *iosstyle.Lines, name string, c drivers.SNMPCommunity) {
		l.Add("snmp-server community", name, c.Mode, c.ACL)
	}), nil
}

// WriteUsers implements drivers.UsersWriter.
func (*Driver) WriteUsers(c drivers.UsersChange) (string, error) {
	var l iosstyle.Lines
	l.Each("no username", c.Remove)
	for _, user := range c.Set {
		if err := writeUser(&l, user); err != nil {
			return "", err
		}
	}
	return l.String(), nil
}

func writeUser(l *iosstyle.Lines, c drivers.UserChange) error {
	keys := c.New.SSHKeys
	if len(keys) > 1 {
		return drivers.Errorf(drivers.ErrUnsupported, "the user %s has %d SSH keys, and EOS reports only one", c.Name, len(keys))
	}
	var level, role, secret string
	if !c.DefaultLevel {
		level = "privilege " + strconv.Itoa(c.New.Level)
	}
	if c.New.Role != nil && *c.New.Role != "" {
		role = "role " + *c.New.Role
	} else if c.Old != nil && c.Old.Role != nil && *c.Old.Role != "" {
		l.Add("no username", c.Name, "role")
	}
	kind, isHash := map[string]string{"1": "5", "6": "sha512", "7": "scrypt", "y": "yescrypt"}[iosstyle.HashScheme(c.New.Password)]
	switch {
	case isHash:
		secret = "secret " + kind + " " + c.New.Password
	case c.KeepPassword:
	case c.New.Password == "":
		// "nopassword" would let anybody in.
		secret = "secret *"
	case iosstyle.HashScheme(c.New.Password) != "":
		return iosstyle.UnknownHash(c.Name)
	default:
		secret = "secret 0 " + c.New.Password
	}
	l.Add("username", c.Name, level, role, secret)
	if len(keys) == 0 && len(c.OldKeys()) > 0 {
		l.Add("no username", c.Name, "sshkey")
	}
	l.Each("username "+c.Name+" sshkey", keys)
	return nil
}
