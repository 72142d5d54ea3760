package lab

import (
	"saltgate/devices/sim"
)

// AddDevice starts a simulated device in this process, and gives the minion of
// its name a pillar for it, to which extra adds keys.
func (m *Master) AddDevice(t T, personality *sim.Personality, opts sim.Options, extra Map) *sim.Device {
	t.Helper()
	device, err := sim.Start(personality, opts)
	Check(t, err)
	t.Cleanup(device.Close)
	m.SetPillar(t, opts.Name, merged(Map{"proxy": device.Pillar()}, extra))
	return device
}

// AddDummies gives each of ids the pillar of Salt's dummy proxy.
func (m *Master) AddDummies(t T, ids ...string) {
	t.Helper()
	for _, id := range ids {
		m.SetPillar(t, id, Map{"proxy": Map{"proxytype": "dummy"}})
	}
}
