package pillar_test

import (
	"strings"
	"testing"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/junos"
	"saltgate/internal/value"
	"saltgate/pillar"
)

func TestJunosTakesTheKeysOfPyEZ(t *testing.T) {
	read := func(more ...value.Value) (pillar.Spec, error) {
		proxy := value.DictOf(append([]value.Value{"proxytype", "junos", "host", "r1", "user", "salt"}, more...)...)
		return pillar.Device(proxy, pillar.Options{}, drivers.Registry{junos.Platform})
	}
	spec, err := read("ssh_private_key_file", "/k", "ssh_config", "/c", "auto_probe", 5, "gather_facts", false, "huge_tree", true)
	if s := spec.Settings; err != nil || s.Port != 830 || s.Timeout != 30*time.Second || s.SSH.KeyFile != "/k" || s.SSH.ConfigFile != "/c" || s.SSH.Agent {
		t.Errorf("got %+v, %v", s, err)
	}
	for key, v := range map[string]value.Value{"mode": "serial", "port": 23, "typo": 1} {
		if _, err := read(key, v); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
