package pillar

import (
	"errors"
	"strings"

	"saltgate/drivers"
)

// readNetmiko reads a mapping whose other keys are the arguments of netmiko's ConnectHandler.
func readNetmiko(spec *Spec, m *mapping, platforms drivers.Registry) error {
	s := &spec.Settings
	s.Host = m.host("ip", "host")
	s.User = m.text("username")
	s.Password = m.secret("password")
	s.Timeout = m.seconds("timeout")
	m.flag(&spec.AlwaysAlive, "always_alive")
	// Every device here connects on demand and retries in the background.
	m.take("skip_connect_on_init", "connection_timeout")
	return readDriverKeys(spec, m, platforms)
}

// readDriverKeys hands the keys that are left to the platform that is named as the proxy type.
func readDriverKeys(spec *Spec, m *mapping, platforms drivers.Registry) (err error) {
	args := m.rest()
	if spec.Platform, err = platforms.Find(spec.ProxyType); err != nil {
		return err
	}
	if spec.Settings, err = spec.Platform.Settings(spec.Settings, driverArgs(args)); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "optional_args: ", ""))
	}
	return nil
}
