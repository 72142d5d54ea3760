package frr

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"saltgate/drivers"
	"saltgate/drivers/conftree"
)

// FRR has no candidate, so we work out here what a change would make of its configuration.

type tree = conftree.Node

const ipv4Unicast = "address-family ipv4 unicast"

// grammar is what we know of how FRR shows its configuration. Each expression matches a whole line.
type grammar struct {
	// noise is printed, and is not configuration.
	noise *regexp.Regexp
	// kept belongs to the host or the installation, and a replace leaves it alone.
	kept *regexp.Regexp
	// shell cannot be removed, only emptied, and is not shown when it is empty.
	shell *regexp.Regexp
	// byDefault is in force while nothing says otherwise, and is not shown.
	byDefault *regexp.Regexp
	// offByDefault leaves no "no" line behind when it is negated.
	offByDefault *regexp.Regexp
	// perFamily is shown under IPv4 unicast when it is typed straight under router bgp.
	perFamily *regexp.Regexp
	// listEntry is shown with a sequence number between its two groups.
	listEntry *regexp.Regexp
	// wholeNeighbor removes a neighbor from every address family too.
	wholeNeighbor *regexp.Regexp
}

var known = sync.OnceValue(func() grammar {
	line := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }
	return grammar{
		noise:     line(`exit|exit-[\w-]+|frr version .*|Building configuration\.\.\.|Current configuration:|line vty`),
		kept:      line(`frr defaults .*|hostname .*|domainname .*|(no )?service integrated-vtysh-config|(no )?ip(v6)? forwarding`),
		shell:     line(`interface .*|address-family .*|vrf \S+`),
		byDefault: line(`ip(v6)? forwarding|bgp (ebgp-requires-policy|default ipv4-unicast|network import-check|client-to-client reflection|fast-external-failover)|link-detect`),
		offByDefault: line(`(ip|ipv6) (route|address|prefix-list|access-list|protocol)( .*)?|` +
			`(access-list|route-map|router|interface|vrf|network|aggregate-address|redistribute|description|shutdown|match|set|log)( .*)?|` +
			`bgp (router-id|as-path|community-list|large-community-list|extcommunity-list)( .*)?|` +
			`neighbor \S+( (remote-as|peer-group|description|shutdown|password|update-source|route-map|prefix-list|next-hop-self|ebgp-multihop|bfd)( .*)?)?`),
		perFamily: line(`(network|aggregate-address|redistribute|maximum-paths) .*|neighbor \S+ (activate|route-map|prefix-list|filter-list|` +
			`next-hop-self|soft-reconfiguration|route-reflector-client|default-originate|maximum-prefix|allowas-in|remove-private-AS|weight)( .*)?`),
		listEntry:     line(`((?:ip|ipv6) prefix-list \S+|(?:ipv6 )?access-list \S+|bgp (?:as-path access-list|\S*community-list \S+) \S+)(?: seq \d+)? ((?:permit|deny) .*)`),
		wholeNeighbor: line(`(neighbor \S+)( remote-as.*| peer-group.*| interface.*)?`),
	}
})

// parse returns text as FRR would arrange it.
func parse(text string) (*tree, error) {
	root, err := conftree.Parse(text)
	if err != nil {
		return nil, drivers.Errorf(drivers.ErrRejected, "%w", err)
	}
	return tidied(root), nil
}

func tidied(n *tree) *tree {
	tidy := new(tree)
	for child := range n.Children() {
		text, into := strings.Join(strings.Fields(child.Text()), " "), tidy
		if known().noise.MatchString(text) && child.Len() == 0 {
			continue
		}
		if text == "address-family ipv4" || text == "address-family ipv6" {
			text += " unicast"
		}
		if strings.HasPrefix(n.Text(), "router bgp") && known().perFamily.MatchString(strings.TrimPrefix(text, "no ")) {
			into = tidy.Add(ipv4Unicast)
		}
		into.Add(text).Union(tidied(child))
	}
	return tidy
}

// parseRunning is parse for what vtysh shows, which names the host before the daemons' own name for it.
func parseRunning(text string) (*tree, error) {
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	var previous *tree
	for line := range root.Children() {
		if strings.HasPrefix(line.Text(), "hostname ") {
			if previous != nil {
				previous.Remove()
			}
			previous = line
		}
	}
	return root, nil
}

