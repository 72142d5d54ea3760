package sim

import (
	"cmp"
	"strings"
)

func (m *machine) routing(rpc *node) (string, bool) {
	switch rpc.Name {
	case "get-instance-information":
		names := []string{"master", "__juniper_private1__"}
		for _, instance := range m.running().all("routing-instances instance") {
			names = append(names, instance.key)
		}
		return el("instance-information", each(len(names), func(i int) string { return el("instance-core", leaves("instance-name", names[i])) })), true
	case "get-bgp-neighbor-information":
		routerID := m.running().value("routing-options router-id")
		return m.peers(rpc, func(peer *statement, as string) string { return peerDetail(peer, as, routerID) }), true
	case "get-bgp-summary-information":
		return m.peers(rpc, func(peer *statement, as string) string {
			return leaves("peer-address", peer.key, "peer-as", as, timed("elapsed-time", 7200), "2:00:00")
		}), true
	case "get-route-information":
		return el("route-information", route(rpc.Text("destination"))), true
	case "get-probe-results":
		return el("probe-results", m.probeResults()), true
	}
	return "", false
}

// peers gives a row for each configured neighbor. All are up, and in the master instance.
func (m *machine) peers(rpc *node, row func(peer *statement, as string) string) string {
	var out strings.Builder
	only, instance := rpc.Text("neighbor-address"), rpc.TextOr("instance", "master")
	for _, group := range m.running().all("protocols bgp group") {
		groupAS := cmp.Or(group.value("peer-as"), localAS)
		for _, peer := range group.all("neighbor") {
			if instance == "master" && (only == "" || only == peer.key) {
				out.WriteString(el("bgp-peer", row(peer, cmp.Or(peer.value("peer-as"), groupAS))))
			}
		}
	}
	return el("bgp-information", out.String())
}

func peerDetail(peer *statement, as, routerID string) string {
	return leaves("peer-address", peer.key+"+179", "peer-as", as, "local-address", "192.0.2.2+51234", "local-as", localAS,
		"description", peer.value("description"), "peer-state", "Established", "last-state", "OpenConfirm", "last-event", "RecvKeepAlive") +
		el(`bgp-option-information xmlns="http://xml.juniper.net/junos/`+release+`/junos-routing"`,
			leaves("export-policy", peer.value("export"), "bgp-options", "Preference AddressFamily PeerAS Multipath Refresh", "holdtime", 90)) +
		leaves("flap-count", 0, "peer-id", peer.key, "local-id", routerID, "active-holdtime", 90, "keepalive-interval", 30,
			"peer-4byte-as-capability-advertised", as) +
		el("bgp-rib", leaves("name", "inet.0", "send-state", "in sync", "active-prefix-count", 1, "received-prefix-count", 3,
			"accepted-prefix-count", 2, "suppressed-prefix-count", 0, "advertised-prefix-count", 4)) +
		leaves("input-messages", 250, "input-updates", 5, "output-messages", 260, "output-updates", 6) +
		el("bgp-output-queue", leaves("number", 0, "count", 0, "table-name", "inet.0"))
}

// route answers that every destination is learned from the first peer.
func route(destination string) string {
	address, length, _ := strings.Cut(cmp.Or(destination, "198.51.100.0/24"), "/")
	return el("route-table", leaves("table-name", "inet.0"), el("rt", leaves("rt-destination", address, "rt-prefix-length", cmp.Or(length, "32")),
		el("rt-entry", "<current-active/><last-active/>", leaves("protocol-name", "BGP", "preference", 170, "preference2", -101),
			el("nh", leaves("to", "10.0.0.1", "via", "ge-0/0/0.0"), "<selected-next-hop/>"),
			leaves("local-as", localAS, "peer-as", 65000, timed("age", 600), "10:00", "as-path", "AS path: 65000 65010 I\n", "local-preference", 100, "peer-id", "10.0.0.1"),
			el("communities", leaves("community", "65000:1")))))
}

func (m *machine) probeResults() string {
	var out strings.Builder
	summary := el("probe-test-generic-results", leaves("loss-percentage", "0.000000"),
		el("probe-test-rtt", el("probe-summary-results", leaves("min-delay", 900, "max-delay", 1500, "avg-delay", 1200))))
	for _, probe := range m.running().all("services rpm probe") {
		for _, test := range probe.all("test") {
			out.WriteString(el("probe-test-results", leaves("owner", probe.key, "test-name", test.key, "target-address", test.value("target address"),
				"probe-type", cmp.Or(test.value("probe-type"), "icmp-ping"), "test-size", cmp.Or(test.value("probe-count"), "1")),
				el("probe-single-results", leaves("rtt", 1100, "round-trip-jitter", 200)),
				el("probe-test-current-results", summary), el("probe-last-test-results", summary), el("probe-test-global-results", summary)))
		}
	}
	return out.String()
}
