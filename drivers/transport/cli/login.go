package cli

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/scrapli/scrapligo/platform"

	"saltgate/drivers"
	"saltgate/drivers/transport/sshdial"
)

// ReadArgs takes the optional_args that every command line has: those of
// sshdial.ReadArgs, the enable secret, and the rest of netmiko's.
func ReadArgs(s *drivers.Settings, args *drivers.Args) {
	sshdial.ReadArgs(s, args)
	args.Secret(&s.Enable, "secret", "enable_password")
	var encoding string
	args.Choice(&encoding, []string{"utf-8", "utf8", "UTF-8", "ascii"}, "encoding")
	// These pace netmiko's polling, and nothing here polls.
	args.Accept("global_delay_factor", "global_cmd_verify", "fast_cli", "delay_factor_compat",
		"blocking_timeout", "session_timeout", "verbose", "auto_connect")
}

// Open logs in, enters the dialect's usual mode, with the enable secret if it
// is asked for, and then turns paging off.
func Open(ctx context.Context, s drivers.Settings, pins drivers.Pins, d *Dialect) (*Session, error) {
	return open(ctx, s, pins, d, true)
}

// OpenUnprivileged is Open, but stays in the mode that the login leads to.
func OpenUnprivileged(ctx context.Context, s drivers.Settings, pins drivers.Pins, d *Dialect) (*Session, error) {
	return open(ctx, s, pins, d, false)
}

func open(ctx context.Context, settings drivers.Settings, pins drivers.Pins, d *Dialect, escalate bool) (*Session, error) {
	s := &Session{dialect: d, settings: settings, maxReply: sshdial.MaxReply}
	var err error
	if settings.SSH.Telnet {
		s.stream, err = dialTelnet(ctx, settings)
	} else {
		s.stream, err = sshdial.Shell(ctx, settings, pins)
	}
	if err != nil {
		return nil, err
	}
	if err := s.start(ctx, escalate); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// The questions may follow a banner on the same line, but "Last login:" is none.
var (
	askUser = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:user ?name|^user|(?:^|[^t] |\S)login(?: as)?|host login) ?: ?$`)
	})
	askPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)pass(?:word|code) ?: ?$`) })
)

func (s *Session) start(ctx context.Context, escalate bool) error {
	var login Command
	if s.settings.SSH.Telnet {
		refused := drivers.Errorf(drivers.ErrLoginRefused, "%s refused the login of %q", s.settings.Host, s.settings.User)
		login.Answers = []Answer{{askUser(), s.settings.User, refused}, {askPassword(), s.settings.Password.Reveal(), refused}}
	}
	s.heading = s.dialect.mode(s.dialect.home)
	if _, err := s.converse(ctx, login, ""); err != nil {
		return err
	}
	s.home, s.heading = s.mode, nil
	if escalate {
		// First, since a low privilege may not be allowed to turn paging off.
		s.home = s.dialect.mode(s.dialect.home)
		if _, err := s.enter(ctx, s.home); err != nil {
			return err
		}
	}
	return s.prepare(ctx, escalate)
}

// prepare runs the dialect's steps. The device may refuse a command: we then answer its pager.
func (s *Session) prepare(ctx context.Context, escalate bool) (err error) {
	for step := range slices.Values(s.dialect.onOpen) {
		switch step["operation"] {
		case platform.OpDriverSendCommand:
			_, err = s.Do(ctx, Command{Text: step["command"].(string), NewPrompt: true})
		case platform.OpChannelWrite:
			s.send(step["input"].(string))
		case platform.OpChannelReturn:
			_, err = s.Do(ctx, Command{NewPrompt: true})
		case platform.OpAcquirePriv:
			if target, ok := step["target"].(string); ok && escalate {
				_, err = s.Enter(ctx, target)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
