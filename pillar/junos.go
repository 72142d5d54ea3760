package pillar

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/internal/value"
)

// PyEZ's defaults, which are not NAPALM's.
const (
	pyezPort    = 830
	pyezTimeout = 30 * time.Second
	telnetPort  = 23
)

// readJunos reads a mapping whose other keys are the arguments of PyEZ's Device.
func readJunos(spec *Spec, m *mapping, platforms drivers.Registry) (err error) {
	const noConsole = "asks for a console or telnet, which saltgate does not support; use NETCONF over SSH"
	s := &spec.Settings
	s.Host, s.Port = m.host("host"), pyezPort
	s.User = m.text("username", "user")
	s.Password = m.secret("password", "passwd")
	s.Timeout = cmp.Or(m.seconds("timeout"), pyezTimeout)
	m.flag(&spec.AlwaysAlive, "always_alive")
	if v, name := m.take("mode", "baud"); v != nil {
		m.refuse(name, noConsole)
	}
	// Salt reads the facts whatever gather_facts says, and trims the text of replies whatever normalize says.
	m.take("gather_facts", "normalize", "attempts")
	args := m.rest()
	if spec.Platform, err = platforms.Find("junos"); err != nil {
		return err
	}
	if *s, err = spec.Platform.Settings(*s, driverArgs(args)); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "optional_args: ", ""))
	}
	if s.Port == telnetPort {
		m.refuse("port 23", noConsole)
	}
	spec.Grains = value.DictOf("os_family", "junos", "kernel", "unknown")
	return nil
}
