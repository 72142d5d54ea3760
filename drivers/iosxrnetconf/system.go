package iosxrnetconf

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/xmlreply"
)

// Facts is get_facts.
func (d *Driver) Facts(ctx context.Context) (drivers.Facts, error) {
	return parsed(parseFacts)(d.getSeveral(ctx,
		model("shellutil-oper", "system-time"),
		model(interfacesModel, "interfaces/interfaces/interface/interface-name"),
		model("invmgr-oper", "inventory/entities/entity",
			xmlreply.Element("name", "Rack 0"), in("attributes/inv-basic-bag", each("software-revision model-name serial-number")))))
}

func parseFacts(data *xmlreply.Node) drivers.Facts {
	uptime, rack := data.Find("system-time/uptime"), data.Find("inventory/entities/entity/attributes/inv-basic-bag")
	facts := drivers.Facts{
		Vendor: "Cisco", Hostname: uptime.Text("host-name"), FQDN: uptime.Text("host-name"), Uptime: uptime.Float("uptime", -1),
		OSVersion: rack.Text("software-revision"), Model: rack.Text("model-name"), SerialNumber: rack.Text("serial-number"),
	}
	for _, row := range data.All("interfaces/interfaces/interface") {
		facts.InterfaceList = append(facts.InterfaceList, row.Text("interface-name"))
	}
	return facts
}

// Environment is get_environment.
func (d *Driver) Environment(ctx context.Context) (env drivers.Environment, err error) {
	facts, err := d.Facts(ctx)
	if err != nil {
		return env, err
	}
	// The virtual router has no sensors.
	if facts.Model != "R-IOSXRV9000-CC" {
		if env, err = d.sensors(ctx); err != nil {
			return env, err
		}
	}
	if env.CPU, err = parsed(parseCPUs)(d.get(ctx, model("wdsysmon-fd-oper", "system-monitoring/cpu-utilization"))); err != nil {
		return env, err
	}
	env.Memory, err = parsed(parseMemory)(d.get(ctx, model("nto-misc-oper", "memory-summary"))) //nolint:misspell // The model's name.
	return env, err
}

func (d *Driver) sensors(ctx context.Context) (drivers.Environment, error) {
	for _, family := range []string{"asr9k-", "", "fretta-"} {
		if namespace := "http://www.cisco.com/ns/yang/Cisco-IOS-XR-sysadmin-" + family + "envmon-ui"; d.Names(namespace) {
			return parsed(parseSensors)(d.get(ctx, xmlreply.Nest(namespace, "environment/oper", each("temperatures fan power"))))
		}
	}
	return drivers.Environment{}, drivers.Errorf(drivers.ErrUnsupported, "the router offers no sysadmin envmon-ui model, from which its sensors are read")
}

var powerModule = netparse.Pattern(`\d/P[TM]\d`)

func parseSensors(data *xmlreply.Node) (env drivers.Environment) {
	oper := data.Find("environment/oper")
	for _, tray := range oper.All("fan/location") {
		if name := strings.TrimLeft(tray.Text("location"), "0/"); strings.Contains(name, "FT") {
			env.Fans.Set(name, drivers.Fan{Status: true})
		}
	}
	var capacity float64
	for _, place := range oper.All("power/location") {
		name := place.Text("location")
		if name != "" && strings.Trim(name, "0123456789") == "" { // A whole rack comes before its modules.
			capacity = place.Float("pem_attributes/usable_power_capacity", 0)
		} else if powerModule().MatchString(name) {
			for _, pem := range place.All("pem_attributes") {
				output := reading(pem, "output_voltage") * reading(pem, "output_current")
				env.Power.Set(pem.Text("pem"), drivers.PowerSupply{Status: pem.Text("status") == "OK", Capacity: capacity, Output: netparse.Round(output, 2)})
			}
		}
	}
	for _, place := range oper.All("temperatures/location") {
		sensors := place.All("sensor_attributes")
		if i := slices.IndexFunc(sensors, func(s *xmlreply.Node) bool {
			return s.Text("sensor_id") == "Inlet" || s.Text("sensor_id") == "Control Sensor"
		}); i >= 0 {
			env.Temperature.Set(place.Text("location"), parseTemperature(sensors[i]))
		}
	}
	return env
}

// reading is 0 for a module that is off, and shows a dash.
func reading(pem *xmlreply.Node, name string) float64 {
	if pem.Text(name) == "-" {
		return 0
	}
	return pem.Float(name, 0)
}

func parseTemperature(sensor *xmlreply.Node) drivers.Temperature {
	sensor.Need("value")
	now := sensor.Float("value", 0)
	beyond := func(level string) bool {
		return now <= sensor.Float(level+"_lo", now-1) || now >= sensor.Float(level+"_hi", now+1)
	}
	return drivers.Temperature{Temperature: now, IsAlert: beyond("major"), IsCritical: beyond("critical")}
}

