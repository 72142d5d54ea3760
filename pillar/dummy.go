package pillar

import (
	"saltgate/drivers"
	"saltgate/internal/value"
)

func readDummy(spec *Spec, m *mapping, platforms drivers.Registry) (err error) {
	for _, name := range []string{"raise_minion_error", "raise_commandexec_error"} {
		if v, _ := m.take(name); value.Truthy(v) {
			m.refuse(name, "is set, so this dummy fails to start")
		}
	}
	// A dummy reaches nothing, so no other key can change what it does.
	m.rest()
	spec.AlwaysAlive = true
	spec.Grains = value.DictOf("dummy_grain_1", "one", "dummy_grain_2", "two", "dummy_grain_3", "three")
	if spec.Platform, err = platforms.Find("dummy"); err != nil {
		return err
	}
	spec.Settings, err = spec.Platform.Settings(spec.Settings, nil)
	return err
}
