package drivers

import "context"

// BGPNeighborsGetter is get_bgp_neighbors, by VRF. The default one is "global".
type BGPNeighborsGetter interface {
	BGPNeighbors(ctx context.Context) (Table[string, BGPInstance], error)
}

// BGPInstance is one VRF's router id, and its peers by address.
type BGPInstance struct {
	RouterID string                 `json:"router_id"`
	Peers    Table[string, BGPPeer] `json:"peers"`
}

// BGPPeer is a session's state. Uptime is in seconds, or -1.
type BGPPeer struct {
	LocalAS       int                        `json:"local_as"`
	RemoteAS      int                        `json:"remote_as"`
	RemoteID      string                     `json:"remote_id"`
	IsUp          bool                       `json:"is_up"`
	IsEnabled     bool                       `json:"is_enabled"`
	Description   string                     `json:"description"`
	Uptime        int                        `json:"uptime"`
	AddressFamily Table[string, BGPPrefixes] `json:"address_family"`
}

// BGPPrefixes counts one address family's routes.
type BGPPrefixes struct {
	ReceivedPrefixes int `json:"received_prefixes"`
	AcceptedPrefixes int `json:"accepted_prefixes"`
	SentPrefixes     int `json:"sent_prefixes"`
}

// BGPNeighborsDetailGetter is get_bgp_neighbors_detail, for one address or ("") all.
type BGPNeighborsDetailGetter interface {
	BGPNeighborsDetail(ctx context.Context, address string) (BGPDetails, error)
}

// BGPDetails holds sessions by VRF, and then by remote AS.
type BGPDetails = Table[string, Table[int, []BGPPeerDetail]]

// BGPPeerDetail is a session's state in full.
type BGPPeerDetail struct {
	Up                      bool   `json:"up"`
	LocalAS                 int    `json:"local_as"`
	RemoteAS                int    `json:"remote_as"`
	RouterID                string `json:"router_id"`
	LocalAddress            string `json:"local_address"`
	RoutingTable            string `json:"routing_table"`
	LocalAddressConfigured  bool   `json:"local_address_configured"`
	LocalPort               int    `json:"local_port"`
	RemoteAddress           string `json:"remote_address"`
	RemotePort              int    `json:"remote_port"`
	Multihop                bool   `json:"multihop"`
	Multipath               bool   `json:"multipath"`
	RemovePrivateAS         bool   `json:"remove_private_as"`
	ImportPolicy            string `json:"import_policy"`
	ExportPolicy            string `json:"export_policy"`
	InputMessages           int    `json:"input_messages"`
	OutputMessages          int    `json:"output_messages"`
	InputUpdates            int    `json:"input_updates"`
	OutputUpdates           int    `json:"output_updates"`
	MessagesQueuedOut       int    `json:"messages_queued_out"`
	ConnectionState         string `json:"connection_state"`
	PreviousConnectionState string `json:"previous_connection_state"`
	LastEvent               string `json:"last_event"`
	Suppress4ByteAS         bool   `json:"suppress_4byte_as"`
	LocalASPrepend          bool   `json:"local_as_prepend"`
	Holdtime                int    `json:"holdtime"`
	ConfiguredHoldtime      int    `json:"configured_holdtime"`
	Keepalive               int    `json:"keepalive"`
	ConfiguredKeepalive     int    `json:"configured_keepalive"`
	ActivePrefixCount       int    `json:"active_prefix_count"`
	ReceivedPrefixCount     int    `json:"received_prefix_count"`
	AcceptedPrefixCount     int    `json:"accepted_prefix_count"`
	SuppressedPrefixCount   int    `json:"suppressed_prefix_count"`
	AdvertisedPrefixCount   int    `json:"advertised_prefix_count"`
	FlapCount               int    `json:"flap_count"`
}

// BGPConfigGetter is get_bgp_config, by peer group. Neighbors in none are under "_".
type BGPConfigGetter interface {
	BGPConfig(ctx context.Context, group, neighbor string) (Table[string, BGPGroup], error)
}

