package netjob

import (
	"context"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// side says that a call's turns go to a drivers.SideLogin's terminal.
type side struct {
	// These are set within OneLogin: its login, and why the job may not commit.
	terminal drivers.Driver
	refusal  error
}

type sideKey struct{}

func withSide(ctx context.Context, s *side) context.Context {
	return context.WithValue(ctx, sideKey{}, s)
}

func sideOf(ctx context.Context) *side {
	s, _ := ctx.Value(sideKey{}).(*side)
	return s
}

func mayCommit(ctx context.Context, j *call.Job) error {
	if s := sideOf(ctx); s != nil && s.terminal != nil {
		return s.refusal
	}
	return j.MayCommit(withSide(ctx, nil))
}

// AtTerminal gives each Read, Alter, Reconfigure and Send in body a login to the command line
// instead of the driver, on a platform that is a drivers.SideLogin.
func AtTerminal(body Body) Body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		if drivers.Supports[drivers.SideLogin](Platform(j)) {
			ctx = withSide(ctx, new(side))
		}
		return body(ctx, j, a)
	}
}

// OneLogin has all of steps share one turn and one login, if they run under
// AtTerminal. They must not render a template, which could wait for a turn of its own.
// edits says that one of them is a Reconfigure.
func OneLogin[R any](ctx context.Context, j *call.Job, method string, edits bool, steps func(context.Context) (R, error)) (R, error) {
	if sideOf(ctx) == nil {
		return steps(ctx)
	}
	refusal := j.MayCommit(withSide(ctx, nil)) // Asking may itself take a turn.
	take := (*devices.Device).Do
	if edits {
		take = (*devices.Device).Reconfigure
	}
	return inTurn(ctx, j, method, take, func(terminal drivers.Driver, ctx context.Context) (R, error) {
		return steps(withSide(ctx, &side{terminal, refusal}))
	})
}