func parseCPUs(data *xmlreply.Node) (cpus drivers.Table[drivers.Label, drivers.CPU]) {
	for _, node := range data.All("system-monitoring/cpu-utilization") {
		cpus.Set(drivers.Named(node.Need("node-name")), drivers.CPU{Usage: node.Float("total-cpu-five-minute", 0)})
	}
	return cpus
}

func parseMemory(data *xmlreply.Node) drivers.Memory {
	for _, node := range data.All("memory-summary/nodes/node") {
		if slot := strings.Split(node.Text("node-name"), "/"); len(slot) > 1 && (slot[1] == "RP0" || slot[1] == "RSP0") {
			total := node.Int("summary/system-ram-memory", 0)
			return drivers.Memory{AvailableRAM: total, UsedRAM: total - node.Int("summary/free-physical-memory", 0)}
		}
	}
	return drivers.Memory{}
}

// Users is get_users.
func (d *Driver) Users(ctx context.Context) (drivers.Table[string, drivers.User], error) {
	return parsed(parseUsers)(d.getRunning(ctx, model("aaa-lib-cfg", "aaa", model("aaa-locald-cfg", "usernames/username"))))
}

func parseUsers(data *xmlreply.Node) (users drivers.Table[string, drivers.User]) {
	levels := map[string]int{"root-system": 15, "root-lr": 15, "operator": 5, "sysadmin": 1, "serviceadmin": 1}
	for _, row := range data.All("aaa/usernames/username") {
		group := row.Text("usergroup-under-usernames/usergroup-under-username/name")
		users.Set(row.Need("name"), drivers.User{Level: levels[group], Password: row.Text("password")})
	}
	return users
}

// SNMPInformation is get_snmp_information.
func (d *Driver) SNMPInformation(ctx context.Context) (drivers.SNMPInformation, error) {
	return parsed(parseSNMP)(d.getRunning(ctx, model("snmp-agent-cfg", "snmp", each("administration system"))))
}

func parseSNMP(data *xmlreply.Node) drivers.SNMPInformation {
	system := data.Find("snmp/system")
	info := drivers.SNMPInformation{ChassisID: system.Text("chassis-id"), Contact: system.Text("contact"), Location: system.Text("location")}
	modes := map[string]string{"read-only": "ro", "read-write": "rw"}
	for _, row := range data.All("snmp/administration/default-communities/default-community") {
		info.Community.Set(row.Text("community-name"), drivers.SNMPCommunity{
			Mode: modes[row.Text("priviledge")], //nolint:misspell // The model's spelling.
			ACL:  cmp.Or(row.Text("v6-access-list"), row.Text("v4-access-list")),
		})
	}
	return info
}

const ntpVRFs = "ntp/peer-vrfs/peer-vrf"

// NTPPeers is get_ntp_peers.
func (d *Driver) NTPPeers(ctx context.Context) (drivers.Table[string, struct{}], error) {
	return parsed(ntpSources[struct{}]("peer"))(d.getRunning(ctx, model("ip-ntp-cfg", ntpVRFs)))
}

// NTPServers is get_ntp_servers.
func (d *Driver) NTPServers(ctx context.Context) (drivers.Table[string, drivers.NTPServer], error) {
	return parsed(ntpSources[drivers.NTPServer]("server"))(d.getRunning(ctx, model("ip-ntp-cfg", ntpVRFs)))
}

func ntpSources[V any](kind string) func(*xmlreply.Node) drivers.Table[string, V] {
	return func(data *xmlreply.Node) (sources drivers.Table[string, V]) {
		for _, family := range []string{"ipv4", "ipv6"} {
			for _, row := range data.All(ntpVRFs + "/peer-" + family + "s/peer-" + family) {
				if row.Text("peer-type-"+family+"/peer-type") == kind {
					sources.At(row.Need("address-" + family))
				}
			}
		}
		return sources
	}
}

const ntpAssociations = "ntp/nodes/node/associations/peer-summary-info/peer-info-common"

// NTPStats is get_ntp_stats.
func (d *Driver) NTPStats(ctx context.Context) ([]drivers.NTPAssociation, error) {
	return parsed(parseNTPStats)(d.get(ctx, model("ip-ntp-oper", ntpAssociations)))
}

func parseNTPStats(data *xmlreply.Node) (associations []drivers.NTPAssociation) {
	for _, row := range data.All(ntpAssociations) {
		if row.Text("address") == "DLRSC node" { // A line card follows its own route processor.
			continue
		}
		associations = append(associations, drivers.NTPAssociation{
			Remote: row.Text("address"), Synchronized: isTrue(row, "is-sys-peer"), ReferenceID: row.Text("reference-id"),
			Stratum: row.Int("stratum", 0), HostPoll: row.Int("host-poll", 0), Reachability: row.Int("reachability", 0),
			Delay: row.Float("delay", 0), Offset: row.Float("offset", 0), Jitter: row.Float("dispersion", 0),
		})
	}
	return associations
}
