package conftree

import "strings"

// Negate returns the command that undoes a statement.
func Negate(text string) string {
	if positive, ok := strings.CutPrefix(text, "no "); ok {
		return positive
	}
	if strings.HasPrefix(text, "banner ") {
		text = Setting(text)
	}
	return "no " + text
}

// Setting returns the words that name what a statement sets. They are its
// first words if the setting holds one value, so that a new one replaces the
// old ("hostname", "neighbor 192.0.2.1 remote-as"), and otherwise all of it.
// It knows the common settings of IOS, EOS, NX-OS and FRR.
func Setting(text string) string {
	var words [3]string
	rest := text
	for i := range words {
		end := strings.IndexAny(rest+" ", " \n")
		words[i], rest = rest[:end], rest[min(end+1, len(rest)):]
	}
	if n := settingWords(words, text); n > 0 {
		return strings.TrimSpace(strings.Join(words[:n], " "))
	}
	return text
}

func settingWords(words [3]string, text string) int {
	switch words[0] {
	case "hostname", "switchname", "description", "mtu", "speed", "duplex", "bandwidth", "name", "rd", "router-id", "remote-as",
		"update-source", "channel-group", "encapsulation", "exec-timeout", "load-interval", "maximum-paths":
		return 1
	case "banner":
		return 2
	case "username":
		switch words[2] {
		case "sshkey", "ssh-key", "passphrase":
			return 3
		}
		return 2
	case "neighbor":
		switch words[2] {
		case "remote-as", "description", "update-source", "password", "ebgp-multihop", "maximum-routes", "local-as":
			return 3
		}
	}
	switch words[0] + " " + words[1] {
	case "ip address":
		if !strings.HasSuffix(text, " secondary") {
			return 2
		}
	case "snmp-server location", "snmp-server contact", "snmp-server chassis-id", "switchport mode", "spanning-tree mode",
		"ip domain-name", "dns domain", "clock timezone", "bgp router-id", "vrf member", "vrf forwarding", "enable secret", "ip mtu":
		return 2
	case "snmp-server community", "switchport access":
		return 3
	case "ip domain", "ip ospf", "switchport trunk":
		if words[2] == "name" || words[2] == "cost" || words[2] == "native" {
			return 3
		}
	}
	return 0
}

// Apply does to n what typing a command in its mode does on a device. "no X"
// and "default X" remove the children that begin with X, and give nil. Any
// other command takes the place of its negation or of its setting's old value,
// or else is appended, and its node is returned.
func (n *Node) Apply(command string) *Node {
	if words, ok := undone(command); ok {
		for _, child := range n.beginning(words) {
			child.Remove()
		}
		return nil
	}
	if child := n.Child(command); child != nil {
		return child
	}
	old := n.Child("no " + command)
	if setting := Setting(command); setting != command {
		for _, child := range n.beginning(setting) {
			if Setting(child.text) == setting {
				old = child
			}
		}
	}
	if old == nil {
		return n.insert(command, n.last)
	}
	added := n.insert(command, old)
	old.Remove()
	return added
}

func undone(command string) (words string, ok bool) {
	if words, ok = strings.CutPrefix(command, "no "); ok {
		return words, true
	}
	return strings.CutPrefix(command, "default ")
}

// Merge applies every command under change.
func (n *Node) Merge(change *Node) {
	for command := range change.Children() {
		if child := n.Apply(command.text); child != nil {
			child.Merge(command)
		}
	}
}

// Has reports whether a child begins with the given words. It may build an index, so it is no reading method.
func (n *Node) Has(words string) bool { return len(n.beginning(words)) > 0 }

// Missing returns the commands of change that n does not hold word for word, under their parents.
func (n *Node) Missing(change *Node) *Node {
	missing := new(Node)
	n.missing(change, missing)
	return missing
}

func (n *Node) missing(change, into *Node) {
	for command := range change.Children() {
		if have := n.Child(command.text); have != nil {
			under := into.Add(command.text)
			if have.missing(command, under); under.Len() == 0 {
				under.Remove()
			}
		} else {
			into.Add(command.text).Union(command)
		}
	}
}
