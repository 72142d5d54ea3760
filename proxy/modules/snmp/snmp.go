// Package snmp is the module that reads and sets the configuration of a device's SNMP agent.
package snmp

import (
	"saltgate/drivers"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/netjob/intent"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return netjob.AlsoAs("napalm_snmp",
		netjob.Reading{Name: "snmp.config", Getter: "get_snmp_information", Doc: "Return the agent's location, contact, chassis id and communities."}.Func(),
		intent.Setter[drivers.SNMPWriter]("snmp.update_config", "Set those of the agent's settings that are given.", intent.SNMPParams(), intent.SetSNMP),
		intent.Setter[drivers.SNMPWriter]("snmp.remove_config", "Remove those of the agent's settings that are given.", intent.SNMPParams(), intent.RemoveSNMP),
	)
}
