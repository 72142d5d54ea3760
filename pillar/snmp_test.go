package pillar_test

import (
	"fmt"
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/drivers/dummy"
	"saltgate/drivers/eos"
	"saltgate/drivers/snmp"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/pillar"
)

func TestSNMP(t *testing.T) {
	const own, v3 = "proxytype: snmp, host: a, ", "proxytype: snmp, host: a, username: u, "
	for mapping, want := range map[string]string{
		own + "community: s3cret":                                                           "a:161 2c  ",
		own + "community: 1234, version: 1, port: '1161'":                                   "a:1161 1  ",
		own + "community: s3cret, version: 2":                                               "a:161 2c  ",
		v3 + "auth_password: s3cret, priv_password: s3cret":                                 "a:161 3 SHA AES",
		v3 + "auth_protocol: sha-256, auth_password: s3cret":                                "a:161 3 SHA256 ",
		v3 + "auth_password: s3cret, priv_protocol: AES-256-C, priv_password: s3cret":       "a:161 3 SHA AES256C",
		"proxytype: napalm, driver: eos, host: b, snmp: {community: s3cret}":                "b:161 2c  ",
		"proxytype: napalm, driver: eos, host: b, snmp: {host: '[::1]', community: s3cret}": "[::1]:161 2c  ",

		own:                                    "community is missing",
		own + "community: s3cret, version: 4":  "version must be 1, 2c or 3",
		own + "community: s3cret, port: 70000": "port must be a whole number from 1 to 65535",
		own + "community: s3cret, auth_password: s3cret":      "version must be 3",
		own + "community: " + strings.Repeat("s3cret", 30):    "community is longer than",
		own + "community: s3cret, snmp: {community: s3cret}":  "not under snmp",
		v3 + "community: s3cret":                              "community is for versions 1 and 2c",
		v3 + "priv_password: s3cret":                          "priv_password needs auth_password",
		v3 + "auth_protocol: SHA":                             "auth_password is missing",
		v3 + "auth_protocol: s3cret, auth_password: s3cret":   "auth_protocol must be one of MD5, SHA, ",
		"proxytype: dummy, snmp: {community: s3cret}":         "snmp: host is missing",
		"proxytype: dummy, snmp: s3cret":                      "snmp must be a mapping",
		"proxytype: dummy, snmp: {host: a, communty: s3cret}": "has no key communty",
	} {
		proxy, err := yaml.Load("{" + mapping + "}")
		if err != nil {
			t.Fatal(err)
		}
		spec, err := pillar.Device(proxy.(*value.Dict), pillar.Options{}, drivers.Registry{dummy.Platform, eos.Platform, snmp.Platform})
		got := fmt.Sprint(spec.SNMP.Address(), " ", spec.SNMP.Version, " ", spec.SNMP.AuthProtocol, " ", spec.SNMP.PrivProtocol)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%s\ngot  %s, %v\nwant %s", mapping, got, err, want)
		}
		if shown := fmt.Sprintf("%+v %s %v", spec, value.Repr(spec.Grains), err); strings.Contains(shown, "s3cret") {
			t.Errorf("a secret shows in %s", shown)
		}
	}
}
