package drivers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"saltgate/internal/secret"
)

// Settings completes base with a pillar's optional_args, whose values are nil,
// bool, int, float64, string, []any or map[string]any. An argument that the
// platform does not know, or of the wrong type, is an error that names it.
func (p *Platform) Settings(base Settings, optionalArgs map[string]any) (Settings, error) {
	args := &Args{unread: maps.Clone(optionalArgs)}
	base.Timeout = cmp.Or(base.Timeout, DefaultTimeout)
	args.Port(&base.Port, "port")
	if p.ReadArgs != nil {
		p.ReadArgs(&base, args)
	}
	if len(args.unread) > 0 {
		unknown := strings.Join(slices.Sorted(maps.Keys(args.unread)), ", ")
		args.errs = append(args.errs, Errorf(ErrUnsupported, "optional_args: the %s driver does not support %s", p.Name, unknown))
	}
	return base, errors.Join(args.errs...)
}

// Args are a device's optional_args, as a platform reads them. Each reader
// takes an argument's name and then its aliases, of which the first one that
// is set wins. It leaves *into alone when none is set, or it is None. Messages
// never show a value, which could be a secret.
type Args struct {
	unread map[string]any
	errs   []error
}

// Take removes an argument and returns its raw value, or nil, and the name it came under.
func (a *Args) Take(names ...string) (value any, name string) {
	for _, n := range names {
		if v := a.unread[n]; v != nil && value == nil {
			value, name = v, n
		}
		delete(a.unread, n)
	}
	return value, name
}

// Accept lets through arguments that cannot change a result here, such as another library's delays.
func (a *Args) Accept(names ...string) { a.Take(names...) }

// Refuse reports an argument that cannot be honoured. The reason follows its name in the message.
func (a *Args) Refuse(name, reason string) {
	a.errs = append(a.errs, fmt.Errorf("optional_args: %s %s", name, reason))
}

// Bool reads True or False.
func (a *Args) Bool(into *bool, names ...string) {
	readArg(a, into, names, "True or False", func(v any) (bool, bool) {
		if v == 0 || v == 1 {
			return v == 1, true
		}
		b, ok := v.(bool)
		return b, ok
	})
}

// Int reads a whole number, quoted or not.
func (a *Args) Int(into *int, names ...string) {
	readArg(a, into, names, "a whole number", func(v any) (int, bool) {
		n, err := strconv.Atoi(fmt.Sprint(v))
		return n, err == nil
	})
}

// Port reads a TCP or UDP port.
func (a *Args) Port(into *int, name string) {
	if a.Int(into, name); *into < 0 || *into > math.MaxUint16 {
		a.Refuse(name, "must be between 1 and 65535")
	}
}

// Seconds reads a length of time.
func (a *Args) Seconds(into *time.Duration, names ...string) {
	readArg(a, into, names, "a number of seconds", func(v any) (time.Duration, bool) {
		seconds, err := strconv.ParseFloat(fmt.Sprint(v), 64)
		return time.Duration(seconds * float64(time.Second)), err == nil && seconds >= 0 && seconds < math.MaxInt32
	})
}

// String reads text.
func (a *Args) String(into *string, names ...string) { readArg(a, into, names, "text", argText) }

// Choice reads one of the given words.
func (a *Args) Choice(into *string, choices []string, names ...string) {
	readArg(a, into, names, "one of "+strings.Join(choices, ", "), func(v any) (string, bool) {
		s, ok := v.(string)
		return s, ok && slices.Contains(choices, s)
	})
}

// Secret reads a password.
func (a *Args) Secret(into *secret.Text, names ...string) {
	readArg(a, into, names, "text", func(v any) (secret.Text, bool) {
		s, ok := argText(v)
		return secret.New(s), ok
	})
}

// argText also takes a whole number, which is what YAML makes of a password such as 1234.
func argText(v any) (string, bool) {
	if n, ok := v.(int); ok {
		return strconv.Itoa(n), true
	}
	s, ok := v.(string)
	return s, ok
}

func readArg[T any](a *Args, into *T, names []string, want string, convert func(any) (T, bool)) {
	raw, name := a.Take(names...)
	if raw == nil {
		return
	}
	if v, ok := convert(raw); ok {
		*into = v
	} else {
		a.Refuse(name, "must be "+want)
	}
}
