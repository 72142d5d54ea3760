package drivers

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// A writer puts a change into its platform's configuration language, to be
// merged. It sends nothing. The change has passed its Check, so its words need
// no quoting and its texts are one line each. What the platform cannot express
// is ErrUnsupported.

// NTPWriter writes NTP peers and servers.
type NTPWriter interface {
	WriteNTP(c NTPChange) (string, error)
}

// NTPChange lists names or addresses.
type NTPChange struct {
	AddPeers, RemovePeers, AddServers, RemoveServers []string
	// Running is the running configuration if anything is removed, for a platform that must repeat a source's VRF.
	Running string
}

// SNMPWriter writes the SNMP agent's settings.
type SNMPWriter interface {
	WriteSNMP(c SNMPChange) (string, error)
}

// SNMPChange sets, and removes, whatever is not empty in each half. A mode is "ro" or "rw".
type SNMPChange struct {
	Set, Remove SNMPInformation
}

// UsersWriter writes local accounts.
type UsersWriter interface {
	WriteUsers(c UsersChange) (string, error)
}

// UsersChange sets and removes accounts.
type UsersChange struct {
	Set    []UserChange
	Remove []string
}

// UserChange gives the whole of an account as it should be. Its Password is a
// hash, as $6$..., or else clear text; with none, no password must log in.
type UserChange struct {
	Name string
	// Old is nil for a new account.
	Old *User
	New User
	// DefaultLevel leaves a new account at the platform's own level.
	DefaultLevel bool
	// KeepPassword leaves the password alone. Not every platform shows its hash.
	KeepPassword bool
}

// OldKeys returns the SSH keys that the account has now.
func (c UserChange) OldKeys() []string {
	if c.Old == nil {
		return nil
	}
	return c.Old.SSHKeys
}

// ProbesWriter writes latency probes.
type ProbesWriter interface {
	WriteProbes(c ProbesChange) (string, error)
}

// ProbesChange holds tests by probe and test name. Start is for platforms on
// which a test does not run until it is scheduled. Only Set's fields matter.
type ProbesChange struct {
	Set, Remove, Start Table[string, Table[string, ProbeTest]]
}

// Check refuses what would not stay text in a line of configuration.
func (c NTPChange) Check() error {
	var errs []error
	for _, list := range [][]string{c.AddPeers, c.RemovePeers, c.AddServers, c.RemoveServers} {
		for _, address := range list {
			errs = append(errs, checkWord("an NTP peer or server", address))
		}
	}
	return cmp.Or(errs...)
}

// Check refuses what would not stay text in a line of configuration.
func (c SNMPChange) Check() error {
	errs := []error{checkLine("location", c.Set.Location), checkLine("contact", c.Set.Contact), checkLine("chassis_id", c.Set.ChassisID)}
	for name, community := range c.Set.Community.All() {
		errs = append(errs, checkWord("a community", name), checkOptionalWord("a community's acl", community.ACL))
		if community.Mode != "ro" && community.Mode != "rw" {
			errs = append(errs, errors.New("a community's mode must be ro or rw"))
		}
	}
	for _, name := range c.Remove.Community.Keys() {
		errs = append(errs, checkWord("a community", name))
	}
	return cmp.Or(errs...)
}

const maxLevel = 15

// Check refuses what would not stay text in a line of configuration.
func (c UsersChange) Check() error {
	var errs []error
	for _, name := range c.Remove {
		errs = append(errs, checkWord("a user name", name))
	}
	for _, user := range c.Set {
		errs = append(errs, checkWord("a user name", user.Name), checkOptionalWord("the password of "+user.Name, user.New.Password))
		if role := user.New.Role; role != nil {
			errs = append(errs, checkOptionalWord("the role of "+user.Name, *role))
		}
		if user.New.Level < 0 || user.New.Level > maxLevel {
			errs = append(errs, fmt.Errorf("the level of %s must be between 0 and %d", user.Name, maxLevel))
		}
		for _, key := range user.New.SSHKeys {
			errs = append(errs, checkLine("an SSH key of "+user.Name, key))
		}
	}
	return cmp.Or(errs...)
}

// Check refuses what would not stay text in a line of configuration.
func (c ProbesChange) Check() error {
	var errs []error
	for _, probes := range []Table[string, Table[string, ProbeTest]]{c.Set, c.Remove, c.Start} {
		for probe, tests := range probes.All() {
			errs = append(errs, checkWord("a probe's name", probe))
			for _, test := range tests.Keys() {
				errs = append(errs, checkWord("a test's name", test))
			}
		}
	}
	for _, tests := range c.Set.All() {
		for _, test := range tests.All() {
			errs = append(errs, checkWord("a test's target", test.Target),
				checkOptionalWord("a test's source", test.Source), checkOptionalWord("a test's probe_type", test.ProbeType))
		}
	}
	return cmp.Or(errs...)
}

// wordSyntax quotes, groups, separates commands or asks for help on one platform or another.
const wordSyntax = `"'\;{}[]|?`

// The checks never show the text, which may be a password or a community.

func checkWord(what, word string) error {
	if word == "" {
		return fmt.Errorf("%s must not be empty", what)
	}
	return checkOptionalWord(what, word)
}

func checkOptionalWord(what, word string) error {
	if strings.ContainsAny(word, wordSyntax) || strings.ContainsFunc(word, unicode.IsSpace) {
		return fmt.Errorf("%s must be one word, with none of %s", what, wordSyntax)
	}
	return checkLine(what, word)
}

func checkLine(what, text string) error {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return fmt.Errorf("%s must be one line, with no control character", what)
	}
	return nil
}

// UserKeeper is a UsersWriter whose devices have accounts that cannot be removed.
type UserKeeper interface {
	KeepsUser(name string) bool
}
