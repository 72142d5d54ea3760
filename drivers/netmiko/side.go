package netmiko

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/scrapli/scrapligo/platform"

	"saltgate/drivers"
	"saltgate/drivers/transport/sshdial"
)

// Side is the SSH server of a device whose driver has some other session. A
// driver embeds it to be a drivers.SideLogin and a drivers.FileCopier. Each use
// is a login of its own, whose failure says nothing about the driver's session.
type Side struct {
	scp sshdial.SCP
	// portUnknown is set where SSH's usual port may well be another machine's.
	portUnknown bool
	refused     *refusal
}

// refusal is that of the last login, if any. It ends with the driver's session,
// since a new one has new credentials or has shown that these are good.
type refusal struct {
	cause string
	wait  time.Duration
	until time.Time
}

// NewSide takes the driver's settings, netmiko's device_type, and the pillar's ssh_port or 0.
func NewSide(s drivers.Settings, pins drivers.Pins, deviceType string, sshPort int) Side {
	s.Port, s.Options = sshPort, options{kind: kinds()[deviceType]}
	return Side{scp: sshdial.SCP{Settings: s, Pins: pins}, refused: new(refusal)}
}

// NewSideOfHTTP is NewSide for settings whose port is that of an HTTP API. An unusual
// one is often forwarded, and then port 22 of that host belongs to some other machine.
func NewSideOfHTTP(s drivers.Settings, pins drivers.Pins, deviceType string, sshPort int) Side {
	side := NewSide(s, pins, deviceType, sshPort)
	side.portUnknown = sshPort == 0 && s.Port != 0 && s.Port != 80 && s.Port != 443
	return side
}

// WithTerminal implements drivers.SideLogin.
func (s Side) WithTerminal(ctx context.Context, work func(drivers.Driver) error) error {
	return s.apart(ctx, func() error {
		session, err := drivers.LogInAgain(ctx, s.scp.Pins, func(pins drivers.Pins) (drivers.Driver, error) {
			login, cancel := context.WithTimeout(ctx, cmp.Or(s.scp.Settings.Timeout, drivers.DefaultTimeout))
			defer cancel()
			return Platform.Open(login, s.scp.Settings, pins)
		})
		if err != nil {
			return err
		}
		defer session.Close()
		d := session.(*Driver)
		if d.definition != platform.JuniperJunos {
			return work(d)
		}
		d.visit = new(visit)
		return d.endVisit(ctx, work(d))
	})
}

// GetFile implements drivers.FileCopier.
func (s Side) GetFile(ctx context.Context, path string, w io.Writer) error {
	return s.apart(ctx, func() error { return s.scp.GetFile(ctx, path, w) })
}

// PutFile implements drivers.FileCopier.
func (s Side) PutFile(ctx context.Context, path, name string, size int64, r io.Reader) error {
	return s.apart(ctx, func() error { return s.scp.PutFile(ctx, path, name, size, r) })
}

// apart replaces the kind of a failure, which would end the driver's own session, and any candidate held on it.
func (s Side) apart(ctx context.Context, use func() error) error {
	if s.portUnknown {
		return drivers.Errorf(drivers.ErrUnsupported, "this needs SSH, and port is that of the API; set ssh_port in optional_args, even if it is 22")
	}
	if time.Now().Before(s.refused.until) {
		return drivers.Errorf(drivers.ErrSideLogin, "over a separate SSH login: %s; so as not to lock the account, none is tried until %s, "+
			"new credentials or napalm.reconnect force=True", s.refused.cause, s.refused.until.Format(time.DateTime))
	}
	err := use()
	if errors.Is(err, drivers.ErrLoginRefused) {
		wait := min(max(2*s.refused.wait, drivers.FirstRefusedRetry), drivers.LastRefusedRetry)
		*s.refused = refusal{err.Error(), wait, time.Now().Add(wait)}
	} else if err == nil {
		*s.refused = refusal{}
	}
	if ctx.Err() != nil || drivers.KindOf(err) == "" {
		return err
	}
	return drivers.Errorf(drivers.ErrSideLogin, "over a separate SSH login: %s", err.Error())
}
