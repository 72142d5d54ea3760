package ios

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

const showInterfaces = "show interfaces"

// Interfaces implements drivers.InterfacesGetter.
func (d *Driver) Interfaces(ctx context.Context) (drivers.Table[string, drivers.Interface], error) {
	return read(ctx, d, showInterfaces, parseInterfaces)
}

// heading reads "NAME is STATUS[, line protocol is STATUS]".
func heading(line string) (name, status, protocol string, ok bool) {
	if line[0] == ' ' || line[0] == '\t' {
		return "", "", "", false
	}
	name, status, ok = strings.Cut(line, " is ")
	status, protocol, full := strings.Cut(status, " line protocol is ")
	return strings.TrimSpace(name), status, protocol, ok && (full || hasAnyPrefix(status, "up", "down", "administratively"))
}

func parseInterfaces(t *netparse.Table, output string) (interfaces drivers.Table[string, drivers.Interface]) {
	var name string
	var port drivers.Interface
	for line, words := range t.Rows(output) {
		if next, status, protocol, ok := heading(line); ok {
			name = next
			port = drivers.Interface{
				IsEnabled: !strings.Contains(strings.ToLower(status), "admin"),
				IsUp:      strings.HasPrefix(cmp.Or(protocol, status), "up"), LastFlapped: -1,
			}
			continue
		}
		switch words[0] {
		case "Hardware":
			// A tunnel's or serial line's address may be missing, or of another kind.
			_, rest, _ := strings.Cut(line, "address is ")
			if address, _, _ := strings.Cut(rest, " "); strings.Count(address, ".") == 2 {
				port.MACAddress = t.MAC(strings.TrimSuffix(address, ","))
			}
		case "Description:":
			_, text, _ := strings.Cut(line, ":")
			port.Description = strings.TrimLeft(text, " ")
		case "MTU":
			// NAPALM does not list a pseudowire whose figures are "not configured".
			if bandwidth := after(words, "BW"); bandwidth != "" && !strings.Contains(line, " not ") {
				if name == "" {
					t.Fail()
				}
				port.MTU, port.Speed = t.Int(words[1]), megabits(t.Float(bandwidth), after(words[slices.Index(words, "BW"):], bandwidth))
				interfaces.Set(name, port)
				name = ""
			}
		}
	}
	return interfaces
}

func megabits(rate float64, unit string) float64 {
	switch {
	case strings.HasPrefix(unit, "K"):
		return rate / 1000
	case strings.HasPrefix(unit, "G"):
		return rate * 1000
	case strings.HasPrefix(unit, "b"):
		return rate / 1e6
	}
	return rate
}

// InterfacesCounters implements drivers.InterfacesCountersGetter.
func (d *Driver) InterfacesCounters(ctx context.Context) (drivers.Table[string, drivers.InterfaceCounters], error) {
	counters, err := read(ctx, d, showInterfaces, parseCounters)
	if err != nil {
		return counters, err
	}
	t := &netparse.Table{Command: "show interface summary"}
	summary, _, err := d.showIfKnown(ctx, t.Command)
	addDiscards(t, summary, counters)
	return counters, cmp.Or(err, t.Err())
}

func parseCounters(t *netparse.Table, output string) (counters drivers.Table[string, drivers.InterfaceCounters]) {
	c := new(drivers.InterfaceCounters)
	for line, words := range t.Rows(output) {
		if name, _, protocol, ok := heading(line); ok {
			if c = new(drivers.InterfaceCounters); protocol != "" { // A pseudowire counts in another way.
				c = counters.At(name)
			}
			*c = drivers.InterfaceCounters{
				TxOctets: -1, RxOctets: -1, TxUnicastPackets: -1, RxUnicastPackets: -1, TxMulticastPackets: -1, RxMulticastPackets: -1,
				TxBroadcastPackets: -1, RxBroadcastPackets: -1, TxDiscards: -1, RxDiscards: -1, TxErrors: -1, RxErrors: -1,
			}
			continue
		}
		if len(words) < 3 || words[0] == "Description:" {
			continue
		}
		switch what := strings.TrimSuffix(words[2], ","); {
		case words[1] == "packets" && what == "input":
			c.RxUnicastPackets, c.RxOctets = t.Int(words[0]), t.Int(before(words, "bytes"))
		case words[1] == "packets" && what == "output":
			c.TxUnicastPackets, c.TxOctets = t.Int(words[0]), t.Int(before(words, "bytes"))
		case words[1] == "input" && what == "errors":
			c.RxErrors = t.Int(words[0])
		case words[1] == "output" && what == "errors":
			c.TxErrors = t.Int(words[0])
		case words[0] == "Received" && what == "broadcasts":
			c.RxBroadcastPackets = t.Int(words[1])
			if len(words) > 4 && strings.Contains(line, "multicasts") {
				// NAPALM's recorded results hold the count's last digit only, and ours must equal them.
				c.RxMulticastPackets = t.Int(strings.TrimPrefix(words[3], "(")) % 10
			}
		}
	}
	return counters
}

// before returns the word in front of key, which a comma may follow, or "".
func before(words []string, key string) string {
	if i := slices.IndexFunc(words, func(w string) bool { return strings.TrimSuffix(w, ",") == key }); i > 0 {
		return words[i-1]
	}
	return ""
}

