package pillar

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/transport/snmp"
	"saltgate/internal/value"
)

func readSNMP(spec *Spec, m *mapping, platforms drivers.Registry) (err error) {
	spec.SNMP = readAgent(m, "")
	spec.Settings = drivers.Settings{Host: spec.SNMP.Host, Port: spec.SNMP.Port, User: spec.SNMP.User, Timeout: spec.SNMP.Timeout, Options: spec.SNMP}
	// There is no session to keep.
	m.take("always_alive")
	spec.AlwaysAlive, spec.FactGrains = false, true
	spec.Grains = value.DictOf("os", "snmp", "host", spec.SNMP.Host)
	spec.Platform, err = platforms.Find("snmp")
	return err
}

// readSNMPBlock reads the snmp key of a device of another type, whose host is the default.
func readSNMPBlock(spec *Spec, block *value.Dict) error {
	if block == nil {
		return nil
	}
	if spec.ProxyType == "snmp" {
		return errors.New("proxytype snmp takes its keys beside proxytype, not under snmp")
	}
	m := &mapping{unread: block.Clone()}
	spec.SNMP = readAgent(m, spec.Settings.Host)
	for key := range m.unread.All() {
		m.refuse("has no key", value.Str(key))
	}
	if len(m.errs) > 0 {
		return fmt.Errorf("snmp: %w", errors.Join(m.errs...))
	}
	return nil
}

func readAgent(m *mapping, usualHost string) snmp.Agent {
	a := snmp.Agent{
		Host: usualHost, Port: m.between("port", 1, math.MaxUint16, snmp.DefaultPort), Community: m.secret("community"),
		User: m.text("username"), Context: m.text("context"), AuthPassword: m.secret("auth_password"), PrivPassword: m.secret("priv_password"),
		Timeout: cmp.Or(m.seconds("timeout"), snmp.DefaultTimeout), Retries: m.between("retries", 0, 10, snmp.DefaultRetries),
		Repetitions: m.between("max_repetitions", 1, 1000, snmp.DefaultRepetitions), TrapCommunity: m.secret("trap_community"),
	}
	if usualHost == "" || m.unread.Has("host") {
		a.Host = m.host("host")
	}
	if m.unread.Has("trap_source") {
		a.TrapSource = m.host("trap_source")
	}
	m.flag(&a.Unordered, "unordered")
	a.AuthProtocol = readProtocol(m, "auth", a.AuthPassword.Reveal(), snmp.AuthProtocols())
	a.PrivProtocol = readProtocol(m, "priv", a.PrivPassword.Reveal(), snmp.PrivProtocols())
	if a.Version = strings.TrimPrefix(strings.ToLower(m.text("version")), "v"); a.Version == "" && a.User != "" {
		a.Version = "3"
	} else if a.Version == "" || a.Version == "2" {
		a.Version = "2c"
	}
	checkCredentials(m, a)
	return a
}

// checkCredentials refuses those that the version would not use, since a device would seem better protected than it is.
func checkCredentials(m *mapping, a snmp.Agent) {
	// gosnmp writes these lengths in one byte.
	const longestCommunity, longestUser = 120, 32
	switch a.Version {
	case "1", "2c":
		if n := len(a.Community.Reveal()); n == 0 {
			m.refuse("community", "is missing")
		} else if n > longestCommunity {
			m.refuse("community", fmt.Sprintf("is longer than %d bytes", longestCommunity))
		}
		if a.User+a.Context+a.AuthProtocol+a.PrivProtocol != "" {
			m.refuse("version", "must be 3 to use username, context, or the auth and priv keys")
		}
	case "3":
		if a.User == "" {
			m.refuse("username", "is missing")
		} else if len(a.User) > longestUser {
			m.refuse("username", fmt.Sprintf("is longer than %d bytes", longestUser))
		}
		if !a.Community.IsZero() {
			m.refuse("community", "is for versions 1 and 2c")
		}
		if a.PrivProtocol != "" && a.AuthProtocol == "" {
			m.refuse("priv_password", "needs auth_password")
		}
	default:
		m.refuse("version", "must be 1, 2c or 3")
	}
}

// readProtocol reads auth_protocol or priv_protocol, in net-snmp's spelling too. With a password, the defaults are SHA and AES.
func readProtocol(m *mapping, kind, password string, known []string) string {
	name := strings.NewReplacer("-", "", "_", "").Replace(strings.ToUpper(m.text(kind + "_protocol")))
	name = cmp.Or(map[string]string{"SHA1": "SHA", "AES128": "AES"}[name], name)
	switch {
	case name == "" && password != "":
		return map[string]string{"auth": "SHA", "priv": "AES"}[kind]
	case name == "":
	case !slices.Contains(known, name):
		m.refuse(kind+"_protocol", "must be one of "+strings.Join(known, ", "))
	case password == "":
		m.refuse(kind+"_password", "is missing")
	}
	return name
}

// between reads a whole number, quoted or not.
func (m *mapping) between(name string, least, most, byDefault int) int {
	v, _ := m.take(name)
	if v == nil {
		return byDefault
	}
	n, err := strconv.Atoi(value.Str(v))
	if err != nil || n < least || n > most {
		m.refuse(name, fmt.Sprintf("must be a whole number from %d to %d", least, most))
	}
	return n
}
