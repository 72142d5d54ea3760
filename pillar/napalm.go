package pillar

import (
	"errors"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
)

// stockKeepalive is what Salt adds to the optional_args of a session that stays open.
const stockKeepalive = 5

func readNapalm(spec *Spec, m *mapping, platforms drivers.Registry) (err error) {
	s := &spec.Settings
	s.Host = m.host("host", "hostname", "fqdn", "ip")
	s.User = m.text("username", "user")
	s.Password = m.secret("passwd", "password", "pass")
	s.Timeout = m.seconds("timeout")
	driver, optional := m.text("driver", "os"), m.dict("optional_args")
	// Salt's NAPALM proxy does not look at proxy_always_alive.
	spec.AlwaysAlive = true
	m.flag(&spec.AlwaysAlive, "always_alive")
	if v, name := m.take("provider"); v != nil {
		m.refuse(name, "names a Python library, which saltgate cannot load")
	}
	if v, name := m.take("port"); v != nil {
		m.refuse(name, "belongs under optional_args; Salt ignores it here")
	}

	if spec.Platform, err = napalmPlatform(driver, platforms); err != nil {
		return err
	}
	if *s, err = spec.Platform.Settings(*s, driverArgs(optional)); err != nil {
		return err
	}
	spec.FactGrains = true
	spec.Grains = value.DictOf("os", driver, "host", s.Host, "username", nil, "optional_args", shownArgs(optional, spec))
	if s.User != "" {
		spec.Grains.Set("username", s.User)
	}
	return nil
}

func napalmPlatform(driver string, platforms drivers.Registry) (*drivers.Platform, error) {
	// NAPALM finds a driver in any case, with or without its package's prefix.
	name := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(driver), "napalm_"), "napalm.")
	switch name {
	case "":
		return nil, errors.New("driver is missing")
	case "iosxr":
		return nil, errors.New("the driver iosxr, which uses the old XML agent, is not supported; enable NETCONF on the router and use iosxr_netconf")
	}
	return platforms.Find(name)
}

// shownArgs returns the optional_args grain: the arguments with Salt's defaults, less the secrets.
func shownArgs(optional *value.Dict, spec *Spec) *value.Dict {
	shown := withoutSecrets(optional)
	if !shown.Has("config_lock") {
		shown.Set("config_lock", false)
	}
	if spec.AlwaysAlive && !shown.Has("keepalive") {
		shown.Set("keepalive", stockKeepalive)
	}
	return shown
}

func withoutSecrets(args *value.Dict) *value.Dict {
	shown := value.NewDict(args.Len())
	for key, v := range args.All() {
		name := strings.ToLower(value.Str(key))
		if slices.ContainsFunc([]string{"secret", "pass", "pwd", "token", "community", "pkey"}, func(word string) bool {
			return strings.Contains(name, word)
		}) {
			continue
		}
		if nested, ok := v.(*value.Dict); ok {
			v = withoutSecrets(nested)
		}
		shown.Set(key, value.Copy(v))
	}
	return shown
}
