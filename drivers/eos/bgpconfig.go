package eos

import (
	"context"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

const (
	showBGPConfig = "show running-config | section router bgp"
	noGroup       = "_"
)

// BGPConfig implements drivers.BGPConfigGetter. The neighbor only counts together with a group.
func (d *Driver) BGPConfig(ctx context.Context, group, neighbor string) (groups drivers.Table[string, drivers.BGPGroup], _ error) {
	config, err := d.text(ctx, showBGPConfig)
	if err != nil {
		return groups, err
	}
	if groups, err = parseBGPConfig(config); err != nil || group == "" {
		return groups, err
	}
	if g := groups.Find(group); g != nil && neighbor != "" {
		g.Neighbors = g.Neighbors.Filter(func(address string, _ drivers.BGPNeighborConfig) bool { return address == neighbor })
	}
	return groups.Filter(func(name string, _ drivers.BGPGroup) bool { return name == group }), nil
}

// peering is what "neighbor NAME ..." lines say of a group or of one neighbor.
type peering struct {
	drivers.BGPNeighborConfig
	group           string
	reflectorClient *bool
	password        *string
}

func parseBGPConfig(config string) (groups drivers.Table[string, drivers.BGPGroup], _ error) {
	var templates, neighbors drivers.Table[string, peering]
	localAS := 0
	t := netparse.Table{Command: showBGPConfig}
	for line, words := range t.Rows(config) {
		if strings.HasPrefix(line, "router bgp ") {
			localAS = t.ASN(words[len(words)-1])
		}
		negated := words[0] == "no"
		if negated {
			words = words[1:]
		}
		if len(words) < 3 || words[0] != "neighbor" {
			continue
		}
		name, option, table := words[1], words[2:], &templates
		if netparse.IsIP(name) {
			table = &neighbors
		}
		isNew := table.Find(name) == nil
		p := table.At(name)
		if isNew {
			p.LocalAS = localAS
		}
		if last := len(option) - 1; last == 1 && option[0] == "peer-group" || last == 2 && option[0] == "peer" && option[1] == "group" {
			if from := templates.Find(option[last]); from != nil && isNew {
				p.BGPNeighborConfig = from.BGPNeighborConfig
				p.RouteReflectorClient, p.AuthenticationKey, p.MultihopTTL, p.RemovePrivateAS = false, "", nil, nil
			}
			p.group = option[last]
		}
		p.set(&t, option, negated)
	}
	if localAS == 0 {
		return groups, t.Err()
	}
	for name, p := range templates.All() {
		groups.Set(name, p.asGroup())
	}
	groups.Set(noGroup, drivers.BGPGroup{LocalAS: localAS})
	for address, p := range neighbors.All() {
		if p.group == "" {
			p.group = noGroup
		}
		if groups.Find(p.group) == nil {
			groups.Set(p.group, drivers.BGPGroup{LocalAS: localAS})
		}
		groups.At(p.group).Neighbors.Set(address, p.BGPNeighborConfig)
	}
	return groups, t.Err()
}

func (p *peering) set(t *netparse.Table, option []string, negated bool) {
	argument, last := "", option[len(option)-1]
	if len(option) > 1 && !negated {
		argument = option[1]
	}
	number := func(parse func(string) int) int {
		if argument == "" {
			return 0
		}
		return parse(argument)
	}
	switch option[0] {
	case "description":
		p.Description = argument // NAPALM keeps only the first word.
	case "remote-as":
		p.RemoteAS = number(t.ASN)
	case "local-as":
		p.LocalAS = number(t.ASN)
	case "local-v4-addr", "local-v6-addr":
		p.LocalAddress = argument
	case "next-hop-self":
		p.NextHopSelf = !negated
	case "route-reflector-client":
		p.RouteReflectorClient, p.reflectorClient = !negated, new(!negated)
	case "remove-private-as":
		p.RemovePrivateAS = new(!negated)
	case "ebgp-multihop":
		p.MultihopTTL = new(number(t.Int))
	case "password":
		if argument == "" {
			last = ""
		}
		p.AuthenticationKey, p.password = last, &last
	case "route-map":
		if last == "in" {
			p.ImportPolicy = argument
		} else {
			p.ExportPolicy = argument
		}
	}
}

func (p peering) asGroup() drivers.BGPGroup {
	g := drivers.BGPGroup{
		RemoteAS: p.RemoteAS, LocalAS: p.LocalAS, LocalAddress: p.LocalAddress, Description: p.Description,
		ImportPolicy: p.ImportPolicy, ExportPolicy: p.ExportPolicy, RemovePrivateAS: p.RemovePrivateAS != nil && *p.RemovePrivateAS,
		RouteReflectorClient: p.reflectorClient, AuthenticationKey: p.password,
	}
	if p.MultihopTTL != nil {
		g.MultihopTTL = *p.MultihopTTL
	}
	return g
}
