package linux

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// serviceName leaves out what systemctl would read as a glob, and init.d as a path or an option.
var serviceName = regexp.MustCompile(`^[\w@:+\\][\w@:+\\.-]*$`)

func (d *Driver) aboutService(ctx context.Context, name string, words ...string) (yes bool, _ error) {
	if !serviceName.MatchString(name) {
		return false, fmt.Errorf("%q cannot be the name of a service", name)
	}
	out, err := d.await(ctx, append(words, name)...)
	return out == "yes\n", err
}

func (d *Driver) tellService(ctx context.Context, verb, name string) error {
	if _, err := d.aboutService(ctx, name, "service_do", verb); err != nil {
		return fmt.Errorf("Service %s failed to %s: %w", name, verb, err)
	}
	return nil
}

// ServiceNames implements drivers.Services.
func (d *Driver) ServiceNames(ctx context.Context) ([]string, error) {
	out, err := d.ask(ctx, "service_names")
	return slices.Compact(slices.Sorted(strings.FieldsSeq(out))), err
}

// ServiceExists implements drivers.ServiceManager.
func (d *Driver) ServiceExists(ctx context.Context, name string) (bool, error) {
	return d.aboutService(ctx, name, "service_exists")
}

// ServiceRunning implements drivers.Services.
func (d *Driver) ServiceRunning(ctx context.Context, name string) (bool, error) {
	return d.aboutService(ctx, name, "service_running")
}

// ServiceEnabled implements drivers.Services.
func (d *Driver) ServiceEnabled(ctx context.Context, name string) (bool, error) {
	return d.aboutService(ctx, name, "service_enabled")
}

// StartService implements drivers.Services.
func (d *Driver) StartService(ctx context.Context, name string) error {
	return d.tellService(ctx, "start", name)
}

// StopService implements drivers.Services.
func (d *Driver) StopService(ctx context.Context, name string) error {
	return d.tellService(ctx, "stop", name)
}

// RestartService implements drivers.Services.
func (d *Driver) RestartService(ctx context.Context, name string) error {
	return d.tellService(ctx, "restart", name)
}

// ReloadService implements drivers.ServiceManager.
func (d *Driver) ReloadService(ctx context.Context, name string) error {
	return d.tellService(ctx, "reload", name)
}

// EnableService implements drivers.ServiceManager.
func (d *Driver) EnableService(ctx context.Context, name string, atBoot bool) error {
	return d.tellService(ctx, map[bool]string{true: "enable", false: "disable"}[atBoot], name)
}
