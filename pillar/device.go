// Package pillar turns what a minion's pillar says about its device into that
// device's settings.
package pillar

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/transport/snmp"
	"saltgate/internal/value"
)

// Options are the settings that hold for a whole pool.
type Options struct {
	// OldAlgorithms lets every device use old SSH algorithms, unless its own pillar says otherwise.
	OldAlgorithms bool
	// CloseIdle is the configuration's proxy_always_alive: False.
	CloseIdle bool
}

// Spec is one device, as its proxy mapping describes it.
type Spec struct {
	ProxyType string
	Platform  *drivers.Platform
	Settings  drivers.Settings
	// AlwaysAlive keeps the session open between jobs.
	AlwaysAlive bool
	// Grains are those that the mapping alone decides, so they are known
	// while the device is down. They hold no secret.
	Grains *value.Dict
	// FactGrains says that the device's facts are grains too, under NAPALM's names.
	FactGrains bool
	// SNMP is the device's agent, if it has proxytype snmp or an snmp block.
	SNMP snmp.Agent
}

// A proxyType completes spec from the mapping, taking each key that it knows.
type proxyType func(spec *Spec, m *mapping, platforms drivers.Registry) error

func proxyTypes() map[string]proxyType {
	return map[string]proxyType{
		"dummy":    readDummy,
		"junos":    readJunos,
		"linux":    readLinux,
		"napalm":   readNapalm,
		"netconf":  readNETCONF,
		"netmiko":  readNetmiko,
		"snmp":     readSNMP,
		"rest":     readREST,
		"restconf": readREST,
	}
}

// Device reads a proxy mapping. An error names the key and never shows a secret.
func Device(proxy *value.Dict, opts Options, platforms drivers.Registry) (Spec, error) {
	if proxy.Len() == 0 {
		return Spec{}, errors.New("no proxy key in the pillar or the configuration; add one with a proxytype")
	}
	m := &mapping{unread: proxy.Clone()}
	spec := Spec{ProxyType: m.text("proxytype"), AlwaysAlive: !opts.CloseIdle}
	types := proxyTypes()
	read := types[spec.ProxyType]
	if read == nil {
		known := strings.Join(slices.Sorted(maps.Keys(types)), ", ")
		if spec.ProxyType == "" {
			return Spec{}, fmt.Errorf("proxy: proxytype is missing; the types are %s", known)
		}
		return Spec{}, drivers.Errorf(drivers.ErrUnsupported, "proxy: proxytype %q is not supported; the types are %s", spec.ProxyType, known)
	}
	spec.Settings.SSH.OldAlgorithms = opts.OldAlgorithms
	// These tune Salt's Python processes and their keep-alive job.
	m.take("multiprocessing", "proxy_keep_alive", "proxy_keep_alive_interval")
	agent := m.dict("snmp")
	if err := errors.Join(read(&spec, m, platforms), readSNMPBlock(&spec, agent), m.finish(spec.ProxyType)); err != nil {
		return Spec{}, fmt.Errorf("proxy: %s", spec.Settings.Scrub(strings.ReplaceAll(err.Error(), "\n", "; ")))
	}
	return spec, nil
}