// load is one parsed candidate.
type load struct {
	change  *tree
	replace bool
}

// predict returns what the loads would make of a running configuration.
func predict(running *tree, loads []load) *tree {
	m := model{numbered: map[string]string{}, root: running.Clone()}
	for line := range running.Children() {
		if entry := known().listEntry.FindStringSubmatch(line.Text()); entry != nil {
			m.numbered[entry[1]+" "+entry[2]] = line.Text()
		}
	}
	for _, l := range loads {
		if l.replace {
			for line := range m.root.Children() {
				if !known().kept.MatchString(line.Text()) {
					line.Remove()
				}
			}
		}
		m.merge(m.root, l.change)
	}
	return m.root
}

type model struct {
	root *tree
	// numbered gives the running line for a list entry that is written without its number.
	numbered map[string]string
}

func (m model) merge(into, change *tree) {
	for command := range change.Children() {
		text := command.Text()
		positive, negated := strings.CutPrefix(text, "no ")
		if line, ok := m.numbered[positive]; ok {
			positive = line
		}
		if negated {
			m.negate(into, positive)
			continue
		}
		if m.hidden(into, positive) {
			remove(into.Child("no " + positive))
			continue
		}
		apply := into.Apply
		if strings.HasPrefix(positive, "ip address ") {
			apply = into.Add // An interface has any number of them.
		}
		node := apply(positive)
		if m.merge(node, command); node.Len() == 0 && known().shell.MatchString(positive) {
			node.Remove()
		}
	}
}

func (m model) negate(n *tree, positive string) {
	if neighbor := known().wholeNeighbor.FindStringSubmatch(positive); neighbor != nil {
		positive = neighbor[1]
		for family := range n.Children() {
			if strings.HasPrefix(family.Text(), "address-family ") {
				if family.Apply("no " + positive); family.Len() == 0 {
					family.Remove()
				}
			}
		}
	}
	before := n.Len()
	n.Apply("no " + positive)
	// A setting that we do not know may be on by default, so its negation is sent.
	unknown := n.Len() == before && !known().offByDefault.MatchString(positive) && !strings.HasSuffix(positive, " activate")
	if m.hidden(n, positive) || unknown && !m.offInProfile(positive) {
		n.Add("no " + positive)
	}
}

// hidden reports whether a line is a default under n, which FRR does not show.
func (m model) hidden(n *tree, line string) bool {
	if n.Text() == ipv4Unicast && strings.HasSuffix(line, " activate") {
		return n.Parent().Child("no bgp default ipv4-unicast") == nil
	}
	return known().byDefault.MatchString(line) && !m.offInProfile(line)
}

func (m model) offInProfile(line string) bool {
	return line == "bgp ebgp-requires-policy" && m.root.Child("frr defaults datacenter") != nil
}

func remove(n *tree) {
	if n != nil {
		n.Remove()
	}
}

// command is a line to type, and the sections that it belongs in.
type command struct {
	path []string
	text string
}

// removals returns what takes away the lines that before has and after lacks.
// Later lines go first, since they may depend on earlier ones.
func removals(before, after *tree, path []string) (commands []command) {
	replaced := map[string]bool{}
	for line := range after.Children() {
		if setting := conftree.Setting(line.Text()); setting != line.Text() && setting != "ip address" {
			replaced[setting] = true
		}
	}
	for _, line := range slices.Backward(slices.Collect(before.Children())) {
		text, kept := line.Text(), after.Child(line.Text())
		if kept == nil && known().shell.MatchString(text) {
			kept = new(tree)
		}
		switch {
		case kept != nil:
			commands = append(commands, removals(line, kept, append(slices.Clip(path), text))...)
		case conftree.Setting(text) == "description":
			commands = append(commands, command{path, "no description"})
		case !replaced[conftree.Setting(text)] && conftree.Setting(text) != "hostname":
			commands = append(commands, command{path, conftree.Negate(text)})
		}
	}
	return commands
}

// additions returns the lines that after has and before lacks.
func additions(before, after *tree, path []string) (commands []command) {
	for line := range after.Children() {
		have := before.Child(line.Text())
		if have == nil {
			have = new(tree)
			if line.Len() == 0 {
				commands = append(commands, command{path, line.Text()})
			}
		}
		commands = append(commands, additions(have, line, append(slices.Clip(path), line.Text()))...)
	}
	return commands
}
