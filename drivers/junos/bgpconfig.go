package junos

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
)

// BGPConfig implements drivers.BGPConfigGetter.
func (d *Driver) BGPConfig(ctx context.Context, group, neighbor string) (all drivers.Table[string, drivers.BGPGroup], err error) {
	reader := bgpReader{only: ipOr(neighbor)}
	reader.localAS, err = readConfigured(ctx, d, "routing-options/autonomous-system", func(systems []*node) int {
		return first(systems).ASN("as-number")
	})
	if err != nil {
		return all, err
	}
	named := ""
	if group != "" && group != "_" {
		named = element("name", group)
	}
	config, err := d.configuration(ctx, "protocols/bgp/group", named)
	if err != nil {
		return all, err
	}
	if reader.nextHopSelf, err = readConfigured(ctx, d, "policy-options/policy-statement", parseNextHopSelf); err != nil {
		return all, err
	}
	groups := config.All("protocols/bgp/group")
	if named == "" && (len(groups) > 0 || reader.localAS != 0) {
		all.Set("_", drivers.BGPGroup{LocalAS: reader.localAS})
	}
	for _, g := range groups {
		all.Set(g.Need("name"), reader.group(g))
	}
	return all, config.Err()
}

func first(nodes []*node) *node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}

func parseNextHopSelf(policies []*node) map[string]bool {
	sets := map[string]bool{}
	for _, policy := range policies {
		sets[policy.Text("name")] = policy.Has("then/next-hop/self") || policy.Has("term/then/next-hop/self")
	}
	return sets
}

type bgpReader struct {
	localAS     int
	nextHopSelf map[string]bool
	// only is the one neighbor wanted, or "".
	only string
}

func (r bgpReader) group(g *node) drivers.BGPGroup {
	group := drivers.BGPGroup{
		Type: g.Text("type"), Description: g.Text("description"), ApplyGroups: texts(g, "apply-groups"),
		Multipath: g.Has("multipath"), RemovePrivateAS: g.Has("remove-private"), LocalAddress: ipOr(g.Text("local-address")),
		LocalAS: cmp.Or(g.ASN("local-as/as-number"), r.localAS), RemoteAS: g.ASN("peer-as"),
		ImportPolicy: policies(g, "import"), ExportPolicy: policies(g, "export"), PrefixLimit: prefixLimits(g),
	}
	if g.Has("multihop") {
		const usualTTL = 64
		group.MultihopTTL = g.Int("multihop/ttl", usualTTL)
	}
	reflects := g.Has("cluster")
	for _, n := range g.All("neighbor") {
		if address := ipOr(n.Need("name")); r.only == "" || r.only == address {
			group.Neighbors.Set(address, drivers.BGPNeighborConfig{
				Description: n.Text("description"), LocalAddress: ipOr(n.Text("local-address")), AuthenticationKey: n.Text("authentication-key"),
				LocalAS: cmp.Or(n.ASN("local-as/as-number"), r.localAS), RemoteAS: cmp.Or(n.ASN("peer-as"), group.RemoteAS),
				ImportPolicy: policies(n, "import"), ExportPolicy: policies(n, "export"), PrefixLimit: prefixLimits(n),
				RouteReflectorClient: reflects || n.Has("cluster"),
				NextHopSelf:          slices.ContainsFunc(texts(n, "export"), func(policy string) bool { return r.nextHopSelf[policy] }),
			})
		}
	}
	return group
}

func policies(n *node, direction string) string { return strings.Join(texts(n, direction), " ") }

func prefixLimits(n *node) (limits drivers.PrefixLimits) {
	families := n.Find("family")
	for _, family := range []string{"inet", "inet6"} {
		for _, kind := range []string{"unicast", "flow"} {
			configured := families.Find(family).Find(kind).Find("prefix-limit")
			if configured == nil {
				continue
			}
			limit := drivers.PrefixLimit{Limit: configured.Int("maximum", 0)}
			teardown := drivers.PrefixTeardown{
				Threshold: configured.Int("teardown/limit-threshold", 0), Timeout: configured.Int("teardown/idle-timeout/timeout", 0),
			}
			if teardown != (drivers.PrefixTeardown{}) {
				limit.Teardown = &teardown
			}
			limits.At(family).Set(kind, limit)
		}
	}
	return limits
}
