package dummy

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
)

type service struct {
	name    string
	running bool
}

func firstPackages() []drivers.Package {
	return []drivers.Package{{Name: "coreutils", Version: "1.0"}, {Name: "apache", Version: "2.4"}, {Name: "tinc", Version: "1.4"}, {Name: "redbull", Version: "999.99"}}
}

func firstServices() []service { return []service{{"apache", true}, {"ntp", true}, {"samba", false}} }

// ReportsOutcomes gives pkg.* and service.* the returns of Salt's dummy proxy.
func (*Driver) ReportsOutcomes() {}

// InstalledPackages returns the packages, oldest first.
func (d *Driver) InstalledPackages(context.Context) ([]drivers.Package, error) {
	return slices.Clone(d.packages), nil
}

// InstallPackages installs anything, by default at version 1.0.
func (d *Driver) InstallPackages(_ context.Context, packages []drivers.Package) error {
	for _, p := range packages {
		p.Version = cmp.Or(p.Version, "1.0")
		if i := d.findPackage(p.Name); i >= 0 {
			d.packages[i] = p
		} else {
			d.packages = append(d.packages, p)
		}
	}
	return nil
}

// RemovePackages removes all of the packages, or none if one is not installed.
func (d *Driver) RemovePackages(_ context.Context, names []string) error {
	for _, name := range names {
		if d.findPackage(name) < 0 {
			return drivers.Errorf(drivers.ErrRejected, "the package '%s' is not installed", name)
		}
	}
	d.packages = slices.DeleteFunc(d.packages, func(p drivers.Package) bool { return slices.Contains(names, p.Name) })
	return nil
}

// UpgradePackages adds one to every version that is a number.
func (d *Driver) UpgradePackages(context.Context) error {
	for i, p := range d.packages {
		if number, err := strconv.ParseFloat(p.Version, 64); err == nil {
			if d.packages[i].Version = strconv.FormatFloat(number+1, 'f', -1, 64); !strings.Contains(d.packages[i].Version, ".") {
				d.packages[i].Version += ".0"
			}
		}
	}
	return nil
}

func (d *Driver) findPackage(name string) int {
	return slices.IndexFunc(d.packages, func(p drivers.Package) bool { return p.Name == name })
}

// ServiceNames returns the services, oldest first.
func (d *Driver) ServiceNames(context.Context) (names []string, _ error) {
	for _, s := range d.services {
		names = append(names, s.name)
	}
	return names, nil
}

// ServiceRunning fails for a service that was never started or stopped.
func (d *Driver) ServiceRunning(_ context.Context, name string) (bool, error) {
	if i := d.findService(name); i >= 0 {
		return d.services[i].running, nil
	}
	return false, drivers.Errorf(drivers.ErrRejected, "there is no service '%s'", name)
}

// ServiceEnabled is true of one service, as in Salt.
func (*Driver) ServiceEnabled(_ context.Context, name string) (bool, error) {
	return name == "redbull", nil
}

// StartService starts a service, which need not exist.
func (d *Driver) StartService(_ context.Context, name string) error {
	d.set(service{name, true})
	return nil
}

// StopService stops a service, which need not exist.
func (d *Driver) StopService(_ context.Context, name string) error {
	d.set(service{name, false})
	return nil
}

// RestartService leaves a service as it is.
func (*Driver) RestartService(context.Context, string) error { return nil }

func (d *Driver) set(s service) {
	if i := d.findService(s.name); i >= 0 {
		d.services[i] = s
	} else {
		d.services = append(d.services, s)
	}
}

func (d *Driver) findService(name string) int {
	return slices.IndexFunc(d.services, func(s service) bool { return s.name == name })
}
