package junos

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/transport/netconf"
)

const (
	getUptime         = "<get-system-uptime-information/>"
	getCluster        = "<get-chassis-cluster-status/>"
	getInventory      = "<get-chassis-inventory/>"
	getVirtualChassis = "<get-virtual-chassis-information/>"
)

// lastingFacts are asked for once in a session, since they change only with a reboot.
type lastingFacts struct {
	switchStyle, serial *string
	clustered, evolved  *bool
	engineNames         *[]string
}

// survey asks a device questions that not every model understands.
type survey struct {
	ctx    context.Context
	driver *Driver
	// refusal is why the last question got no answer, and denied is any that was not permitted.
	refusal, denied error
	// err ends the survey.
	err error
}

// ask returns nil if the device refuses, or answers with nothing.
func (s *survey) ask(rpc string) *node {
	if s.refusal = nil; s.err != nil {
		return nil
	}
	reply, err := s.driver.call(s.ctx, rpc)
	body := bodyOf(reply)
	if warning := reply.Find("rpc-error"); err == nil && warning != nil && body == reply {
		err = &netconf.Refusal{Errors: []netconf.Error{{Message: warning.Text("error-message")}}}
	}
	switch {
	case err == nil && body != reply:
		return body
	case lacking(err):
		s.refusal = err
	case refused(err):
		s.refusal, s.denied = err, err
	default:
		s.err = err
	}
	return nil
}

// remember returns a fact that chooses a getter's RPCs. A guess would give an empty table, so not being permitted to ask is an error.
func remember[T any](ctx context.Context, d *Driver, known **T, find func(*survey) T) (T, error) {
	s := &survey{ctx: ctx, driver: d}
	fact := once(s, known, find)
	return fact, cmp.Or(s.err, s.denied)
}

func once[T any](s *survey, known **T, find func(*survey) T) T {
	if *known != nil {
		return **known
	}
	earlier := s.denied
	s.denied = nil
	fact := find(s)
	if s.err == nil && s.denied == nil {
		*known = &fact
	}
	s.denied = cmp.Or(earlier, s.denied)
	return fact
}

func (d *Driver) switchStyle(ctx context.Context) (string, error) {
	return remember(ctx, d, &d.known.switchStyle, (*survey).switchStyle)
}

func nameOf(n *node) string {
	if n == nil {
		return ""
	}
	return n.Name
}

// switchStyle is "" if it cannot be told.
func (s *survey) switchStyle() string {
	switch nameOf(s.ask("<get-ethernet-switching-table-information><summary/></get-ethernet-switching-table-information>")) {
	case "l2ng-l2ald-rtb-macdb":
		return styleL2NG
	case "ethernet-switching-table-information":
		return styleVLAN
	}
	count := s.ask(element("command", "show bridge mac-table count"))
	refusal, _ := errors.AsType[*netconf.Refusal](s.refusal)
	switch {
	case nameOf(count) == "l2ald-rtb-mac-count", refusal != nil && strings.Contains(refusal.Error(), "l2-learning subsystem is not running"):
		return styleBridge
	case refusal == nil, refusal.Errors[0].BadElement == "bridge":
		return styleNone
	}
	return ""
}

// Facts implements drivers.FactsGetter.
func (d *Driver) Facts(ctx context.Context) (drivers.Facts, error) {
	s := &survey{ctx: ctx, driver: d}
	engines := s.software()
	if len(engines) == 0 {
		return drivers.Facts{}, cmp.Or(s.err, s.refusal, errors.New("the device did not say what software it runs"))
	}
	own := s.ownEngine(engines)
	facts := drivers.Facts{
		Vendor: "Juniper", Model: cmp.Or(own.model, none), OSVersion: cmp.Or(own.version, unknownVersion),
		Hostname: cmp.Or(own.hostname, none), FQDN: cmp.Or(qualified(own.hostname, s.domain()), none),
		SerialNumber: cmp.Or(once(s, &d.known.serial, func(s *survey) string { return serialOf(s.ask(getInventory)) }), none),
		Uptime:       float64(cmp.Or(seconds(s.ask(getUptime).Find("//system-booted-time/time-length"), 0), -1)),
	}
	if s.err != nil {
		return facts, s.err
	}
	ports, err := d.RPC(ctx, getInterfaces)
	for _, port := range rows(ports, "physical-interface") {
		facts.InterfaceList = append(facts.InterfaceList, port.Need("name"))
	}
	return facts, cmp.Or(err, ports.Err())
}

