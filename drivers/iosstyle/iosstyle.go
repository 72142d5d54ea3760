// Package iosstyle writes the configuration lines that IOS, NX-OS and EOS have in common.
package iosstyle

import (
	"slices"
	"strings"

	"saltgate/drivers"
)

// Lines is configuration being written.
type Lines struct{ strings.Builder }

// Add writes one line of the words that are not empty.
func (l *Lines) Add(words ...string) {
	l.WriteString(strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ") + "\n")
}

// Each writes a line of command and one item, for each item.
func (l *Lines) Each(command string, items []string) {
	for _, item := range items {
		l.Add(command, item)
	}
}

// NTP writes a change of peers and servers. Removals come first, since an
// address that changes from one kind to the other cannot be both.
func NTP(c drivers.NTPChange) string {
	var l Lines
	l.Each("no ntp peer", withVRFs(c.Running, "ntp peer", c.RemovePeers))
	l.Each("no ntp server", withVRFs(c.Running, "ntp server", c.RemoveServers))
	l.Each("ntp peer", c.AddPeers)
	l.Each("ntp server", c.AddServers)
	return l.String()
}

// withVRFs gives each source as the configuration has it, "vrf NAME ADDRESS" if it is in a VRF.
func withVRFs(running, command string, sources []string) (named []string) {
	configured := map[string][]string{}
	for line := range strings.Lines(running) {
		if rest, ok := strings.CutPrefix(line, command+" "); ok {
			if words := strings.Fields(rest); len(words) >= 3 && words[0] == "vrf" {
				configured[words[2]] = append(configured[words[2]], strings.Join(words[:3], " "))
			} else if len(words) > 0 {
				configured[words[0]] = append(configured[words[0]], words[0])
			}
		}
	}
	for _, source := range sources {
		if configured[source] == nil {
			named = append(named, source)
		}
		named = append(named, configured[source]...)
	}
	return named
}

// SNMP writes a change of the agent's settings, with community writing each community that is set.
func SNMP(c drivers.SNMPChange, community func(l *Lines, name string, c drivers.SNMPCommunity)) string {
	var l Lines
	for _, field := range []struct{ command, set, remove string }{
		{"snmp-server location", c.Set.Location, c.Remove.Location},
		{"snmp-server contact", c.Set.Contact, c.Remove.Contact},
		{"snmp-server chassis-id", c.Set.ChassisID, c.Remove.ChassisID},
	} {
		if field.set != "" {
			l.Add(field.command, field.set)
		} else if field.remove != "" {
			l.Add("no", field.command)
		}
	}
	l.Each("no snmp-server community", c.Remove.Community.Keys())
	for name, details := range c.Set.Community.All() {
		community(&l, name, details)
	}
	return l.String()
}

// HashScheme returns the 6 of a password hash that starts $6$, or "" for clear text.
func HashScheme(password string) string {
	if parts := strings.Split(password, "$"); len(parts) >= 4 && parts[0] == "" {
		return parts[1]
	}
	return ""
}

// UnknownHash refuses a hash that the platform would take for the password itself.
func UnknownHash(user string) error {
	return drivers.Errorf(drivers.ErrUnsupported, "the password of %s is a kind of hash that this platform does not take", user)
}
