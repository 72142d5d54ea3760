// Package all is the one list of platforms.
package all

import (
	"saltgate/drivers"
	"saltgate/drivers/dummy"
	"saltgate/drivers/eos"
	"saltgate/drivers/frr"
	"saltgate/drivers/ios"
	"saltgate/drivers/iosxrnetconf"
	"saltgate/drivers/junos"
	"saltgate/drivers/linux"
	"saltgate/drivers/netconf"
	"saltgate/drivers/netmiko"
	"saltgate/drivers/nxos"
	"saltgate/drivers/nxosssh"
	"saltgate/drivers/restapi"
	"saltgate/drivers/restconf"
	"saltgate/drivers/snmp"
)

// Platforms returns every platform.
func Platforms() drivers.Registry {
	return drivers.Registry{
		dummy.Platform,
		eos.Platform,
		frr.Platform,
		ios.Platform,
		iosxrnetconf.Platform,
		netconf.Platform,
		netmiko.Platform,
		linux.Platform,
		junos.Platform,
		nxos.Platform,
		nxosssh.Platform,
		restapi.Platform,
		restconf.Platform,
		snmp.Platform,
	}
}