func qualified(hostname, domain string) string {
	if hostname == "" || domain == "" {
		return hostname
	}
	return hostname + "." + domain
}

// having returns the first element at a path whose child key has that text.
func having(n *node, path, key, text string) *node {
	all := n.All(path)
	if i := slices.IndexFunc(all, func(item *node) bool { return item.Text(key) == text }); i >= 0 {
		return all[i]
	}
	return nil
}

func serialOf(inventory *node) string {
	return cmp.Or(inventory.Text("//chassis/serial-number"),
		having(inventory, "//chassis-module", "name", "Backplane").Text("serial-number"),
		having(inventory, "//chassis-module", "name", "Midplane").Text("serial-number"))
}

func (s *survey) file(name string) *node {
	if content := s.ask(wrap("file-show", "", element("filename", name))); nameOf(content) == "file-content" {
		return content
	}
	return nil
}

func (s *survey) domain() string {
	config := s.ask(`<get-configuration database="committed" inherit="inherit" commit-scripts="apply">` +
		"<configuration> <system> <domain-name/> </system> </configuration></get-configuration>")
	if domain := config.Text("//domain-name"); domain != "" {
		return domain
	}
	resolver := s.file("/etc/resolv.conf")
	if resolver.Text("") == "" {
		resolver = s.file("/var/etc/resolv.conf")
	}
	words := strings.Fields(resolver.Text(""))
	if i := slices.Index(words, "domain"); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

// evolved reports whether the device runs Junos Evolved, on Linux.
func (s *survey) evolved() bool {
	return once(s, &s.driver.known.evolved, func(s *survey) bool { return s.file("/usr/share/cevo/cevo_version") != nil })
}

// engineNames returns the names under which the routing engine that we are on knows itself, such as re0 and master.
func (s *survey) engineNames() (names []string) {
	if s.evolved() {
		for _, entry := range s.ask("<get-system-nodes-information/>").All("system-nodes-info-entry") {
			if slices.Contains(texts(entry, "//system-node-info-node-attribute"), "RE (Active)") {
				names = append(names, entry.Text("system-node-info-node-name"))
			}
		}
		return names
	}
	internal := s.ask("<get-interface-information><routing-instance>__juniper_private1__</routing-instance><terse/></get-interface-information>")
	if internal == nil {
		// The device manager of a sliced router has no internal network.
		slot := having(s.ask("<get-software-information/>"), "package-information", "name", "Server slot").Text("comment")
		if _, number, ok := strings.Cut(slot, "Server slot : "); ok {
			return []string{"server" + number}
		}
		return nil
	}
	hosts := s.file("/etc/hosts.junos").Text("")
	for _, local := range texts(internal, "//interface-address/ifa-local") {
		address, _, _ := strings.Cut(local, "/")
		for _, name := range internalNames(hosts, address) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

var clusterRoles = map[string]string{"129": "node0", "130": "node1", "143": "primary"}

// internalNames looks an address up in a hosts file, where %d in a name stands for the third octet.
func internalNames(hosts, address string) (names []string) {
	octets := strings.Split(address, ".")
	if len(octets) != 4 {
		return nil
	}
	for line := range strings.Lines(hosts) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		alike := strings.HasPrefix(words[0], octets[0]+"."+octets[1]+".") && strings.HasSuffix(words[0], "."+octets[3])
		for _, name := range words[1:] {
			if words[0] == address || alike && strings.Contains(name, "%d") {
				names = append(names, strings.ReplaceAll(name, "%d", octets[2]))
			}
		}
	}
	// The file lists only one cluster's addresses; in any other, the second octet differs.
	if role := clusterRoles[octets[0]]; names == nil && role != "" && octets[2] == "0" && octets[3] == "1" {
		return []string{role}
	}
	return names
}
