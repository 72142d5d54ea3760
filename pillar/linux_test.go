package pillar

import (
	"strings"
	"testing"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/linux"
	"saltgate/internal/value"
)

func readHost(more ...value.Value) (Spec, error) {
	return Device(value.DictOf(append([]value.Value{"proxytype", "linux", "host", "web1"}, more...)...), Options{}, drivers.Registry{linux.Platform})
}

func TestARostersKeysDescribeALinuxHost(t *testing.T) {
	spec, err := readHost("port", "2222", "priv", "/k", "sudo", true, "thin_dir", "/t", "ssh_options",
		value.NewList("stricthostkeychecking yes", "StrictHostKeyChecking=no", "ProxyJump = me@gate", "ConnectTimeout=3"))
	want := drivers.Settings{Host: "web1", Port: 2222, User: "root", Timeout: time.Minute, Options: linux.Options{SudoUser: "root"}, SSH: drivers.SSHSettings{
		KeyFile: "/k", JumpHost: "me@gate", ConnectTimeout: 3 * time.Second, Strict: true, AsOpenSSH: true, KnownHosts: "~/.ssh/known_hosts",
	}}
	if err != nil || spec.Settings != want {
		t.Errorf("got %+v, %v", spec.Settings, err)
	}
	for want, keys := range map[string][]value.Value{
		"Ciphers is not supported": {"ssh_options", value.NewList("Ciphers=x")}, "Name=value": {"ssh_options", value.NewList(1)},
		"port must be": {"port", 70000}, "sudo must be": {"sudo", "False"}, "no key ssh_pre_flight": {"ssh_pre_flight", "/x"},
	} {
		if _, err := readHost(keys...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
