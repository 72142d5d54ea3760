package pillar

import (
	"saltgate/drivers"
	"saltgate/internal/value"
)

// readREST reads the mapping of proxytype rest or restconf, whose platform has the same name.
func readREST(spec *Spec, m *mapping, platforms drivers.Registry) error {
	s := &spec.Settings
	s.User = m.text("username")
	s.Password = m.secret("password")
	s.Timeout = m.seconds("timeout")
	// The driver holds no connection, and has to remember a Retry-After.
	m.take("always_alive")
	spec.AlwaysAlive = true
	if token := m.text("token"); token != "" { // Read here, so that an sdb:// reference is refused.
		m.unread.Set("token", token)
	}
	err := readDriverKeys(spec, m, platforms)
	spec.Grains = value.DictOf("host", s.Host)
	return err
}
