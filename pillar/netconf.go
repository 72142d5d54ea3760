package pillar

import (
	"errors"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
)

// readNETCONF reads a mapping whose other keys say how to log in over SSH.
func readNETCONF(spec *Spec, m *mapping, platforms drivers.Registry) (err error) {
	s := &spec.Settings
	s.Host, s.User, s.Password, s.Timeout = m.host("host"), m.text("username"), m.secret("password"), m.seconds("timeout")
	m.flag(&spec.AlwaysAlive, "always_alive")
	args := m.rest()
	if s.User == "" {
		m.refuse("username", "is missing")
	}
	if spec.Platform, err = platforms.Find("netconf"); err != nil {
		return err
	}
	if *s, err = spec.Platform.Settings(*s, driverArgs(args)); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "optional_args: ", ""))
	}
	spec.FactGrains, spec.Grains = true, value.DictOf("os", "netconf", "host", s.Host, "username", s.User)
	return nil
}
