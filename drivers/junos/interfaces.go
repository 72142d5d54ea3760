package junos

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

const getInterfaces = "<get-interface-information/>"

// none is how NAPALM writes some texts that the device did not give.
const none = "None"

// intOr is for a number that Junos may give as a word, such as an MTU of Unlimited.
func intOr(text string, otherwise int) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return otherwise
}

// macOr and ipOr leave alone what is no address, such as Unspecified.
func macOr(text string) string {
	if mac, err := netparse.MAC(text); err == nil {
		return mac
	}
	return text
}

func ipOr(text string) string {
	if ip, err := netparse.IP(text); err == nil {
		return ip
	}
	return text
}

// Interfaces implements drivers.InterfacesGetter.
func (d *Driver) Interfaces(ctx context.Context) (drivers.Table[string, drivers.Interface], error) {
	return read(ctx, d, getInterfaces, parseInterfaces)
}

func parseInterfaces(body *node) (all drivers.Table[string, drivers.Interface]) {
	ports := rows(body, "physical-interface")
	for _, port := range ports {
		all.Set(port.Need("name"), drivers.Interface{
			IsUp: port.Text("oper-status") == "up", IsEnabled: port.TextOr("admin-status", "up") == "up", Description: port.Text("description"),
			LastFlapped: float64(cmp.Or(seconds(port.Find("interface-flapped"), 0), -1)), MTU: intOr(port.Text("mtu"), 0),
			Speed: speedOf(port), MACAddress: macOr(port.TextOr("current-physical-address", none)),
		})
	}
	for _, port := range ports {
		state := *all.Find(port.Text("name"))
		for _, unit := range port.All("logical-interface") {
			state.IsEnabled, state.Description = !unit.Has("if-config-flags/iff-down"), unit.Text("description")
			all.Set(unit.Need("name"), state)
		}
	}
	return all
}

var speedPattern = netparse.Pattern(`(\d+(?:\.\d+)?) ?([A-Za-z]*)`)

func speedOf(port *node) float64 {
	text := port.Text("speed")
	if strings.HasPrefix(strings.ToLower(text), "auto") {
		text = port.Text("ethernet-autonegotiation/link-partner-speed")
	}
	match := speedPattern().FindStringSubmatch(text)
	if match == nil {
		return -1
	}
	speed, _ := strconv.ParseFloat(match[1], 64) // The pattern lets only a number through.
	switch strings.ToLower(match[2]) {
	case "gbps":
		return speed * 1000
	case "kbps":
		return speed / 1000
	}
	return speed
}

// InterfacesCounters implements drivers.InterfacesCountersGetter.
func (d *Driver) InterfacesCounters(ctx context.Context) (drivers.Table[string, drivers.InterfaceCounters], error) {
	const rpc = "<get-interface-information><extensive/><interface-name>[vmfgxe][mlet]*</interface-name></get-interface-information>"
	return read(ctx, d, rpc, parseCounters)
}

func parseCounters(body *node) (all drivers.Table[string, drivers.InterfaceCounters]) {
	for _, port := range rows(body, "physical-interface") {
		for _, n := range append(port.All("logical-interface"), port) {
			traffic, frames := n.Find("traffic-statistics"), n.Find("ethernet-mac-statistics")
			in, out := n.Find("input-error-list"), n.Find("output-error-list")
			all.Set(n.Need("name"), drivers.InterfaceCounters{
				RxOctets: traffic.Int("input-bytes", -1), TxOctets: traffic.Int("output-bytes", -1),
				RxUnicastPackets: frames.Int("input-unicasts", -1), TxUnicastPackets: frames.Int("output-unicasts", -1),
				RxMulticastPackets: frames.Int("input-multicasts", -1), TxMulticastPackets: frames.Int("output-multicasts", -1),
				RxBroadcastPackets: frames.Int("input-broadcasts", -1), TxBroadcastPackets: frames.Int("output-broadcasts", -1),
				RxErrors: in.Int("input-errors", -1), RxDiscards: in.Int("input-discards", -1),
				TxErrors: out.Int("output-errors", -1), TxDiscards: out.Int("output-drops", -1),
			})
		}
	}
	return all
}

// InterfacesIP implements drivers.InterfacesIPGetter.
func (d *Driver) InterfacesIP(ctx context.Context) (drivers.Table[string, drivers.InterfaceIP], error) {
	return read(ctx, d, "<get-interface-information><terse/></get-interface-information>", parseAddresses)
}

func parseAddresses(body *node) (all drivers.Table[string, drivers.InterfaceIP]) {
	for _, family := range rows(body, "physical-interface/logical-interface/address-family") {
		add, length := (*drivers.InterfaceIP).AddIPv4, 32
		if name := family.Text("address-family-name"); name == "inet6" {
			add, length = (*drivers.InterfaceIP).AddIPv6, 128
		} else if name != "inet" {
			continue
		}
		for _, local := range texts(family, "interface-address/ifa-local") {
			address, prefix, _ := strings.Cut(local, "/")
			add(all.At(family.Parent.Need("name")), ipOr(address), intOr(prefix, length))
		}
	}
	return all
}

// Optics implements drivers.OpticsGetter.
func (d *Driver) Optics(ctx context.Context) (drivers.Table[string, drivers.Optics], error) {
	return read(ctx, d, "<get-interface-optics-diagnostics-information/>", parseOptics)
}

func parseOptics(body *node) (all drivers.Table[string, drivers.Optics]) {
	add := func(port, values *node, input string) {
		channels := &all.At(port.Need("name")).PhysicalChannels
		channels.Channel = append(channels.Channel, drivers.OpticsChannel{Index: values.Int("lane-index", 0), State: drivers.OpticsState{
			InputPower: level(values, input), OutputPower: level(values, "laser-output-power-dbm"), LaserBiasCurrent: level(values, "laser-bias-current"),
		}})
	}
	for _, lane := range rows(body, "physical-interface/optics-diagnostics/optics-diagnostics-lane-values") {
		add(lane.Parent.Parent, lane, "laser-rx-optical-power-dbm")
	}
	for _, port := range rows(body, "physical-interface") {
		if values := port.Find("optics-diagnostics"); values.Has("optics-diagnostics-lane-values") {
			continue
		} else if values.Has("rx-signal-avg-optical-power-dbm") {
			add(port, values, "rx-signal-avg-optical-power-dbm")
		} else {
			add(port, values, "laser-rx-optical-power-dbm")
		}
	}
	return all
}

// level reads no light at all, which Junos writes "- Inf", as 0.
func level(values *node, path string) drivers.OpticsLevel {
	if strings.HasSuffix(values.Text(path), "Inf") {
		return drivers.OpticsLevel{}
	}
	return drivers.OpticsLevel{Instant: values.Float(path, 0)}
}
