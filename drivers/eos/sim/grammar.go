package sim

import (
	"strings"
	"sync"

	"saltgate/devices/sim"
)

// grammar says which commands each mode takes. Only their first words are checked.
var grammar = sync.OnceValue(func() *sim.Mode {
	mode := func(prompt, commands string) *sim.Mode {
		return &sim.Mode{Prompt: prompt, Commands: strings.Split("!!,"+commands, ",")}
	}
	port := mode("-if", "description,shutdown,mtu,speed,switchport,vrf,channel-group,mlag,load-interval,encapsulation,vxlan,storm-control,"+
		"ip address,ip access-group,ip helper-address,ip ospf,ip virtual-router address,ipv6 address,ipv6 enable,lldp transmit,lldp receive,"+
		"spanning-tree portfast,spanning-tree bpduguard")
	port.Shown, port.Hidden = []string{"no switchport"}, []string{"switchport"}
	api := mode("-mgmt", "shutdown,protocol,idle-timeout")
	api.Shown = []string{"no shutdown"}
	api.Modes = map[string]*sim.Mode{"vrf": {Prompt: "-mgmt-vrf", Commands: []string{"shutdown"}, Shown: api.Shown}}
	const routing = "neighbor,network,redistribute,router-id,rd,route-target,maximum-paths,bgp,timers,shutdown,passive-interface,max-lsa"
	router := mode("-router", routing)
	router.Modes = map[string]*sim.Mode{"address-family": mode("-router-af", routing), "vrf": mode("-router-vrf", routing)}
	list := mode("-acl", "permit,deny,remark,seq,counters,#")

	global := mode("", "aaa,alias,banner,boot,clock,dns,enable password,errdisable,hostname,ip,ipv6,lldp,logging,mac,ntp,radius-server,service,"+
		"sflow,snmp-server,spanning-tree,tacacs-server,transceiver,username")
	global.Shown = []string{"no ip routing", "no aaa root"}
	global.Modes = map[string]*sim.Mode{
		"interface": port, "management": api, "router": router, "ip access-list": list, "ipv6 access-list": list,
		"vlan":         mode("-vlan", "name,state,trunk"),
		"vrf instance": mode("-vrf", "description,rd"),
		"route-map":    mode("-route-map", "match,set,description,continue"),
	}
	// Otherwise "vrf instance red" would be taken for the "vrf NAME" of the mode that is open.
	for _, m := range []*sim.Mode{port, api, router} {
		m.Except = []string{"vrf instance"}
	}
	return global
})
