// Package host gives a job the machine that file.*, cmd.*, pkg.* and service.*
// act on: the minion's device if that is a host, and for files and commands
// otherwise the part of this one that the minion may use.
package host

import (
	"context"

	"saltgate/drivers"
	"saltgate/proxy/call"
)

// Has reports whether the minion's platform has the capability C.
func Has[C any](j *call.Job) bool {
	device, err := j.Minion.Device()
	return err == nil && drivers.Supports[C](device.Target().Platform)
}

// Read takes a turn on the device to ask its capability C something.
func Read[C, T any](ctx context.Context, j *call.Job, ask func(context.Context, C) (T, error)) (answer T, err error) {
	device, err := j.Minion.Device()
	if err != nil {
		return answer, err
	}
	unsupported := drivers.Errorf(drivers.ErrUnsupported, "the platform %s does not support this", device.Target().Platform.Name)
	if !Has[C](j) {
		return answer, unsupported
	}
	err = device.Do(ctx, func(ctx context.Context, d drivers.Driver) (err error) {
		// The pillar may have changed the platform meanwhile.
		capability, ok := d.(C)
		if !ok {
			return unsupported
		}
		answer, err = ask(ctx, capability)
		return err
	})
	return answer, err
}

// Change is Read for work that changes the device, which a dry run may not.
func Change[C any](ctx context.Context, j *call.Job, work func(context.Context, C) error) error {
	if err := j.MayCommit(ctx); err != nil {
		return err
	}
	_, err := Read(ctx, j, func(ctx context.Context, c C) (struct{}, error) { return struct{}{}, work(ctx, c) })
	return err
}

// Ask is Read for a method that takes one argument.
func Ask[C, A, T any](ctx context.Context, j *call.Job, method func(C, context.Context, A) (T, error), arg A) (T, error) {
	return Read(ctx, j, func(ctx context.Context, c C) (T, error) { return method(c, ctx, arg) })
}

// Tell is Change for a method that takes one argument.
func Tell[C, A any](ctx context.Context, j *call.Job, method func(C, context.Context, A) error, arg A) error {
	return Change(ctx, j, func(ctx context.Context, c C) error { return method(c, ctx, arg) })
}
