// Package linux manages a Linux host that has only sshd, a POSIX shell and the
// usual utilities. One shell stays open for the whole session, so a call costs
// one round trip, and sudo is asked once.
package linux

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"saltgate/drivers"
	"saltgate/drivers/transport/sshdial"
)

// Platform is the linux platform.
var Platform = &drivers.Platform{Name: "linux", Driver: (*Driver)(nil), ReadArgs: sshdial.ReadArgs, Open: open}

// Options are the platform's own settings.
type Options struct {
	// SudoUser, if set, is the user to become. sudo gets the login's password if it asks for one.
	SudoUser string
}

// Driver is a shell on the host.
type Driver struct {
	drivers.Driver
	settings drivers.Settings
	in       io.Writer
	out      *bufio.Reader
	self     drivers.Owner
	// manager is nil until packages are first asked about.
	manager packageManager
}

var _ interface {
	drivers.Host
	drivers.FileTree
	drivers.System
	drivers.Accounts
	drivers.Packages
	drivers.PackageIndex
	drivers.Services
	drivers.ServiceManager
} = (*Driver)(nil)

//go:embed sh/*.sh
var scripts embed.FS

// library is the shell's functions, without the comments.
var library = sync.OnceValue(func() string {
	var all strings.Builder
	names, _ := fs.Glob(scripts, "sh/*.sh")
	for _, name := range names {
		text, _ := scripts.ReadFile(name)
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimLeft(line, "\t"); !strings.HasPrefix(line, "#") {
				all.WriteString(line)
			}
		}
	}
	return all.String()
})

func open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	stream, err := sshdial.Program(ctx, s, pins, "/bin/sh")
	if err != nil && drivers.KindOf(err) == "" {
		// It is about our own settings, which a roster has other names for.
		return nil, errors.New(strings.NewReplacer("key_file", "priv", "passphrase in optional_args", "priv_passwd").Replace(err.Error()))
	} else if err != nil {
		return nil, err
	}
	d := &Driver{Driver: stream, settings: s, in: stream, out: bufio.NewReader(stream)}
	if err := d.start(ctx); err != nil {
		_ = d.Close()
		return nil, err
	}
	return d, nil
}

// start makes a new shell ready for calls.
func (d *Driver) start(ctx context.Context) error {
	if user := drivers.OptionsOf[Options](d.settings).SudoUser; user != "" {
		watch := sshdial.Watch(ctx, d.settings.Timeout, d)
		err := d.sudo(user)
		if cut := watch.Stop(); cut != nil || err != nil {
			return fmt.Errorf("sudo on %s: %w", d.settings.Host, cmp.Or(cut, err))
		}
	}
	// The first reply also takes whatever the login's own start-up files print.
	r, err := d.exchange(ctx, d.settings.Timeout, "exec 2>&1\n"+library(), "self")
	if err != nil {
		return fmt.Errorf("starting a POSIX shell: %w", err)
	}
	d.self, err = parseSelf(r.out[strings.LastIndexByte(r.out, 0)+1:])
	return err
}

// sudo replaces the shell with another user's. Nothing is sent that was not asked
// for, so the password cannot reach a shell, and it is sent only once.
func (d *Driver) sudo(user string) error {
	prompt, ready, ask := rand.Text(), rand.Text(), "-S"
	if d.settings.Password.IsZero() {
		ask = "-n"
	}
	say := fmt.Sprintf("exec 2>&1; exec sudo %s -H -p %s -u %s -- /bin/sh -c 'echo %s; exec /bin/sh'\n", ask, prompt, quote(user), ready)
	for asked := false; ; asked = true {
		_, _ = io.WriteString(d.in, say) // If sudo has gone, the read says why.
		heard, mark, err := readTo(d.out, func() {}, prompt, ready)
		switch {
		case mark == ready:
			return nil
		case err != nil && strings.TrimSpace(heard) == "":
			return drivers.Errorf(drivers.ErrUnreachable, "the connection was lost: %w", err)
		case err != nil:
			return drivers.Errorf(drivers.ErrLoginRefused, "refused for %s: %.500s", d.settings.User, d.settings.Scrub(strings.TrimSpace(heard)))
		case asked || strings.ContainsAny(d.settings.Password.Reveal(), "\r\n"):
			return drivers.Errorf(drivers.ErrLoginRefused, "refused for %s: the password is wrong", d.settings.User)
		}
		say = d.settings.Password.Reveal() + "\n"
	}
}
