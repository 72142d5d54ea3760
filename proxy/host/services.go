package host

import (
	"context"
	"slices"

	"saltgate/drivers"
	"saltgate/proxy/call"
)

// ServiceNames returns the device's services.
func ServiceNames(ctx context.Context, j *call.Job) ([]string, error) {
	return Read(ctx, j, func(ctx context.Context, s drivers.Services) ([]string, error) { return s.ServiceNames(ctx) })
}

// ServiceExists reports whether the device has a service.
func ServiceExists(ctx context.Context, j *call.Job, name string) (bool, error) {
	if Has[drivers.ServiceManager](j) {
		return Ask(ctx, j, drivers.ServiceManager.ServiceExists, name)
	}
	names, err := ServiceNames(ctx, j)
	return slices.Contains(names, name), err
}

// EnableService sets whether a service starts at boot.
func EnableService(ctx context.Context, j *call.Job, name string, atBoot bool) error {
	return Change(ctx, j, func(ctx context.Context, s drivers.ServiceManager) error { return s.EnableService(ctx, name, atBoot) })
}
