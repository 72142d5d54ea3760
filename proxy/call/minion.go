package call

import (
	"context"
	"log/slog"
	"time"

	"saltgate/devices"
	"saltgate/internal/value"
	"saltgate/pillar"
	"saltgate/proxy/beacon"
	"saltgate/proxy/config"
	"saltgate/proxy/master"
	"saltgate/proxy/schedule"
)

// Minion is the one minion that a job runs on.
type Minion interface {
	ID() string
	Log() *slog.Logger
	Config() *config.Config
	Master() Master

	// Grains and Pillar are snapshots that other jobs read at the same time:
	// never change them or hand them to a template. A Job has private copies.
	Grains() *value.Dict
	Pillar() *value.Dict
	// EditGrains changes the grains that users have set, which are kept on
	// disk. As in Salt, the device's and the configuration's lie over them.
	EditGrains(edit func(set *value.Dict)) error
	// RefreshGrains reads the device's facts again.
	RefreshGrains(ctx context.Context) error
	// RefreshPillar replaces the pillar, and applies what changed in it.
	RefreshPillar(ctx context.Context) error
	// CompilePillar asks the master for a pillar without keeping it. Whatever
	// the request leaves empty is taken from the minion's grains and config.
	CompilePillar(ctx context.Context, req master.PillarRequest) (*value.Dict, error)

	// Device returns the minion's device, or why it has none.
	Device() (*devices.Device, error)
	// Spec returns what the pillar says of the device. It is the zero Spec while there is none.
	Spec() pillar.Spec
	// Describes returns an error if a pillar names a device other than the minion's.
	Describes(pillar *value.Dict) error
	// Ping reports whether the device answers.
	Ping(ctx context.Context) bool
	// Ready returns nil once the device's facts have been read, connecting
	// first if they never were. Nothing may be rendered before that.
	Ready(ctx context.Context) error

	Schedule() *schedule.Scheduler
	Beacons() *beacon.Set

	// Running returns the minion's jobs, oldest first.
	Running() []*Job
	// LockStates takes the minion's one turn at running states. With wait it
	// queues for it; otherwise it returns the job that has it, if one does.
	LockStates(ctx context.Context, j *Job, wait bool) (unlock func(), holder *Job, err error)
}

// Master is a minion's own session with the master.
type Master interface {
	// Request sends cmd with the given fields, and returns the reply.
	Request(ctx context.Context, cmd string, fields *value.Dict) (value.Value, error)
	Pillar(ctx context.Context, req master.PillarRequest) (*value.Dict, error)
	// Return sends a job's return: jid, fun, return and the rest.
	Return(ctx context.Context, fields *value.Dict) error
	// Event fires one event on the master's bus.
	Event(ctx context.Context, tag string, data value.Value) error
	// Files gives answers that the master gave, to any minion, no earlier than since.
	Files(since time.Time) master.Files
}

// RosterMaster marks the Master of a roster's host, where functions do as under salt-ssh.
type RosterMaster interface{ InRoster() }
