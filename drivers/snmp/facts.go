package snmp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/snmp"
)

// vendors are by IANA's enterprise number, with which sysObjectID begins.
var vendors = map[uint32]string{
	2: "IBM", 9: "Cisco", 11: "HP", 43: "3Com", 171: "D-Link", 311: "Microsoft", 318: "APC", 534: "Eaton", 674: "Dell", 789: "NetApp",
	890: "Zyxel", 1588: "Brocade", 1916: "Extreme", 1991: "Brocade", 2011: "Huawei", 2620: "Check Point", 2636: "Juniper", 3375: "F5",
	3902: "ZTE", 4526: "Netgear", 4881: "Ruijie", 5951: "Citrix", 6027: "Dell", 6486: "Alcatel-Lucent", 6527: "Nokia", 8072: "Net-SNMP",
	11863: "TP-Link", 12356: "Fortinet", 14823: "Aruba", 14988: "MikroTik", 25053: "Ruckus", 25461: "Palo Alto Networks", 25506: "H3C",
	30065: "Arista", 30803: "Vyatta", 33049: "Mellanox", 40310: "Cumulus", 41112: "Ubiquiti", 47196: "Aruba",
}

var versionInDescription = netparse.Pattern(`(?i)(?:\bversion:?|\brevision|\bJUNOS|^Linux(?: \S+)?) +(v?\d+\.\d[^\s,]*)`)

// Facts reads the system group, and the first chassis of ENTITY-MIB. What the agent does not tell is "".
func (d *Driver) Facts(ctx context.Context) (drivers.Facts, error) {
	return read(ctx, d.Agent, func(r *reader) drivers.Facts {
		system := r.system("sysName.0", "sysDescr.0", "sysObjectID.0", "sysUpTime.0")
		facts := drivers.Facts{FQDN: text(system[0]), Hostname: text(system[0]), Uptime: -1}
		if !netparse.IsIP(facts.FQDN) && !strings.Contains(facts.FQDN, " ") {
			facts.Hostname, _, _ = strings.Cut(facts.FQDN, ".")
		}
		if ticks := system[3].Int(-1); ticks >= 0 {
			facts.Uptime = float64(ticks) / 100
		}
		if index := r.chassis(); index != "" {
			chassis := r.get("entPhysicalMfgName."+index, "entPhysicalModelName."+index, "entPhysicalSerialNum."+index, "entPhysicalSoftwareRev."+index)
			facts.Vendor, facts.Model, facts.SerialNumber, facts.OSVersion = text(chassis[0]), text(chassis[1]), text(chassis[2]), text(chassis[3])
		}
		enterprises := snmp.MustOID("enterprises")
		if id, _ := snmp.ParseOID(system[2].Octets()); id.Under(enterprises) && len(id) > len(enterprises) {
			facts.Vendor = cmp.Or(vendors[id[len(enterprises)]], facts.Vendor)
		}
		if match := versionInDescription().FindStringSubmatch(text(system[1])); match != nil {
			facts.OSVersion = cmp.Or(facts.OSVersion, match[1])
		}
		for _, p := range r.ports().all {
			facts.InterfaceList = append(facts.InterfaceList, p.name)
		}
		return facts
	})
}

// chassis returns the index of the first one, or "".
func (r *reader) chassis() string {
	const chassisClass = 3
	classes := r.cells("entPhysicalClass")
	if i := slices.IndexFunc(classes, func(v snmp.Var) bool { return v.Int(0) == chassisClass && len(v.OID) == 1 }); i >= 0 {
		return classes[i].OID.String()
	}
	return ""
}

// MoreFacts returns the system group's own words.
func (d *Driver) MoreFacts(ctx context.Context) (drivers.Table[string, string], error) {
	return read(ctx, d.Agent, func(r *reader) (grains drivers.Table[string, string]) {
		system := r.get("sysName.0", "sysDescr.0", "sysObjectID.0", "sysLocation.0", "sysContact.0")
		for i, name := range []string{"sys_name", "sys_descr", "sys_object_id", "sys_location", "sys_contact"} {
			grains.Set(name, text(system[i]))
		}
		return grains
	})
}

// text drops the padding that agents written in C leave.
func text(v snmp.Var) string { return strings.Trim(v.Text(), "\x00 \t\r\n") }