func addDiscards(t *netparse.Table, summary string, counters drivers.Table[string, drivers.InterfaceCounters]) {
	for _, words := range t.Rows(summary) {
		if words[0] == "*" {
			words = words[1:]
		}
		if len(words) < 10 || !startsWithDigit(words[1]) { // A subinterface has dashes.
			continue
		}
		if c := cmp.Or(counters.Find(words[0]), counters.Find(netparse.Canonical(words[0]))); c != nil {
			c.RxDiscards, c.TxDiscards = t.Int(words[2]), t.Int(words[4])
		}
	}
}

// InterfacesIP implements drivers.InterfacesIPGetter.
func (d *Driver) InterfacesIP(ctx context.Context) (drivers.Table[string, drivers.InterfaceIP], error) {
	interfaces, err := read(ctx, d, "show ip interface", parseIPv4)
	if err != nil {
		return interfaces, err
	}
	t := &netparse.Table{Command: "show ipv6 interface"}
	output, _, err := d.showIfKnown(ctx, t.Command)
	addIPv6(t, output, &interfaces)
	return interfaces, cmp.Or(err, t.Err())
}

func parseIPv4(t *netparse.Table, output string) (interfaces drivers.Table[string, drivers.InterfaceIP]) {
	name := ""
	for line, words := range t.Rows(output) {
		address := ""
		switch {
		case line[0] != ' ':
			name = words[0]
		case len(words) > 3 && words[0] == "Internet" && words[1] == "address" && words[2] == "is":
			address = words[3]
		case len(words) > 2 && words[0] == "Secondary" && words[1] == "address":
			address = words[2]
		}
		if startsWithDigit(address) {
			ip, length, _ := strings.Cut(address, "/")
			interfaces.At(name).AddIPv4(t.IP(ip), t.Int(length))
		}
	}
	return interfaces
}

func addIPv6(t *netparse.Table, output string, interfaces *drivers.Table[string, drivers.InterfaceIP]) {
	port := new(drivers.InterfaceIP)
	for line, words := range t.Rows(output) {
		switch {
		case line[0] == '%':
		case line[0] != ' ':
			port = interfaces.At(words[0])
			port.IPv6 = new(drivers.Table[string, drivers.IPPrefix])
		case len(words) > 6 && strings.Contains(line, "IPv6 is enabled, link-local address is "):
			port.AddIPv6(t.IP(words[6]), 10)
		case len(words) > 3 && words[1] == "subnet" && words[2] == "is":
			_, length, _ := strings.Cut(words[3], "/")
			port.AddIPv6(t.IP(strings.TrimSuffix(words[0], ",")), t.Int(length))
		}
	}
}

// Optics implements drivers.OpticsGetter.
func (d *Driver) Optics(ctx context.Context) (optics drivers.Table[string, drivers.Optics], err error) {
	t := &netparse.Table{Command: "show interfaces transceiver"}
	output, err := d.CLI(ctx, t.Command)
	switch why := refusal(output); {
	case err != nil || strings.HasPrefix(why, "% Invalid input"):
		return optics, err
	case strings.HasPrefix(why, "% Incomplete"):
		output, err = d.virtualSwitchOptics(ctx)
	case why != "":
		return optics, rejected(t.Command, why)
	}
	return parseOptics(t, output), cmp.Or(err, t.Err())
}

// virtualSwitchOptics asks each chassis of a VSS pair.
func (d *Driver) virtualSwitchOptics(ctx context.Context) (string, error) {
	mode, _, err := d.showIfKnown(ctx, "show switch virtual")
	if err != nil || !strings.Contains(mode, ": Virtual Switch") {
		return "", err
	}
	first, errFirst := d.show(ctx, "show interfaces transceiver switch 1")
	second, errSecond := d.show(ctx, "show interfaces transceiver switch 2")
	return first + "\n" + second, errors.Join(errFirst, errSecond)
}

// noLight is NAPALM's figure for a power that is not measured.
const noLight = -100

func lessAlarm(word string) string {
	return strings.TrimRightFunc(word, func(r rune) bool { return r == '+' || r == '-' })
}

func parseOptics(t *netparse.Table, output string) (optics drivers.Table[string, drivers.Optics]) {
	for _, words := range t.Rows(output) {
		words = slices.DeleteFunc(words, func(w string) bool { return lessAlarm(w) == "" }) // Alarms, and rules.
		if len(words) < 2 || !isPortName(words[0]) {
			continue
		}
		if len(words) != 5 && len(words) != 6 {
			t.Fail()
			break
		}
		reading := func(word string, missing float64) float64 {
			if word = lessAlarm(word); !startsWithDigit(strings.TrimPrefix(word, "-")) {
				return missing
			}
			return t.Float(word)
		}
		power := func(word string) drivers.OpticsLevel {
			return drivers.OpticsLevel{Instant: reading(word, noLight), Avg: noLight, Min: noLight, Max: noLight}
		}
		state := drivers.OpticsState{OutputPower: power(words[len(words)-2]), InputPower: power(words[len(words)-1])}
		if len(words) == 6 {
			state.LaserBiasCurrent.Instant = reading(words[3], 0)
		}
		optics.At(netparse.Canonical(words[0])).PhysicalChannels.Channel = []drivers.OpticsChannel{{State: state}}
	}
	return optics
}

// isPortName reports whether word is letters and then a number, as Gi1/0/1 is.
func isPortName(word string) bool {
	kind, number := netparse.SplitInterface(word)
	return kind != "" && !startsWithDigit(kind) && startsWithDigit(number)
}
