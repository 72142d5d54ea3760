package intent

import (
	"context"
	"net/netip"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/netjob"
)

// NTP is the plan of making a change as it is given.
func NTP(change drivers.NTPChange) (Plan, error) {
	return func(ctx context.Context, d drivers.Driver) (string, *value.Dict, error) {
		config, err := writeNTP(ctx, d, change)
		return config, nil, err
	}, change.Check()
}

// ExactNTP is the plan of having these peers and servers and no others. A nil list is left alone.
func ExactNTP(peers, servers []string) (Plan, error) {
	return func(ctx context.Context, d drivers.Driver) (string, *value.Dict, error) {
		var change drivers.NTPChange
		changes := value.NewDict(2)
		if peers != nil {
			have, err := read(ctx, d, "NTP peers", drivers.NTPPeersGetter.NTPPeers)
			if err != nil {
				return "", nil, err
			}
			change.AddPeers, change.RemovePeers = compareSources(changes, "peers", have.Keys(), peers)
		}
		if servers != nil {
			have, err := read(ctx, d, "NTP servers", drivers.NTPServersGetter.NTPServers)
			if err != nil {
				return "", nil, err
			}
			change.AddServers, change.RemoveServers = compareSources(changes, "servers", have.Keys(), servers)
		}
		if changes.Len() == 0 {
			return "", nil, nil
		}
		config, err := writeNTP(ctx, d, change)
		return config, changes, err
	}, drivers.NTPChange{AddPeers: peers, AddServers: servers}.Check()
}

func writeNTP(ctx context.Context, d drivers.Driver, change drivers.NTPChange) (_ string, err error) {
	if len(change.RemovePeers)+len(change.RemoveServers) > 0 {
		if change.Running, err = netjob.ConfigOf(ctx, d, "running"); err != nil {
			return "", err
		}
	}
	return write(d, change, drivers.NTPWriter.WriteNTP)
}

// compareSources also records the difference in changes, under key.
func compareSources(changes *value.Dict, key string, have, want []string) (add, remove []string) {
	add, remove = lacking(have, want), lacking(want, have)
	account := value.NewDict(2)
	setIfAny(account, "added", value.ListOf(add))
	setIfAny(account, "removed", value.ListOf(remove))
	setIfAny(changes, key, account)
	return add, remove
}

// lacking returns, once each, the others that sources does not have under any spelling.
func lacking(sources, others []string) (missing []string) {
	seen := map[string]bool{}
	for _, source := range sources {
		seen[canonical(source)] = true
	}
	for _, other := range others {
		if name := canonical(other); !seen[name] {
			seen[name] = true
			missing = append(missing, other)
		}
	}
	return missing
}

func canonical(source string) string {
	if address, err := netip.ParseAddr(source); err == nil {
		return address.String()
	}
	return strings.ToLower(source)
}
