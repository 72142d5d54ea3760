package pillar

import (
	"strings"
	"testing"
	"time"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

func testPlatforms() drivers.Registry {
	login := func(s *drivers.Settings, args *drivers.Args) {
		args.Secret(&s.Enable, "secret")
		args.Secret(&s.SSH.Passphrase, "passphrase")
		args.Bool(&s.SSH.OldAlgorithms, "old_algorithms")
		args.Accept("device_type", "nested")
	}
	return drivers.Registry{{Name: "ios", ReadArgs: login}, {Name: "netmiko", ReadArgs: login}, {Name: "dummy"}}
}

func read(t *testing.T, mapping string, opts Options) (Spec, error) {
	t.Helper()
	proxy, err := yaml.Load("{" + mapping + "}")
	if err != nil {
		t.Fatal(err)
	}
	return Device(proxy.(*value.Dict), opts, testPlatforms())
}

func TestEveryAliasGivesTheSameSettings(t *testing.T) {
	for _, mapping := range []string{
		"proxytype: napalm, driver: ios, host: sw1, username: ops, passwd: 1234, timeout: 5, optional_args: {port: 830}",
		"proxytype: napalm, os: ios, hostname: sw1, user: ops, password: '1234', timeout: '5', optional_args: {port: '830'}",
		"proxytype: napalm, driver: IOS, host: '', fqdn: sw1, user: ops, pass: 1234, timeout: 5.0, optional_args: {port: 830}, multiprocessing: False",
		"proxytype: napalm, driver: ios, ip: sw1, user: ops, pass: 1234, timeout: 5, optional_args: {port: 830}",
		"proxytype: netmiko, device_type: cisco_ios, ip: sw1, username: ops, password: 1234, timeout: 5, port: 830",
	} {
		spec, err := read(t, mapping, Options{})
		s := spec.Settings
		if err != nil || s.Address(22) != "sw1:830" || s.User != "ops" || s.Password.Reveal() != "1234" || s.Timeout != 5*time.Second || !spec.AlwaysAlive {
			t.Errorf("%s: got %+v, %v", mapping, spec, err)
		}
	}
}

func TestGrainsHoldNoSecret(t *testing.T) {
	spec, err := read(t, `proxytype: napalm, driver: ios, host: sw1, username: ops, passwd: hunter2,
  optional_args: {port: 22, secret: hunter3, passphrase: hunter4, nested: {enable_password: hunter5}}`, Options{})
	want := "{'os': 'ios', 'host': 'sw1', 'username': 'ops', 'optional_args': {'port': 22, 'nested': {}, 'config_lock': False, 'keepalive': 5}}"
	if got := value.Repr(spec.Grains); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestADeviceMayOverrideThePoolsOldAlgorithms(t *testing.T) {
	for args, want := range map[string]bool{"{}": true, "{old_algorithms: False}": false} {
		spec, err := read(t, "proxytype: napalm, driver: ios, host: a, optional_args: "+args, Options{OldAlgorithms: true})
		if err != nil || spec.Settings.SSH.OldAlgorithms != want {
			t.Errorf("%s: got %v, %v", args, spec.Settings.SSH.OldAlgorithms, err)
		}
	}
}

func TestBadMappingsSayWhy(t *testing.T) {
	const ios = "proxytype: napalm, driver: ios, host: a, passwd: hunter2, "
	for mapping, want := range map[string]string{
		"":                    "no proxy key",
		"host: a":             "proxytype is missing",
		"proxytype: vcenter":  `"vcenter" is not supported; the types are dummy, `,
		ios + "pasword: x":    "proxytype napalm has no key pasword",
		ios + "port: 22":      "port belongs under optional_args",
		ios + "provider: x":   "provider names a Python library",
		ios + "timeout: soon": "timeout must be a number",
		ios + "user: yes":     "user must be text, not bool",
		ios + "user: sdb://a": "sdb:// reference",

		ios + "always_alive: 'no'":                      "always_alive must be True or False",
		ios + "optional_args: [hunter2]":                "optional_args must be a mapping",
		ios + "optional_args: {colour: hunter2}":        "does not support colour",
		"proxytype: napalm, driver: ios":                "host is missing",
		"proxytype: napalm, driver: ios, host: a@b":     "host must be a bare name",
		"proxytype: napalm, host: a":                    "driver is missing",
		"proxytype: napalm, host: a, driver: vyos":      `unknown driver "vyos"`,
		"proxytype: napalm, host: a, driver: iosxr":     "use iosxr_netconf",
		"proxytype: netmiko, host: a, colour: hunter2":  "proxy: the netmiko driver does not support colour",
		"proxytype: dummy, raise_commandexec_error: on": "fails to start",
	} {
		_, err := read(t, mapping, Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", mapping, err, want)
		}
	}
}
