package grains

import (
	"context"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/pillar"
)

// Device returns the grains that the stock proxy of the device's type gives,
// asking the device for its facts if that type does.
func Device(ctx context.Context, d drivers.Driver, spec pillar.Spec) (*value.Dict, error) {
	grains := spec.Grains.Clone()
	if system, ok := d.(drivers.System); ok {
		facts, err := system.SystemFacts(ctx)
		grains.Update(ofSystem(facts))
		return grains, err
	}
	if pyez, ok := d.(drivers.PyEZFactsGetter); ok && spec.ProxyType == "junos" {
		facts, err := pyez.PyEZFacts(ctx)
		grains.Set("junos_facts", facts)
		return grains, err
	}
	getter, ok := d.(drivers.FactsGetter)
	if !ok || !spec.FactGrains {
		return grains, nil
	}
	facts, err := getter.Facts(ctx)
	if err != nil {
		return nil, err
	}
	grains.Update(value.DictOf(
		"hostname", facts.Hostname,
		"interfaces", value.ListOf(facts.InterfaceList),
		"model", facts.Model,
		"serial", facts.SerialNumber,
		"uptime", facts.Uptime,
		"vendor", facts.Vendor,
		"version", facts.OSVersion,
	))
	if getter, ok := d.(drivers.MoreFactsGetter); ok {
		more, err := getter.MoreFacts(ctx)
		if err != nil {
			return nil, err
		}
		grains.Update(value.Of(more).(*value.Dict))
	}
	return grains, nil
}
