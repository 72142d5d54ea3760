package ios

import (
	"cmp"
	"context"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// noGroup is NAPALM's name for the neighbors that are in no peer group.
const noGroup = "_"

// peerConfig is what the "neighbor NAME ..." lines outside any VRF say of a neighbor or peer group.
type peerConfig struct {
	drivers.BGPNeighborConfig
	group string
	// family is the first address family that names the peer.
	family          string
	limit           drivers.PrefixLimit
	multihopTTL     int
	removePrivateAS bool
}

type routerBGP struct {
	localAS int
	peers   drivers.Table[string, peerConfig]
	// multipath holds the address families that have it on.
	multipath map[string]bool
}

// BGPConfig implements drivers.BGPConfigGetter.
func (d *Driver) BGPConfig(ctx context.Context, group, neighbor string) (groups drivers.Table[string, drivers.BGPGroup], err error) {
	router, err := read(ctx, d, showRunning, parseRouterBGP)
	if err != nil || router.localAS == 0 {
		return groups, err
	}
	if group == "" || group == noGroup {
		groups.Set(noGroup, drivers.BGPGroup{LocalAS: router.localAS})
	}
	for name, peer := range router.peers.All() {
		in := cmp.Or(peer.group, noGroup)
		if !netparse.IsIP(name) || neighbor != "" && !strings.EqualFold(name, neighbor) || group != "" && group != in {
			continue
		}
		if groups.Find(in) == nil {
			groups.Set(in, router.group(in, peer.family))
		}
		peer.LocalAS, peer.PrefixLimit = cmp.Or(peer.LocalAS, router.localAS), prefixLimits(peer.family, peer.limit)
		groups.At(in).Neighbors.Set(name, peer.BGPNeighborConfig)
	}
	return groups, nil
}

func (r routerBGP) group(name, memberFamily string) drivers.BGPGroup {
	c := cmp.Or(r.peers.Find(name), new(peerConfig))
	g := drivers.BGPGroup{
		Type: "external", Multipath: r.multipath[c.family], RemovePrivateAS: c.removePrivateAS, MultihopTTL: c.multihopTTL,
		RemoteAS: c.RemoteAS, LocalAddress: c.LocalAddress, LocalAS: cmp.Or(c.LocalAS, r.localAS), Description: c.Description,
		ImportPolicy: c.ImportPolicy, ExportPolicy: c.ExportPolicy, PrefixLimit: prefixLimits(cmp.Or(c.family, memberFamily), c.limit),
	}
	if g.LocalAS == g.RemoteAS {
		g.Type = "internal"
	}
	return g
}

func prefixLimits(family string, limit drivers.PrefixLimit) (limits drivers.PrefixLimits) {
	version, kind, _ := strings.Cut(family, " ")
	if name := map[string]string{"ipv4": "inet", "ipv6": "inet6"}[version]; name != "" {
		limit.Teardown = cmp.Or(limit.Teardown, new(drivers.PrefixTeardown))
		limits.At(name).Set(cmp.Or(kind, "unicast"), limit)
	}
	return limits
}

func parseRouterBGP(t *netparse.Table, config string) routerBGP {
	r := routerBGP{multipath: map[string]bool{}}
	start := strings.Index("\n"+config, "\nrouter bgp ")
	if start < 0 {
		return r
	}
	family := ""
	for line, words := range t.Rows(config[start:]) {
		switch {
		case r.localAS == 0:
			r.localAS = t.ASN(after(words, "bgp"))
		case line[0] != ' ':
			return r
		case words[0] == "address-family" || words[0] == "exit-address-family":
			family = strings.Join(words[1:], " ")
		case strings.Contains(family, "vrf "):
		case words[0] == "neighbor" && len(words) > 2:
			peer := r.peers.At(words[1])
			peer.family = cmp.Or(peer.family, family)
			peer.read(t, line, words[2:])
		case family != "" && strings.Contains(line, " multipath"):
			r.multipath[family] = true
		}
	}
	return r
}

// read takes the words after "neighbor NAME".
func (c *peerConfig) read(t *netparse.Table, line string, words []string) {
	value, last := after(words, words[0]), words[len(words)-1]
	switch words[0] {
	case "peer-group":
		c.group = value
	case "description":
		_, c.Description, _ = strings.Cut(line, " description ")
	case "remote-as":
		c.RemoteAS = t.ASN(value)
	case "local-as":
		c.LocalAS = t.ASN(value)
	case "update-source":
		c.LocalAddress = value
	case "password":
		c.AuthenticationKey = last
	case "next-hop-self":
		c.NextHopSelf = true
	case "route-reflector-client":
		c.RouteReflectorClient = true
	case "remove-private-as":
		c.removePrivateAS = true
	case "ebgp-multihop":
		c.multihopTTL = t.Int(cmp.Or(value, "255"))
	case "route-map":
		if last == "in" {
			c.ImportPolicy = cmp.Or(c.ImportPolicy, value)
		} else {
			c.ExportPolicy = cmp.Or(c.ExportPolicy, value)
		}
	case "maximum-prefix":
		// NAPALM reports only a limit that has both a threshold and a restart time.
		if len(words) == 5 && words[3] == "restart" && c.limit.Teardown == nil {
			c.limit = drivers.PrefixLimit{Limit: t.Int(value), Teardown: &drivers.PrefixTeardown{Threshold: t.Int(words[2]), Timeout: t.Int(last)}}
		}
	}
}
