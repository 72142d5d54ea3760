package pillar

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"saltgate/internal/secret"
	"saltgate/internal/value"
)

// mapping is a proxy mapping being read. Each reader takes a key's name and
// then its aliases; as in Salt, the first that is not empty wins. Faults are
// collected, so that one message reports them all.
type mapping struct {
	unread *value.Dict
	errs   []error
}

// take removes a key and its aliases, and returns the value and the name it came under.
func (m *mapping) take(names ...string) (v value.Value, name string) {
	for _, n := range names {
		if found, _ := m.unread.Delete(n); v == nil && found != nil && found != "" {
			v, name = found, n
		}
	}
	return v, name
}

func (m *mapping) refuse(name, reason string) {
	m.errs = append(m.errs, errors.New(name+" "+reason))
}

// text also takes a whole number, which is what YAML makes of a password such as 1234.
func (m *mapping) text(names ...string) string {
	v, name := m.take(names...)
	switch v.(type) {
	case nil:
		return ""
	case string, int:
	default:
		m.refuse(name, "must be text, not "+value.TypeName(v)+"; put it in quotes")
		return ""
	}
	text := value.Str(v)
	if strings.HasPrefix(text, "sdb://") {
		m.refuse(name, "is an sdb:// reference, which saltgate cannot look up; let the master's pillar resolve it")
	}
	return text
}

func (m *mapping) secret(names ...string) secret.Text { return secret.New(m.text(names...)) }

// host reads a name or address, which must be there.
func (m *mapping) host(names ...string) string {
	faults := len(m.errs)
	host := m.text(names...)
	switch {
	case len(m.errs) > faults:
	case host == "":
		m.refuse(names[0], "is missing")
	case strings.ContainsAny(host, "/@?#") || strings.ContainsFunc(host, unicode.IsSpace):
		m.refuse(names[0], "must be a bare name or address")
	}
	return strings.Trim(host, "[]")
}

// flag leaves *into alone if the key is not set.
func (m *mapping) flag(into *bool, name string) {
	switch v, _ := m.take(name); v {
	case nil:
	case true, false, 0, 1:
		*into = value.Truthy(v)
	default:
		m.refuse(name, "must be True or False")
	}
}

// seconds returns 0 if the key is not set.
func (m *mapping) seconds(names ...string) time.Duration {
	v, name := m.take(names...)
	if v == nil {
		return 0
	}
	if n, err := strconv.ParseFloat(value.Str(v), 64); err == nil && n > 0 && n < math.MaxInt32 {
		return time.Duration(n * float64(time.Second))
	}
	m.refuse(name, "must be a number of seconds above 0")
	return 0
}

func (m *mapping) dict(name string) *value.Dict {
	v, _ := m.take(name)
	d, ok := v.(*value.Dict)
	if !ok && value.Truthy(v) {
		m.refuse(name, "must be a mapping, not "+value.TypeName(v))
	}
	return d
}

// rest takes every key that is left.
func (m *mapping) rest() *value.Dict {
	rest := m.unread
	m.unread = value.NewDict(0)
	return rest
}

// finish reports the faults, and the keys that nobody took.
func (m *mapping) finish(proxyType string) error {
	if m.unread.Len() > 0 {
		var names []string
		for key := range m.unread.All() {
			names = append(names, value.Str(key))
		}
		m.errs = append(m.errs, fmt.Errorf("proxytype %s has no key %s", proxyType, strings.Join(names, ", ")))
	}
	return errors.Join(m.errs...)
}

// driverArgs gives a mapping in the plain Go types that drivers read.
func driverArgs(d *value.Dict) map[string]any {
	args := make(map[string]any, d.Len())
	for key, v := range d.All() {
		args[value.Str(key)] = driverArg(v)
	}
	return args
}

func driverArg(v value.Value) any {
	if d, ok := v.(*value.Dict); ok {
		return driverArgs(d)
	}
	items, ok := value.Items(v)
	if !ok {
		return v
	}
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = driverArg(item)
	}
	return list
}
