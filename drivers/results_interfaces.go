package drivers

import "context"

// InterfacesGetter is get_interfaces, by interface.
type InterfacesGetter interface {
	Interfaces(ctx context.Context) (Table[string, Interface], error)
}

// Interface is a port's state. Speed is in Mbit/s, and LastFlapped is -1 if unknown.
type Interface struct {
	IsUp        bool    `json:"is_up"`
	IsEnabled   bool    `json:"is_enabled"`
	Description string  `json:"description"`
	LastFlapped float64 `json:"last_flapped"`
	MTU         int     `json:"mtu"`
	Speed       float64 `json:"speed"`
	MACAddress  string  `json:"mac_address"`
}

// InterfacesCountersGetter is get_interfaces_counters, by interface.
type InterfacesCountersGetter interface {
	InterfacesCounters(ctx context.Context) (Table[string, InterfaceCounters], error)
}

// InterfaceCounters are -1 where the device has no such counter.
type InterfaceCounters struct {
	TxOctets           int `json:"tx_octets"`
	RxOctets           int `json:"rx_octets"`
	TxUnicastPackets   int `json:"tx_unicast_packets"`
	RxUnicastPackets   int `json:"rx_unicast_packets"`
	TxMulticastPackets int `json:"tx_multicast_packets"`
	RxMulticastPackets int `json:"rx_multicast_packets"`
	TxBroadcastPackets int `json:"tx_broadcast_packets"`
	RxBroadcastPackets int `json:"rx_broadcast_packets"`
	TxDiscards         int `json:"tx_discards"`
	RxDiscards         int `json:"rx_discards"`
	TxErrors           int `json:"tx_errors"`
	RxErrors           int `json:"rx_errors"`
}

// InterfacesIPGetter is get_interfaces_ip, by interface.
type InterfacesIPGetter interface {
	InterfacesIP(ctx context.Context) (Table[string, InterfaceIP], error)
}

// InterfaceIP holds an interface's addresses. A nil family is left out of the result.
type InterfaceIP struct {
	IPv4 *Table[string, IPPrefix] `json:"ipv4,omitempty"`
	IPv6 *Table[string, IPPrefix] `json:"ipv6,omitempty"`
}

// AddIPv4 records an address.
func (i *InterfaceIP) AddIPv4(address string, prefixLength int) {
	addPrefix(&i.IPv4, address, prefixLength)
}

// AddIPv6 records an address.
func (i *InterfaceIP) AddIPv6(address string, prefixLength int) {
	addPrefix(&i.IPv6, address, prefixLength)
}

func addPrefix(family **Table[string, IPPrefix], address string, prefixLength int) {
	if *family == nil {
		*family = new(Table[string, IPPrefix])
	}
	(*family).Set(address, IPPrefix{prefixLength})
}

// IPPrefix goes with an address.
type IPPrefix struct {
	PrefixLength int `json:"prefix_length"`
}

// LLDPNeighborsGetter is get_lldp_neighbors, by local interface.
type LLDPNeighborsGetter interface {
	LLDPNeighbors(ctx context.Context) (Table[string, []LLDPNeighbor], error)
}

// LLDPNeighbor is the far end of a link.
type LLDPNeighbor struct {
	Hostname string `json:"hostname"`
	Port     string `json:"port"`
}

// LLDPNeighborsDetailGetter is get_lldp_neighbors_detail, for one local interface or ("") all.
type LLDPNeighborsDetailGetter interface {
	LLDPNeighborsDetail(ctx context.Context, iface string) (Table[string, []LLDPNeighborDetail], error)
}

// LLDPNeighborDetail is all that a neighbor advertises.
type LLDPNeighborDetail struct {
	ParentInterface         string   `json:"parent_interface"`
	RemotePort              string   `json:"remote_port"`
	RemotePortDescription   string   `json:"remote_port_description"`
	RemoteSystemName        string   `json:"remote_system_name"`
	RemoteSystemDescription string   `json:"remote_system_description"`
	RemoteChassisID         string   `json:"remote_chassis_id"`
	RemoteSystemCapab       []string `json:"remote_system_capab"`
	RemoteSystemEnableCapab []string `json:"remote_system_enable_capab"`
}

// ARPTableGetter is get_arp_table, for one VRF or ("") all.
type ARPTableGetter interface {
	ARPTable(ctx context.Context, vrf string) ([]ARPEntry, error)
}

// ARPEntry is an IPv4 neighbor. Age is -1 if unknown.
type ARPEntry struct {
	Interface string  `json:"interface"`
	MAC       string  `json:"mac"`
	IP        string  `json:"ip"`
	Age       float64 `json:"age"`
}

// IPv6NeighborsGetter is get_ipv6_neighbors_table.
type IPv6NeighborsGetter interface {
	IPv6Neighbors(ctx context.Context) ([]IPv6Neighbor, error)
}

// IPv6Neighbor is an entry of the neighbor discovery cache.
type IPv6Neighbor struct {
	Interface string  `json:"interface"`
	MAC       string  `json:"mac"`
	IP        string  `json:"ip"`
	Age       float64 `json:"age"`
	State     string  `json:"state"`
}

// MACTableGetter is get_mac_address_table.
type MACTableGetter interface {
	MACTable(ctx context.Context) ([]MACEntry, error)
}

// MACEntry is a row of the forwarding table.
type MACEntry struct {
	MAC       string  `json:"mac"`
	Interface string  `json:"interface"`
	VLAN      int     `json:"vlan"`
	Static    bool    `json:"static"`
	Active    bool    `json:"active"`
	Moves     int     `json:"moves"`
	LastMove  float64 `json:"last_move"`
}

// VLANsGetter is get_vlans, by VLAN id, which is Named on most platforms.
type VLANsGetter interface {
	VLANs(ctx context.Context) (Table[Label, VLAN], error)
}

// VLAN is a VLAN and its member ports.
type VLAN struct {
	Name       string   `json:"name"`
	Interfaces []string `json:"interfaces"`
}

// OpticsGetter is get_optics, by interface.
type OpticsGetter interface {
	Optics(ctx context.Context) (Table[string, Optics], error)
}

// Optics is a transceiver. Only NX-OS gives a State.
type Optics struct {
	PhysicalChannels OpticsChannels `json:"physical_channels"`
	State            *Transceiver   `json:"state,omitempty"`
}

// Transceiver identifies a module.
type Transceiver struct {
	Vendor        string `json:"vendor"`
	VendorPart    string `json:"vendor_part"`
	VendorRev     string `json:"vendor_rev"`
	SerialNo      string `json:"serial_no"`
	ConnectorType string `json:"connector_type"`
}

// OpticsChannels lists a transceiver's lanes.
type OpticsChannels struct {
	Channel []OpticsChannel `json:"channel"`
}

// OpticsChannel is one lane.
type OpticsChannel struct {
	Index int         `json:"index"`
	State OpticsState `json:"state"`
}

// OpticsState is a lane's power in dBm and current in mA.
type OpticsState struct {
	InputPower       OpticsLevel `json:"input_power"`
	OutputPower      OpticsLevel `json:"output_power"`
	LaserBiasCurrent OpticsLevel `json:"laser_bias_current"`
}

// OpticsLevel is a reading and its history.
type OpticsLevel struct {
	Instant float64 `json:"instant"`
	Avg     float64 `json:"avg"`
	Min     float64 `json:"min"`
	Max     float64 `json:"max"`
}
