// Package dummy is Salt's dummy proxy: a device that is always there, for
// trying a master out with no hardware.
package dummy

import (
	"context"

	"saltgate/drivers"
)

// Platform is proxytype: dummy.
var Platform = &drivers.Platform{
	Name:   "dummy",
	Driver: (*Driver)(nil),
	Open: func(context.Context, drivers.Settings, drivers.Pins) (drivers.Driver, error) {
		return &Driver{packages: firstPackages(), services: firstServices()}, nil
	},
}

// Driver talks to nothing. Its packages and services last as long as its session.
type Driver struct {
	packages []drivers.Package
	services []service
}

// Alive is always true.
func (*Driver) Alive() bool { return true }

// Close has nothing to close.
func (*Driver) Close() error { return nil }

// Grains returns the grains that Salt's dummy proxy adds.
func (*Driver) Grains() (grains drivers.Table[string, string]) {
	grains.Set("dummy_grain_1", "one")
	grains.Set("dummy_grain_2", "two")
	grains.Set("dummy_grain_3", "three")
	return grains
}
