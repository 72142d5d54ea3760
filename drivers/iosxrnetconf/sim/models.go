package sim

import (
	"fmt"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
	"saltgate/drivers/xmlreply"
)

// Models returns what of a configuration can also be changed as XML: the host name and the interfaces' descriptions.
func Models(config *conftree.Node) string {
	return xmlreply.Nest(cisco+"shellutil-cfg", "host-names", leaves("host-name", hostname(config))) +
		xmlreply.Nest(cisco+"ifmgr-cfg", "interface-configurations", under(config, "interface", func(name string, node *conftree.Node) string {
			row := leaves("active", "act", "interface-name", name)
			if description, ok := node.Value("description"); ok {
				row += leaves("description", description)
			}
			return in("interface-configuration", row)
		}))
}

func hostname(config *conftree.Node) string { return config.ValueOr("hostname", "ios") }

func clearModels(config *conftree.Node) {
	for _, node := range config.Under("interface") {
		node.Apply("no description")
	}
}

// asCommands returns the commands that a top-level element of an edit stands for.
func asCommands(top *xmlreply.Node) (commands, refusal string) {
	var text strings.Builder
	for _, n := range append([]*xmlreply.Node{top}, top.All("//*")...) {
		switch n.Name {
		case "cli":
			text.WriteString(n.Content)
		case "host-name":
			fmt.Fprintf(&text, "hostname %s\n", n.Text(""))
		case "interface-name":
			fmt.Fprintf(&text, "interface %s\n", n.Text(""))
		case "description":
			fmt.Fprintf(&text, " description %s\n", n.Text(""))
		case "host-names", "interface-configurations", "interface-configuration", "active":
		default:
			return "", sim.RPCError("unknown-element", "the element is not in the model", n.Name)
		}
	}
	return text.String(), ""
}

func (s *session) getConfig(operation *xmlreply.Node) string {
	config, candidate := s.running, operation.Has("source/candidate")
	if candidate {
		config = s.edited()
	}
	switch {
	case !operation.Has("filter"):
		return in("data", Models(config), xmlreply.Nest("http://openconfig.net/yang/system", "system/config", leaves("hostname", hostname(config))))
	case !operation.Has("filter/cli"):
		return s.get(operation)
	case candidate && s.candidate == nil:
		return in("data")
	}
	return in("data", xmlreply.Nest(cisco+"cli-cfg", "cli", "\n", xmlreply.EscapeLines(format(config))))
}

func (m *machine) ntpConfig() string {
	var v4, v6 strings.Builder
	for _, kind := range []string{"server", "peer"} {
		under(m.running.Child("ntp"), kind, func(address string, _ *conftree.Node) string {
			list, family := &v4, "ipv4"
			if strings.Contains(address, ":") {
				list, family = &v6, "ipv6"
			}
			list.WriteString(in("peer-"+family, leaves("address-"+family, address, "peer-type-"+family+"/peer-type", kind)))
			return ""
		})
	}
	return in("peer-vrfs/peer-vrf", leaves("vrf-name", "default"), in("peer-ipv4s", v4.String()), in("peer-ipv6s", v6.String()))
}

func (m *machine) snmpConfig() string {
	communities := under(m.running, "snmp-server community", func(rest string, _ *conftree.Node) string {
		name, mode, _ := strings.Cut(rest, " ")
		modes := map[string]string{"RO": "read-only", "RW": "read-write"}
		return in("default-community", leaves("community-name", name, "priviledge", modes[mode])) //nolint:misspell // The model's spelling.
	})
	return in("administration/default-communities", communities) +
		in("system", leaves("contact", m.running.ValueOr("snmp-server contact", ""), "location", m.running.ValueOr("snmp-server location", "")))
}

func (m *machine) usersConfig() string {
	return xmlreply.Nest(cisco+"aaa-locald-cfg", "usernames", under(m.running, "username", func(name string, user *conftree.Node) string {
		return in("username", leaves("name", name, "usergroup-under-usernames/usergroup-under-username/name", user.ValueOr("group", "")))
	}))
}

func (m *machine) bgpConfig() string {
	return under(m.running, "router bgp", func(asn string, router *conftree.Node) string {
		groups := under(router, "neighbor-group", func(name string, _ *conftree.Node) string {
			return in("neighbor-group", leaves("neighbor-group-name", name),
				in("neighbor-group-afs/neighbor-group-af", leaves("af-name", "ipv4-unicast", "route-policy-in", "IMPORT")))
		})
		neighbors := under(router, "neighbor", func(address string, peer *conftree.Node) string {
			return in("neighbor", leaves("neighbor-address", address, "neighbor-group-add-member", peer.ValueOr("use neighbor-group", "")),
				in("remote-as", leaves("as-xx", 0, "as-yy", peer.ValueOr("remote-as", "0"))),
				in("neighbor-afs/neighbor-af", leaves("af-name", "ipv4-unicast", "maximum-prefixes/prefix-limit", 1000)))
		})
		return in("instance", leaves("instance-name", "default"), in("instance-as", leaves("as", 0),
			in("four-byte-as", leaves("as", asn), in("default-vrf/bgp-entity", in("neighbor-groups", groups), in("neighbors", neighbors)))))
	})
}

func (*machine) probesConfig() string {
	return in("operation/definitions/definition", leaves("operation-id", 1), in("operation-type/icmp-echo",
		leaves("tag", "gateway", "source-address", "192.0.2.10", "dest-address", "192.0.2.1", "frequency", 30, "history/buckets", 3)))
}
