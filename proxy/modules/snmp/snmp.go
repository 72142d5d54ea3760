// Package snmp is the module that talks to a device's SNMP agent, and reads and sets that agent's configuration.
package snmp

import (
	"saltgate/drivers"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/netjob/intent"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	hex, unordered := call.Flag("hex", false), call.Flag("unordered", false)
	// Any device can have an snmp block.
	everywhere := func(*drivers.Platform) bool { return true }
	return append([]call.Func{{
		Name: "snmp.get", Params: call.Params{call.Any("oid"), call.Rest, hex}, Supports: everywhere, Run: get,
		Doc: "Return the values of OIDs, given by number or common name. The minion needs proxytype snmp, or an snmp block.",
	}, {
		Name: "snmp.walk", Params: call.Params{call.Any("oid"), hex, unordered}, Supports: everywhere, Run: walk,
		Doc: "Return every value below an OID. With unordered, the agent may give them in any order.",
	}, {
		Name: "snmp.table", Params: call.Params{call.Any("oid"), hex, unordered}, Supports: everywhere, Run: table,
		Doc: "Return a table's rows by index, each with its columns by name or number.",
	}, {
		Name: "snmp.set", Params: call.Params{call.Any("oid"), call.Any("value").Or(nil), call.Text("type").Or(nil), call.Flag("test", false)},
		Supports: everywhere, Run: set,
		Doc: "Set an OID's value, or those in a mapping of OIDs at once. The type is that of the present value unless given.",
	}}, netjob.AlsoAs("napalm_snmp",
		netjob.Reading{Name: "snmp.config", Getter: "get_snmp_information", Doc: "Return the agent's location, contact, chassis id and communities."}.Func(),
		intent.Setter[drivers.SNMPWriter]("snmp.update_config", "Set those of the agent's settings that are given.", intent.SNMPParams(), intent.SetSNMP),
		intent.Setter[drivers.SNMPWriter]("snmp.remove_config", "Remove those of the agent's settings that are given.", intent.SNMPParams(), intent.RemoveSNMP),
	)...)
}
