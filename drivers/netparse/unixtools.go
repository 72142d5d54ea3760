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
	if !IsIP(reply.IPAddress) {
		reply.IPAddress = strings.Trim(strings.TrimSuffix(reply.IPAddress, ":"), "()")
	}
	for _, word := range words[sequence:] {
		if time, ok := strings.CutPrefix(word, "time="); ok {
			reply.RTT = t.Float(time)
		}
	}
	return reply
}

// Traceroute reads the output of a Linux or BSD traceroute. A probe with no answer gets lostRTT.
func Traceroute(command, output string, lostRTT float64) (drivers.TracerouteResult, error) {
	hops := &drivers.Table[int, drivers.TracerouteHop]{}
	t := Table{Command: command}
	for _, words := range t.Rows(output) {
		number, err := strconv.Atoi(words[0])
		if err != nil {
			continue
		}
		probes := &hops.At(number).Probes
		from := drivers.TracerouteProbe{HostName: "*", IPAddress: "*"}
		for rest := words[1:]; len(rest) > 0; rest = rest[1:] {
			switch word := rest[0]; {
			case word == "*":
				from = drivers.TracerouteProbe{HostName: "*", IPAddress: "*", RTT: lostRTT}
				probes.Set(probes.Len()+1, from)
			case len(rest) > 1 && rest[1] == "ms":
				from.RTT = t.Float(word)
				probes.Set(probes.Len()+1, from)
				rest = rest[1:]
			case word == "(AS" && len(rest) > 1:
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