// BGPGroup is a peer group's configuration, with its neighbors by address.
type BGPGroup struct {
	Type            string                           `json:"type"`
	Multipath       bool                             `json:"multipath"`
	ApplyGroups     []string                         `json:"apply_groups"`
	RemovePrivateAS bool                             `json:"remove_private_as"`
	MultihopTTL     int                              `json:"multihop_ttl"`
	RemoteAS        int                              `json:"remote_as"`
	LocalAddress    string                           `json:"local_address"`
	LocalAS         int                              `json:"local_as"`
	Description     string                           `json:"description"`
	ImportPolicy    string                           `json:"import_policy"`
	ExportPolicy    string                           `json:"export_policy"`
	PrefixLimit     PrefixLimits                     `json:"prefix_limit"`
	Neighbors       Table[string, BGPNeighborConfig] `json:"neighbors"`
	// EOS gives these two if they are configured on the group.
	RouteReflectorClient *bool   `json:"route_reflector_client,omitempty"`
	AuthenticationKey    *string `json:"authentication_key,omitempty"`
}

// BGPNeighborConfig is one neighbor's configuration.
type BGPNeighborConfig struct {
	Description          string       `json:"description"`
	RemoteAS             int          `json:"remote_as"`
	LocalAddress         string       `json:"local_address"`
	LocalAS              int          `json:"local_as"`
	NextHopSelf          bool         `json:"nhs"`
	RouteReflectorClient bool         `json:"route_reflector_client"`
	ImportPolicy         string       `json:"import_policy"`
	ExportPolicy         string       `json:"export_policy"`
	AuthenticationKey    string       `json:"authentication_key"`
	PrefixLimit          PrefixLimits `json:"prefix_limit"`
	// EOS gives these two if they are configured on the neighbor.
	RemovePrivateAS *bool `json:"remove_private_as,omitempty"`
	MultihopTTL     *int  `json:"multihop_ttl,omitempty"`
}

// PrefixLimits are by family ("inet"), and then by kind of route ("unicast").
type PrefixLimits = Table[string, Table[string, PrefixLimit]]

// PrefixLimit is the most routes that a peer may send.
type PrefixLimit struct {
	Limit    int             `json:"limit"`
	Teardown *PrefixTeardown `json:"teardown,omitempty"`
}

// PrefixTeardown says when to warn, in percent, and how long to stay down.
type PrefixTeardown struct {
	Threshold int `json:"threshold"`
	Timeout   int `json:"timeout"`
}

// RouteGetter is get_route_to, by prefix.
type RouteGetter interface {
	RouteTo(ctx context.Context, q RouteQuery) (Table[string, []Route], error)
}

// RouteQuery selects routes.
type RouteQuery struct {
	Destination string
	// Protocol is "" for all.
	Protocol string
	// Longer includes the more specific prefixes.
	Longer bool
}

// Route is one path to a prefix. ProtocolAttributes has the keys that the
// protocol and platform give, and values that are nil, int, string or []string.
type Route struct {
	CurrentActive      bool               `json:"current_active"`
	LastActive         bool               `json:"last_active"`
	Age                int                `json:"age"`
	NextHop            string             `json:"next_hop"`
	Protocol           string             `json:"protocol"`
	OutgoingInterface  *string            `json:"outgoing_interface"`
	Preference         int                `json:"preference"`
	InactiveReason     string             `json:"inactive_reason"`
	RoutingTable       string             `json:"routing_table"`
	SelectedNextHop    bool               `json:"selected_next_hop"`
	ProtocolAttributes Table[string, any] `json:"protocol_attributes"`
}

// NetworkInstancesGetter is get_network_instances, for one name or ("") all.
type NetworkInstancesGetter interface {
	NetworkInstances(ctx context.Context, name string) (Table[string, NetworkInstance], error)
}

// NetworkInstance is a VRF or the like.
type NetworkInstance struct {
	Name       string             `json:"name"`
	Type       string             `json:"type"`
	State      InstanceState      `json:"state"`
	Interfaces InstanceInterfaces `json:"interfaces"`
}

// InstanceState holds an instance's route distinguisher, or "".
type InstanceState struct {
	RouteDistinguisher string `json:"route_distinguisher"`
}

// InstanceInterfaces names an instance's interfaces.
type InstanceInterfaces struct {
	Interface Table[string, struct{}] `json:"interface"`
}
