package minion

import (
	"cmp"
	"errors"
	"fmt"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/pillar"
	"saltgate/proxy/config"
)

// ProxyMapping returns what describes a minion's device: the configuration's
// proxy key, or else the pillar's. A control proxy's ids may come from either.
func ProxyMapping(cfg *config.Config, data *value.Dict) *value.Dict {
	proxy, _ := cfg.Opt("proxy").(*value.Dict)
	if proxy.At("proxytype") == "deltaproxy" && !proxy.Has("ids") {
		return proxy.Merged(value.DictOf("ids", data.Sub("proxy").At("ids")), false)
	}
	return cmp.Or(proxy, data.Sub("proxy"))
}

// DeviceSpec reads a proxy mapping under a configuration.
func DeviceSpec(cfg *config.Config, proxy *value.Dict, platforms drivers.Registry) (pillar.Spec, error) {
	return pillar.Device(proxy, pillar.Options{OldAlgorithms: cfg.Saltgate.OldAlgorithms, CloseIdle: !cfg.Flag("proxy_always_alive")}, platforms)
}

// Members returns the ids that a control proxy's proxy mapping lists.
func Members(proxy *value.Dict) ([]string, error) {
	listed := proxy.At("ids")
	items, ok := value.Items(listed)
	if byID, isMapping := listed.(*value.Dict); isMapping {
		items, ok = byID.Keys(), true
	}
	if !ok {
		return nil, errors.New("proxy: ids must list the pool's minions")
	}
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = value.Str(item)
	}
	return ids, nil
}

// RenderErrors returns what the master could not render of a pillar, or nil.
func RenderErrors(data *value.Dict) error {
	if faults := data.At("_errors"); value.Truthy(faults) {
		return fmt.Errorf("the pillar did not render: %s", value.Str(faults))
	}
	return nil
}
