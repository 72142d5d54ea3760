package junos

import (
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/iosstyle"
	"saltgate/drivers/netparse"
)

// commands collects set commands.
type commands struct{ strings.Builder }

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// quote keeps text one word, whatever it holds.
func quote(text string) string { return `"` + quoteEscaper.Replace(text) + `"` }

// add writes a command for each value that is set.
func (c *commands) add(verb, path string, values ...string) {
	for _, v := range values {
		if v != "" {
			c.WriteString(verb + " " + path + " " + quote(v) + "\n")
		}
	}
}

func (c *commands) remove(path string) { c.WriteString("delete " + path + "\n") }

// WriteNTP implements drivers.NTPWriter.
func (*Driver) WriteNTP(change drivers.NTPChange) (string, error) {
	var c commands
	c.add("delete", "system ntp peer", change.RemovePeers...)
	c.add("delete", "system ntp server", change.RemoveServers...)
	c.add("set", "system ntp peer", change.AddPeers...)
	c.add("set", "system ntp server", change.AddServers...)
	return c.String(), nil
}

// WriteSNMP implements drivers.SNMPWriter.
func (*Driver) WriteSNMP(change drivers.SNMPChange) (string, error) {
	var c commands
	for _, field := range []struct{ path, set, remove string }{
		{"snmp location", change.Set.Location, change.Remove.Location},
		{"snmp contact", change.Set.Contact, change.Remove.Contact},
		{"snmp name", change.Set.ChassisID, change.Remove.ChassisID},
	} {
		if c.add("set", field.path, field.set); field.set == "" && field.remove != "" {
			c.remove(field.path)
		}
	}
	c.add("delete", "snmp community", change.Remove.Community.Keys()...)
	for name, community := range change.Set.Community.All() {
		path := "snmp community " + quote(name)
		c.add("set", path+" authorization", map[string]string{"ro": "read-only", "rw": "read-write"}[community.Mode])
		c.add("set", path+" client-list-name", community.ACL)
	}
	return c.String(), nil
}

// KeepsUser implements drivers.UserKeeper. Junos cannot be without root.
func (*Driver) KeepsUser(name string) bool { return name == rootUser }

// WriteUsers implements drivers.UsersWriter.
func (d *Driver) WriteUsers(change drivers.UsersChange) (string, error) {
	var c commands
	c.add("delete", "system login user", slices.DeleteFunc(slices.Clone(change.Remove), d.KeepsUser)...)
	for _, user := range change.Set {
		if role := user.New.Role; role != nil && *role != "" {
			return "", drivers.Errorf(drivers.ErrUnsupported, "the user %s has a role; on Junos, give a level", user.Name)
		}
		path := "system root-authentication"
		if user.Name != rootUser {
			path = "system login user " + quote(user.Name)
			// A class of the site's own reads as level 0, and must not be lost with a new password.
			if user.Old == nil || user.Old.Level != user.New.Level {
				c.add("set", path+" class", classOf(user.New.Level))
			}
			path += " authentication"
		}
		c.password(path, user)
		if err := c.keys(path, user); err != nil {
			return "", err
		}
	}
	return c.String(), nil
}

func classOf(level int) string {
	for _, class := range []string{"super-user", "operator", "read-only"} {
		if level >= classLevels[class] {
			return class
		}
	}
	return "unauthorized"
}

func (c *commands) password(path string, user drivers.UserChange) {
	switch password := user.New.Password; {
	case user.KeepPassword:
	case iosstyle.HashScheme(password) != "":
		c.add("set", path+" encrypted-password", password)
	case password != "":
		c.add("set", path+" plain-text-password-value", password)
	case user.Old != nil && user.Old.Password != "":
		c.remove(path + " encrypted-password")
	}
}

func (c *commands) keys(path string, user drivers.UserChange) error {
	for _, key := range slices.Concat(user.OldKeys(), user.New.SSHKeys) {
		statement := keyStatement(key)
		if statement == "" {
			return drivers.Errorf(drivers.ErrUnsupported, "an SSH key of %s is not RSA, DSA, ECDSA or Ed25519", user.Name)
		}
		if !slices.Contains(user.New.SSHKeys, key) {
			c.add("delete", path+" "+statement, key)
		} else if !slices.Contains(user.OldKeys(), key) {
			c.add("set", path+" "+statement, key)
		}
	}
	return nil
}

func keyStatement(key string) string {
	for word := range strings.FieldsSeq(key) {
		switch {
		case word == "ssh-dss":
			return "ssh-dsa"
		case strings.HasPrefix(word, "ecdsa-"):
			return "ssh-ecdsa"
		case slices.Contains(keyStatements, word):
			return word
		}
	}
	return ""
}

// WriteProbes implements drivers.ProbesWriter. A test runs as soon as it is configured.
func (*Driver) WriteProbes(change drivers.ProbesChange) (string, error) {
	var c commands
	for probe, tests := range change.Remove.All() {
		c.add("delete", "services rpm probe "+quote(probe)+" test", tests.Keys()...)
	}
	for probe, tests := range change.Set.All() {
		for name, test := range tests.All() {
			path := "services rpm probe " + quote(probe) + " test " + quote(name)
			c.add("set", path+" probe-type", test.ProbeType)
			if strings.Contains(test.Target, "://") {
				c.add("set", path+" target url", test.Target)
			} else {
				c.add("set", path+" target address", test.Target)
			}
			c.add("set", path+" source-address", test.Source)
			if test.ProbeCount > 0 {
				c.add("set", path+" probe-count", strconv.Itoa(test.ProbeCount))
			}
			if test.TestInterval > 0 {
				c.add("set", path+" test-interval", strconv.Itoa(test.TestInterval))
			}
		}
	}
	return c.String(), nil
}

// SetHostname returns the command that sets the host name.
func SetHostname(name string) (string, error) {
	return "set system host-name " + quote(name) + "\n", netparse.Word("the host name", name)
}
