package ios

import (
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

const established = "Established"

// session is one neighbor's part of "show bgp ... neighbors".
type session struct {
	// BGPPeerDetail holds the fields that belong to no address family.
	drivers.BGPPeerDetail
	address, vrf, description, remoteID, state string
	remoteAS                                   int
	families                                   []*sessionFamily
}

type sessionFamily struct {
	name, importPolicy, exportPolicy              string
	sent, accepted, denied, bestPaths, multipaths int
}

// family returns the named one, or one that is empty.
func (s *session) family(name string) *sessionFamily {
	if i := slices.IndexFunc(s.families, func(f *sessionFamily) bool { return strings.EqualFold(f.name, name) }); i >= 0 {
		return s.families[i]
	}
	return new(sessionFamily)
}

func parseSessions(t *netparse.Table, output string) (sessions []*session) {
	s := new(session)
	for line, words := range t.Rows(output) {
		line = strings.TrimLeft(line, " \t")
		if strings.HasPrefix(line, "BGP neighbor is ") {
			s = &session{address: t.IP(strings.TrimPrefix(after(words, "is"), "*")), vrf: "global", remoteAS: t.ASN(after(words, "AS"))}
			if vrf := after(words, "vrf"); vrf != "" {
				s.vrf = vrf
			}
			sessions = append(sessions, s)
		} else if name, ok := strings.CutPrefix(line, "For address family: "); ok {
			s.families = append(s.families, &sessionFamily{name: strings.TrimSpace(name)})
		} else if len(s.families) == 0 {
			s.readPreamble(t, line, words)
		} else {
			s.families[len(s.families)-1].read(t, line, words)
			s.readConnection(t, line, words)
		}
	}
	return sessions
}

// counts returns the numbers in the columns Sent and Rcvd, which follow a label. "n/a" is 0.
func counts(t *netparse.Table, words []string) (sent, received int) {
	label := slices.IndexFunc(words, func(w string) bool { return strings.HasSuffix(w, ":") })
	if label < 0 || len(words) < label+3 {
		t.Fail()
		return 0, 0
	}
	number := func(word string) int { return t.Int(strings.Replace(word, "n/a", "0", 1)) }
	return number(words[label+1]), number(words[label+2])
}

func (s *session) readPreamble(t *netparse.Table, line string, words []string) {
	switch {
	case words[0] == "Description:":
		s.description = strings.TrimPrefix(line[len(words[0]):], " ")
	case strings.HasPrefix(line, "BGP version "):
		s.remoteID = t.IP(after(words, "ID"))
	case strings.HasPrefix(line, "BGP state = "):
		s.state = after(words, "=")
	case strings.HasPrefix(line, "Last read ") && strings.Contains(line, "hold time is "):
		s.Holdtime = t.Int(after(words, "is"))
		s.Keepalive = t.Int(before(words, "seconds"))
	case strings.HasPrefix(line, "Four-octets ASN Capability:"):
		s.Suppress4ByteAS = len(words) > 3 && strings.Join(words[3:], " ") != "advertised and received"
	case words[0] == "Updates:":
		s.OutputUpdates, s.InputUpdates = counts(t, words)
	case words[0] == "Total:":
		s.OutputMessages, s.InputMessages = counts(t, words)
	}
}

func (f *sessionFamily) read(t *netparse.Table, line string, words []string) {
	switch {
	case strings.HasPrefix(line, "Route map for incoming advertisements is "):
		f.importPolicy = after(words, "is")
	case strings.HasPrefix(line, "Route map for outgoing advertisements is "):
		f.exportPolicy = after(words, "is")
	case strings.HasPrefix(line, "Prefixes Current:"):
		f.sent, f.accepted = counts(t, words)
	case strings.HasPrefix(line, "Used as bestpath:"):
		_, f.bestPaths = counts(t, words)
	case strings.HasPrefix(line, "Used as multipath:"):
		_, f.multipaths = counts(t, words)
	case words[0] == "Total:":
		_, f.denied = counts(t, words)
	}
}

func (s *session) readConnection(t *netparse.Table, line string, words []string) {
	switch {
	case strings.HasPrefix(line, "Connections established "):
		s.FlapCount = t.Int(after(words, "dropped"))
	case strings.HasPrefix(line, "Last reset ") && after(words, "reset") != "never":
		s.LastEvent = strings.TrimPrefix(line, "Last reset ")
	case strings.HasPrefix(line, "Interface associated:"):
		s.LocalAddressConfigured = strings.Contains(line, "(peering address in same link)")
	case strings.HasPrefix(line, "Local host:"):
		s.LocalAddress, s.LocalPort = t.IP(after(words, "host:")), t.Int(after(words, "port:"))
	case strings.HasPrefix(line, "Foreign host:"):
		s.RemotePort = t.Int(after(words, "port:"))
	}
}
