package ios

import (
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/iosstyle"
)

// WriteNTP implements drivers.NTPWriter.
func (*Driver) WriteNTP(c drivers.NTPChange) (string, error) { return iosstyle.NTP(c), nil }

// WriteSNMP implements drivers.SNMPWriter.
func (*Driver) WriteSNMP(c drivers.SNMPChange) (string, error) {
	return iosstyle.SNMP(c, func(l *iosstyle.Lines, name string, c drivers.SNMPCommunity) {
		l.Add("snmp-server community", name, strings.ToUpper(c.Mode), c.ACL)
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
	if c.New.Role != nil || !slices.Equal(c.New.SSHKeys, c.OldKeys()) {
		return drivers.Errorf(drivers.ErrUnsupported, "the user %s: role and sshkeys cannot be set on IOS, which shows only a key's hash", c.Name)
	}
	var level, secret string
	// IOS does not show its default level, so that line would always differ.
	if !c.DefaultLevel && (c.New.Level != 1 || c.Old != nil && c.Old.Level != 1) {
		level = "privilege " + strconv.Itoa(c.New.Level)
	}
	scheme := iosstyle.HashScheme(c.New.Password)
	kind, isHash := map[string]string{"1": "5", "8": "8", "9": "9", "14": "9"}[scheme]
	switch {
	case isHash:
		secret = "secret " + kind + " " + c.New.Password
	case c.KeepPassword:
	case c.New.Password == "":
		return drivers.Errorf(drivers.ErrUnsupported, "the user %s needs a password: on IOS, an account with none lets anybody in", c.Name)
	case scheme != "":
		return iosstyle.UnknownHash(c.Name)
	default:
		secret = "secret 0 " + c.New.Password
	}
	l.Add("username", c.Name, level, secret)
	return nil
}
