package netparse

import (
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
)

// Ping reads the output of a Linux or BSD ping, as EOS and NX-OS print it.
// Output with no probe in it is the result's Error.
func Ping(command, output string) (drivers.PingResult, error) {
	if strings.Contains(output, "connect:") || !strings.Contains(output, "PING") {
		return drivers.PingResult{Error: &output}, nil
	}
	stats := &drivers.PingStats{}
	t := Table{Command: command}
	for line, words := range t.Rows(output) {
		switch {
		case words[0] == "PING" || words[0] == "---":
		case strings.Contains(line, "icmp"):
			if strings.Contains(line, "Unreachable") || len(words) > 1 && words[1] == "bytes" {
				stats.Results = append(stats.Results, pingReply(&t, words))
			}
		case strings.Contains(line, "packets transmitted") && len(words) > 3:
			stats.ProbesSent = t.Int(words[0])
			stats.PacketLoss = stats.ProbesSent - t.Int(words[3])
		case strings.Contains(line, "min/avg/max") && len(words) > 3:
			into := []*float64{&stats.RTTMin, &stats.RTTAvg, &stats.RTTMax, &stats.RTTStdDev}
			for i, time := range strings.SplitN(words[3], "/", len(into)) {
				*into[i] = t.Float(time)
			}
		}
	}
	return drivers.PingResult{Success: stats}, t.Err()
}

// pingReply takes the sender from just before the sequence number, where it is with or without a name.
func pingReply(t *Table, words []string) (reply drivers.PingReply) {
	sequence := slices.IndexFunc(words, func(w string) bool { return strings.HasPrefix(w, "icmp") && strings.Contains(w, "=") })
	if sequence < 1 {
		t.Fail()
		return reply
	}
	reply.IPAddress = words[sequence-1]
	if !IsIP(reply.IPAddress) || strings.Contains(reply.IPAddress, "%") {
		reply.IPAddress = strings.Trim(strings.TrimSuffix(reply.IPAddress, ":"), "()")
	}
	for _, word := range words[sequence:] {
		if time, ok := strings.CutPrefix(word, "time="); ok {
			reply.RTT = t.Float(time)
		}
	}
	return reply
}

// hopRemark is an AS number or a stack of labels.
var hopRemark = Pattern(`\[[^\]\n]*\]|\(AS +[\d.]+\)`)

// Traceroute reads the output of a Linux or BSD traceroute. A probe with no answer gets lostRTT.
func Traceroute(command, output string, lostRTT float64) (drivers.TracerouteResult, error) {
	hops := &drivers.Table[int, drivers.TracerouteHop]{}
	t := Table{Command: command}
	var probes *drivers.Table[int, drivers.TracerouteProbe]
	for line, words := range t.Rows(hopRemark().ReplaceAllString(output, "")) {
		if number, err := strconv.Atoi(words[0]); err == nil {
			probes, words = &hops.At(number).Probes, words[1:]
		} else if probes == nil || line[0] != ' ' || !slices.Contains(words, "ms") {
			continue // Otherwise it is another router that answered for the same hop.
		}
		from := drivers.TracerouteProbe{HostName: "*", IPAddress: "*"}
		for rest := words; len(rest) > 0; rest = rest[1:] {
			switch word := rest[0]; {
			case word == "*":
				from = drivers.TracerouteProbe{HostName: "*", IPAddress: "*", RTT: lostRTT}
				probes.Set(probes.Len()+1, from)
			case len(rest) > 1 && rest[1] == "ms":
				from.RTT = t.Float(word)
				probes.Set(probes.Len()+1, from)
				rest = rest[1:]
			case word[0] == '(':
				from.IPAddress = t.IP(strings.Trim(word, "()"))
			case strings.ContainsAny(word[:1], "![<"): // Remarks on the probe before.
			default:
				from.HostName, from.IPAddress = word, word
			}
		}
		if probes.Len() == 0 {
			t.Fail()
		}
	}
	if hops.Len() == 0 {
		return drivers.TracerouteResult{Error: &output}, t.Err()
	}
	return drivers.TracerouteResult{Success: hops}, t.Err()
}

// UsualTTL refuses any ttl but NAPALM's default, for a command that has no such option.
func UsualTTL(ttl int) error {
	if ttl != 255 && ttl != 0 {
		return drivers.Errorf(drivers.ErrUnsupported, "this platform's command has no option for ttl; leave it out")
	}
	return nil
}

// NTPQ reads the table of ntpq, as EOS and Junos print it. A long name may have
// a line to itself, and newer releases have a column for authentication.
func NTPQ(command, output string) (associations []drivers.NTPAssociation, _ error) {
	_, rows, _ := strings.Cut(output, "=====")
	_, rows, _ = strings.Cut(rows, "\n")
	t := Table{Command: command}
	var row []string
	for line, words := range t.Rows(rows) {
		if len(row) == 0 {
			if isRemark(line, words) {
				continue
			}
			// The first column marks how the source is used, and is blank if it is not.
			mark := ""
			if strings.ContainsAny(line[:1], "*+-x#o.") || strings.ContainsAny(words[0][:1], "*+-#") {
				mark, words[0] = words[0][:1], words[0][1:]
			}
			row = append(row, mark)
		}
		if row = append(row, words...); len(row) == 2 {
			continue
		}
		if len(row) != 11 && len(row) != 12 {
			t.Fail()
			break
		}
		rest := row[len(row)-8:]
		associations = append(associations, drivers.NTPAssociation{
			Synchronized: row[0] == "*", Remote: row[1], ReferenceID: row[2], Stratum: t.Int(rest[0]), Type: rest[1], When: rest[2],
			HostPoll: t.Int(rest[3]), Reachability: t.Int(rest[4]), Delay: t.Float(rest[5]), Offset: t.Float(rest[6]), Jitter: t.Float(rest[7]),
		})
		row = row[:0]
	}
	if len(row) > 0 {
		t.Fail()
	}
	return associations, t.Err()
}

// isRemark reports whether a line is a rule, a label such as "node1:", or words with no figure.
func isRemark(line string, words []string) bool {
	if len(words) > 1 {
		return !strings.ContainsAny(line, "0123456789")
	}
	return strings.Trim(words[0], "=-") == "" || strings.IndexByte(words[0], ':') == len(words[0])-1
}
