// Package netparse reads the small things that every network device prints:
// interface names, addresses, ages, AS numbers and table rows. It writes them
// as NAPALM does, since people's templates compare them as text.
package netparse

import (
	"strings"
	"sync"
)

type interfaceKind struct{ long, short string }

// interfaceKinds finds a kind of interface by any of its spellings. Case
// matters: Po is a port channel and PO is packet over SONET.
var interfaceKinds = sync.OnceValue(func() map[string]interfaceKind {
	kinds := map[string]interfaceKind{}
	for _, k := range []struct{ long, short, others string }{
		{"AppGigabitEthernet", "Ap", "Ap ap"},
		{"ATM", "At", "AT"},
		{"Bdi", "", "B Bd"},
		{"BVI", "Bv", "Bv Bvi"},
		{"Dialer", "Di", "Di"},
		{"EOBC", "EO", "EO"},
		{"Ethernet", "Et", "Eth eth Et et"},
		{"FastEthernet", "Fa", "FastEth FastE Fast Fas FE Fa fa"},
		{"Fddi", "FD", "FD"},
		{"FiftyGigabitEthernet", "", "FiftyGigEthernet FiftyGigEth FiftyGigE FI Fi fi"},
		{"FortyGigabitEthernet", "Fo", "FortyGigEthernet FortyGigEth FortyGigE FortyGig FGE FO Fo"},
		{"FourHundredGigabitEthernet", "FH", "FourHundredGigEthernet FourHundredGigEth FourHundredGigE FourHundredGig F f"},
		{"GigabitEthernet", "Gi", "GigEthernet GigEth GigE Gig GE Ge ge Gi gi"},
		{"HundredGigabitEthernet", "Hu", "HundredGigEthernet HundredGigEth HundredGigE HundredGig Hu"},
		{"Loopback", "Lo", "loopback Lo lo"},
		{"Management", "Ma", "Mgmt mgmt Ma"},
		{"MFR", "MFR", ""},
		{"Multilink", "Mu", "Mu"},
		{"nve", "", "n nv"},
		{"Port-channel", "Po", "Bridge-Aggregation PortChannel Port-Channel port-channel po Po"},
		{"POS", "PO", "PO"},
		{"Serial", "Se", "Se S"},
		{"Sync", "Sy", "Sy"},
		{"TenGigabitEthernet", "Te", "Ten-GigabitEthernet TenGigEthernet TenGigEth TenGigE TenGig TeGig Ten T Te te XGE"},
		{"Tunnel", "Tu", "Tun Tu"},
		{"TwentyFiveGigE", "Twe", "TwentyFiveGigabitEthernet TwentyFiveGigEthernet TwentyFiveGigEth TwentyFiveGig TF Tf tf Twe"},
		{"TwoGigabitEthernet", "Tw", "Tw Two"},
		{"TwoHundredGigabitEthernet", "", "TwoHundredGigEthernet TwoHundredGigEth TwoHundredGigE TwoHundredGig TH Th th"},
		{"Virtual-Access", "Vi", "Vi"},
		{"Virtual-Template", "Vt", "Vt"},
		{"VLAN", "Vl", "V Vl Vlan-interface vlan"},
		{"Wlan-GigabitEthernet", "Wl-Gi", ""},
	} {
		for spelling := range strings.FieldsSeq(k.long + " " + k.others) {
			kinds[spelling] = interfaceKind{k.long, k.short}
		}
	}
	return kinds
})

// SplitInterface splits "Gi 0/1.5" into "Gi" and "0/1.5".
func SplitInterface(name string) (kind, number string) {
	// From the dot to the colon are the slash and the digits.
	kind = strings.TrimRightFunc(name, func(r rune) bool { return '.' <= r && r <= ':' || r == '\\' || r == ' ' })
	return kind, strings.TrimLeft(name[len(kind):], " ")
}

// Canonical spells an interface's name out: Gi0/1 is GigabitEthernet0/1. A
// name of an unknown kind is returned as it is.
func Canonical(name string) string {
	kind, number := SplitInterface(name)
	if k, ok := interfaceKinds()[kind]; ok {
		return k.long + number
	}
	return name
}

// Abbreviated is the reverse of Canonical.
func Abbreviated(name string) string {
	kind, number := SplitInterface(name)
	if k := interfaceKinds()[kind]; k.short != "" {
		return k.short + number
	}
	return name
}
