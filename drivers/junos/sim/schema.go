package sim

import (
	"strings"
	"sync"
)

// kind is how a statement is written. Each is the mark that follows its name in the grammar.
type kind byte

const (
	container kind = 0
	leaf      kind = '='
	flag      kind = '!'
	leafList  kind = '+'
	// list is repeated with a name after its keyword, and bareList with the name alone.
	list     kind = '*'
	bareList kind = '@'
	// asNumber is a leaf that XML wraps in <as-number>.
	asNumber kind = '#'
)

const (
	credentials = `{ encrypted-password= plain-text-password-value= ssh-rsa* ssh-dsa* ssh-ecdsa* ssh-ed25519* }`
	family      = `{ unicast { prefix-limit { maximum= teardown { limit-threshold= idle-timeout { timeout= } } } } }`
	peering     = `description= local-address= import+ export+ authentication-key= family { inet ` + family + ` inet6 ` + family + ` }
		remove-private! cluster= peer-as= local-as# multipath! multihop { ttl= }`
)

// grammar is the part of Junos's configuration that the device knows, in the order in which it is shown.
// A name's XML tag follows it after a slash, if they differ.
const grammar = `version=
system { host-name= domain-name= time-zone= root-authentication ` + credentials + ` name-server* radius-server* { secret= }
	login { message= user* { full-name= uid= class= authentication ` + credentials + ` } }
	services { ssh! netconf { ssh! } } syslog { host* { any= } } ntp { peer* { prefer! } server* { prefer! } } }
services { rpm { probe* { test* { probe-type= target { address= url= } probe-count= test-interval= source-address= } } } }
interfaces { interface@ { description= disable! mtu= unit* { description= disable! vlan-id=
	family { inet { address* } inet6 { address* } ethernet-switching { interface-mode= vlan { members+ } } } } } }
snmp { name/system-name= location= contact= community* { authorization= client-list-name= } trap-group* { targets* } }
routing-options { static { route* { next-hop+ discard! } } router-id= autonomous-system# }
protocols { bgp { group* { type= ` + peering + ` neighbor* { ` + peering + ` } } } lldp { interface* } }
policy-options { policy-statement* { term* { then { next-hop { self! } accept! reject! } } then { next-hop { self! } accept! reject! } } }
routing-instances { instance@ { instance-type= interface* route-distinguisher { rd-type= } } }
vlans { vlan@ { description= vlan-id= } }`

// rule is one statement of the grammar.
type rule struct {
	name, tag string
	kind      kind
	order     int
	children  []*rule
}

var schema = sync.OnceValue(func() *rule {
	open := []*rule{{name: "configuration", tag: "configuration"}}
	for word := range strings.FieldsSeq(grammar) {
		parent := open[len(open)-1]
		switch word {
		case "{":
			open = append(open, parent.children[len(parent.children)-1])
		case "}":
			open = open[:len(open)-1]
		default:
			r := &rule{name: strings.TrimRight(word, "=!+*@#"), order: len(parent.children)}
			if r.name != word {
				r.kind = kind(word[len(word)-1])
			}
			if r.name, r.tag, _ = strings.Cut(r.name, "/"); r.tag == "" {
				r.tag = r.name
			}
			parent.children = append(parent.children, r)
		}
	}
	return open[0]
})

// child returns the rule that a word begins, or nil.
func (r *rule) child(word string) *rule {
	for _, c := range r.children {
		if c.name == word || c.kind == bareList {
			return c
		}
	}
	return nil
}

func (r *rule) tagged(tag string) *rule {
	for _, c := range r.children {
		if c.tag == tag {
			return c
		}
	}
	return nil
}

func (r *rule) named() bool { return r.kind == list || r.kind == bareList }
