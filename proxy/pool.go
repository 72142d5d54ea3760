package proxy

import (
	"cmp"
	"log/slog"

	"saltgate/devices"
	"saltgate/drivers/all"
	"saltgate/proxy/beacons"
	"saltgate/proxy/config"
	"saltgate/proxy/grains"
	"saltgate/proxy/minion"
	"saltgate/proxy/modules"
)

// NewPool returns what minions share: every function, platform and beacon, and the limit on logins.
func NewPool(settings *config.Saltgate, log *slog.Logger) *minion.Pool {
	return &minion.Pool{
		Funcs: modules.Registry(), Platforms: all.Platforms(), Beacons: beacons.All(), HostGrains: grains.Host(),
		Logins: devices.NewLogins(cmp.Or(settings.MaxLogins, devices.DefaultLogins)), Log: log,
	}
}
