package netjob

import (
	"context"
	"fmt"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/proxy/call"
)

// Platform returns that of the job's device. A minion with no device has one that can do nothing.
func Platform(j *call.Job) *drivers.Platform {
	if p := j.Minion.Spec().Platform; p != nil {
		return p
	}
	return &drivers.Platform{}
}

// NotImplemented is the error for a method that the job's device lacks.
func NotImplemented(j *call.Job, method string) error {
	if _, err := j.Minion.Device(); err != nil {
		return err
	}
	spec := j.Minion.Spec()
	if spec.ProxyType != "napalm" {
		return drivers.Errorf(drivers.ErrUnsupported, "%s is not implemented for proxytype %s!", method, spec.ProxyType)
	}
	return drivers.Errorf(drivers.ErrUnsupported, "%s is not implemented for the NAPALM %s driver!", method, Platform(j).Name)
}

// OnDevice runs work on the job's device, whose platform must have the
// capability C. An error names the method and the device, as Salt's does.
func OnDevice[C any](j *call.Job, method string, work func(*devices.Device) error) error {
	device, err := j.Minion.Device()
	if err != nil {
		return err
	}
	target := device.Target()
	if !drivers.Supports[C](target.Platform) {
		return NotImplemented(j, method)
	}
	if err = work(device); err == nil {
		return nil
	}
	address := target.Settings.Host
	if target.Settings.Port != 0 {
		address = target.Settings.Address(0)
	}
	if target.Settings.User != "" {
		address += " as " + target.Settings.User
	}
	return fmt.Errorf(`Cannot execute "%s" on %s. Reason: %w!`, method, address, err)
}

// Read gives work a turn with the driver. It must change nothing, since it runs again if the session was dead.
func Read[C, R any](ctx context.Context, j *call.Job, method string, work func(C, context.Context) (R, error)) (R, error) {
	return inTurn(ctx, j, method, (*devices.Device).Read, work)
}

// Alter gives work that may change the device a turn with the driver, once, if the job may commit.
func Alter[C, R any](ctx context.Context, j *call.Job, method string, work func(C, context.Context) (R, error)) (R, error) {
	return ifMayCommit(ctx, j, method, (*devices.Device).Do, work)
}

// Reconfigure is Alter for work that is known to change, commit or save configuration. It is refused in the middle of a transaction.
func Reconfigure[C, R any](ctx context.Context, j *call.Job, method string, work func(C, context.Context) (R, error)) (R, error) {
	return ifMayCommit(ctx, j, method, (*devices.Device).Reconfigure, work)
}

func ifMayCommit[C, R any](ctx context.Context, j *call.Job, method string, take turn, work func(C, context.Context) (R, error)) (result R, err error) {
	if err := mayCommit(ctx, j); err != nil {
		return result, err
	}
	return inTurn(ctx, j, method, take, work)
}

type turn func(*devices.Device, context.Context, func(context.Context, drivers.Driver) error) error

func inTurn[C, R any](ctx context.Context, j *call.Job, method string, take turn, work func(C, context.Context) (R, error)) (result R, err error) {
	run := needing(func(ctx context.Context, capable C) (err error) {
		result, err = work(capable, ctx)
		return err
	})
	onDevice := OnDevice[C]
	if side := sideOf(ctx); side != nil {
		atTerminal := run
		if side.terminal != nil {
			err = atTerminal(ctx, side.terminal)
			return result, err
		}
		onDevice, run = OnDevice[drivers.SideLogin], needing(func(ctx context.Context, d drivers.SideLogin) error {
			return d.WithTerminal(ctx, func(terminal drivers.Driver) error { return atTerminal(ctx, terminal) })
		})
	}
	err = onDevice(j, method, func(device *devices.Device) error { return take(device, ctx, run) })
	return result, err
}

// needing asks for the capability again, since a new pillar may have changed the platform while the job waited.
func needing[C any](work func(context.Context, C) error) func(context.Context, drivers.Driver) error {
	return func(ctx context.Context, d drivers.Driver) error {
		capable, ok := d.(C)
		if !ok {
			return drivers.ErrUnsupported
		}
		return work(ctx, capable)
	}
}

// Origin says who asked for the job, for the audit trail.
func Origin(j *call.Job) devices.Origin { return devices.Origin{JID: j.JID, User: j.User} }
