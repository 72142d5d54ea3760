package sim

import (
	"strings"
	"sync"

	"saltgate/devices/sim"
)

func words(list string) []string { return strings.Split(list, ",") }

// grammar knows the first words of common commands. Any other line is refused.
var grammar = sync.OnceValue(func() *sim.Mode {
	family := &sim.Mode{Prompt: "-router-af", Commands: words("neighbor,network,redistribute,maximum-paths,aggregate-address,exit-address-family")}
	list := &sim.Mode{Prompt: "-nacl", Commands: words("permit,deny,remark")}
	return &sim.Mode{
		Commands: words("version,hostname,username,enable,service,aaa,banner,boot,clock,logging,ntp,snmp-server,spanning-tree,cdp,lldp,vtp,file prompt," +
			"access-list,errdisable,tacacs-server,radius-server,ip domain-name,ip domain,ip name-server,ip route,ip routing,ip scp,ip ssh,ip http," +
			"ip host,ip prefix-list,ip default-gateway,ip sla schedule,ipv6 route,ipv6 unicast-routing"),
		Shown:  words("no cdp run,no ip http server,no ip domain lookup"),
		Hidden: words("cdp run,ip domain lookup"),
		Modes: map[string]*sim.Mode{
			"archive":        {Prompt: "-archive", Commands: words("path,maximum,write-memory")},
			"vlan":           {Prompt: "-vlan", Commands: words("name,state")},
			"vrf definition": {Prompt: "-vrf", Commands: words("rd,description,route-target")},
			"ip access-list": list,
			"ip sla":         {Prompt: "-ip-sla", Commands: words("icmp-echo,tag,frequency,history,timeout")},
			"route-map":      {Prompt: "-route-map", Commands: words("match,set,description")},
			"line":           {Prompt: "-line", Commands: words("transport,login,password,exec-timeout,access-class,logging synchronous")},
			"interface": {Prompt: "-if", Shown: words("no switchport,no ip redirects"), Commands: words(
				"description,shutdown,switchport,mtu,speed,duplex,bandwidth,channel-group,encapsulation,standby,vrf forwarding,spanning-tree portfast," +
					"ip address,ip access-group,ip helper-address,ip ospf,ip redirects,ipv6 address")},
			"router": {Prompt: "-router", Modes: map[string]*sim.Mode{"address-family": family},
				Commands: words("bgp,neighbor,network,redistribute,router-id,passive-interface,maximum-paths")},
		},
	}
})
