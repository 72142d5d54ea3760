package frr

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"

	"saltgate/drivers"
)

type neighbor struct {
	vrf, address string
	families     []member[family]

	LocalAS, RemoteAS             int
	LocalRouterID, RemoteRouterID string
	BGPState, LastResetDueTo      string
	AdminShutDown                 bool
	HostLocal, UpdateSource       string
	PortLocal, PortForeign        int
	ConnectionsDropped            int
	Description                   string `json:"nbrDesc"`
	MaxHops                       int    `json:"externalBgpNbrMaxHopsAway"`
	UpMillis                      int    `json:"bgpTimerUpMsec"`
	HoldMillis                    int    `json:"bgpTimerHoldTimeMsecs"`
	KeepaliveMillis               int    `json:"bgpTimerKeepAliveIntervalMsecs"`
	ConfiguredHoldMillis          int    `json:"bgpTimerConfiguredHoldTimeMsecs"`
	ConfiguredKeepaliveMillis     int    `json:"bgpTimerConfiguredKeepAliveIntervalMsecs"`
	MessageStats                  struct{ DepthOutq, UpdatesSent, UpdatesRecv, TotalSent, TotalRecv int }
	AddressFamilyInfo             json.RawMessage
}

type family struct {
	AcceptedPrefixCounter, SentPrefixCounter int
	ImportPolicy                             string `json:"routeMapForIncomingAdvertisements"`
	ExportPolicy                             string `json:"routeMapForOutgoingAdvertisements"`
	RemovesPrivateAS                         bool   `json:"privateAsNumsRemovedInUpdatesToNbr"`
	RemovesAllPrivateAS                      bool   `json:"privateAsNumsAllRemovedInUpdatesToNbr"`
}

// uncounted stands for a count that FRR does not give, such as of the prefixes that a policy turned away.
const uncounted = -1

func (n neighbor) up() bool { return n.BGPState == "Established" }

func (d *Driver) neighbors(ctx context.Context) (all []neighbor, _ error) {
	vrfs, err := show[json.RawMessage](ctx, d, "show bgp vrf all neighbors json")
	if err != nil {
		return nil, err
	}
	for _, vrf := range vrfs {
		if vrf.name == "default" {
			vrf.name = "global"
		}
		entries, err := members[json.RawMessage](string(vrf.value))
		if err != nil {
			return nil, fmt.Errorf("the BGP neighbors of VRF %s: %w", vrf.name, err)
		}
		for _, entry := range entries {
			if entry.value[0] != '{' {
				continue // The VRF's own name and id.
			}
			n := neighbor{vrf: vrf.name, address: entry.name}
			if err = json.Unmarshal(entry.value, &n); err == nil {
				n.families, err = members[family](string(n.AddressFamilyInfo))
			}
			if err != nil {
				return nil, fmt.Errorf("BGP neighbor %s: %w", entry.name, err)
			}
			all = append(all, n)
		}
	}
	return all, nil
}

// BGPNeighbors implements drivers.BGPNeighborsGetter.
func (d *Driver) BGPNeighbors(ctx context.Context) (table drivers.Table[string, drivers.BGPInstance], _ error) {
	neighbors, err := d.neighbors(ctx)
	for _, n := range neighbors {
		instance := table.At(n.vrf)
		instance.RouterID = n.LocalRouterID
		peer := instance.Peers.At(n.address)
		*peer = drivers.BGPPeer{
			LocalAS: n.LocalAS, RemoteAS: n.RemoteAS, RemoteID: n.RemoteRouterID, Description: n.Description,
			IsUp: n.up(), IsEnabled: !n.AdminShutDown, Uptime: -1,
		}
		if n.up() {
			peer.Uptime = n.UpMillis / 1000
		}
		for _, f := range n.families {
			peer.AddressFamily.Set(strings.TrimSuffix(f.name, "Unicast"), drivers.BGPPrefixes{
				ReceivedPrefixes: uncounted, AcceptedPrefixes: f.value.AcceptedPrefixCounter, SentPrefixes: f.value.SentPrefixCounter,
			})
		}
	}
	return table, err
}

// BGPNeighborsDetail implements drivers.BGPNeighborsDetailGetter.
func (d *Driver) BGPNeighborsDetail(ctx context.Context, address string) (table drivers.BGPDetails, _ error) {
	if ip, err := netip.ParseAddr(address); err == nil {
		address = ip.String()
	}
	neighbors, err := d.neighbors(ctx)
	for _, n := range neighbors {
		if address == "" || address == n.address {
			peers := table.At(n.vrf).At(n.RemoteAS)
			*peers = append(*peers, n.detail())
		}
	}
	return table, err
}

func (n neighbor) detail() drivers.BGPPeerDetail {
	detail := drivers.BGPPeerDetail{
		Up: n.up(), LocalAS: n.LocalAS, RemoteAS: n.RemoteAS, RouterID: n.RemoteRouterID, RoutingTable: n.vrf,
		LocalAddress: strings.TrimPrefix(n.HostLocal, "Unknown"), LocalAddressConfigured: n.UpdateSource != "", LocalPort: n.PortLocal,
		RemoteAddress: n.address, RemotePort: n.PortForeign, Multihop: n.MaxHops > 1,
		InputMessages: n.MessageStats.TotalRecv, OutputMessages: n.MessageStats.TotalSent, MessagesQueuedOut: n.MessageStats.DepthOutq,
		InputUpdates: n.MessageStats.UpdatesRecv, OutputUpdates: n.MessageStats.UpdatesSent,
		ConnectionState: n.BGPState, LastEvent: n.LastResetDueTo, FlapCount: n.ConnectionsDropped,
		Holdtime: n.HoldMillis / 1000, ConfiguredHoldtime: n.ConfiguredHoldMillis / 1000,
		Keepalive: n.KeepaliveMillis / 1000, ConfiguredKeepalive: n.ConfiguredKeepaliveMillis / 1000,
		ActivePrefixCount: uncounted, ReceivedPrefixCount: uncounted, SuppressedPrefixCount: uncounted,
	}
	for _, f := range n.families {
		detail.AcceptedPrefixCount += f.value.AcceptedPrefixCounter
		detail.AdvertisedPrefixCount += f.value.SentPrefixCounter
		detail.ImportPolicy = cmp.Or(detail.ImportPolicy, f.value.ImportPolicy)
		detail.ExportPolicy = cmp.Or(detail.ExportPolicy, f.value.ExportPolicy)
		detail.RemovePrivateAS = detail.RemovePrivateAS || f.value.RemovesPrivateAS || f.value.RemovesAllPrivateAS
	}
	return detail
}
