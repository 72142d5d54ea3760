package ios

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/cli"
)

var (
	successRate = netparse.Pattern(`\((\d+)/(\d{1,10})\)(?:.* ([\d.]+)/([\d.]+)/([\d.]+))?`)
	annotation  = netparse.Pattern(`\[[^\]]*\]`)
)

// Ping implements drivers.Pinger.
func (d *Driver) Ping(ctx context.Context, q drivers.PingQuery) (drivers.PingResult, error) {
	if err := netparse.UsualTTL(q.TTL); err != nil {
		return drivers.PingResult{}, err
	}
	t := &netparse.Table{Command: fmt.Sprintf("ping%s %s timeout %d size %d repeat %d%s",
		option("vrf", q.VRF), q.Destination, q.Timeout, q.Size, q.Count, option("source", cmp.Or(q.Source, q.SourceInterface)))}
	output, err := d.slowly(ctx, cli.Command{Text: t.Command}, time.Duration(max(0, q.Count*q.Timeout))*time.Second)
	if err != nil {
		return drivers.PingResult{}, err
	}
	if !strings.Contains(output, "Success rate is") {
		return drivers.PingResult{Error: &output}, nil
	}
	return drivers.PingResult{Success: parsePing(t, output, q)}, t.Err()
}

func parsePing(t *netparse.Table, output string, q drivers.PingQuery) *drivers.PingStats {
	stats := new(drivers.PingStats)
	address, _ := netparse.IP(q.Destination)
	for line, words := range t.Rows(output) {
		if words[0] == "Sending" && address == "" { // The destination was a name.
			address = t.IP(after(words, "to"))
		}
		if !strings.Contains(line, "Success rate is") {
			continue
		}
		m := successRate().FindStringSubmatch(line)
		if m == nil || t.Int(m[1]) > len(output) { // Each reply is a mark in the output.
			t.Fail()
			break
		}
		received := t.Int(m[1])
		stats.ProbesSent = t.Int(m[2])
		stats.PacketLoss = stats.ProbesSent - received
		if m[3] != "" {
			stats.RTTMin, stats.RTTAvg, stats.RTTMax = t.Float(m[3]), t.Float(m[4]), t.Float(m[5])
		}
		for range received {
			stats.Results = append(stats.Results, drivers.PingReply{IPAddress: address})
		}
	}
	return stats
}

// Traceroute implements drivers.Tracer.
func (d *Driver) Traceroute(ctx context.Context, q drivers.TracerouteQuery) (drivers.TracerouteResult, error) {
	if q.TTL < 0 || q.TTL > 255 || q.Timeout < 0 || q.Timeout > 3600 {
		return drivers.TracerouteResult{}, fmt.Errorf("ttl must be from 0 to 255, and timeout from 0 to 3600")
	}
	command := "traceroute" + option("vrf", q.VRF) + " " + q.Destination + option("source", q.Source)
	if q.TTL > 0 {
		command += fmt.Sprint(" ttl 0 ", q.TTL)
	}
	if q.Timeout > 0 {
		command += fmt.Sprint(" timeout ", q.Timeout)
	}
	output, err := d.slowly(ctx, cli.Command{Text: command}, time.Duration(probesPerHop*cmp.Or(q.TTL, 30)*cmp.Or(q.Timeout, 3))*time.Second)
	switch {
	case err != nil:
		return drivers.TracerouteResult{}, err
	case strings.Contains(output, "Unrecognized host or address"):
		return drivers.TracerouteResult{Error: new("unknown host " + q.Destination)}, nil
	case !strings.Contains(output, "Tracing the route"):
		return drivers.TracerouteResult{Error: &output}, nil
	}
	t := &netparse.Table{Command: command}
	return drivers.TracerouteResult{Success: new(parseTraceroute(t, output))}, t.Err()
}

const probesPerHop = 3

// parseTraceroute leaves a probe that got no answer empty, as NAPALM does on IOS.
func parseTraceroute(t *netparse.Table, output string) (hops drivers.Table[int, drivers.TracerouteHop]) {
	var hop *drivers.TracerouteHop
	var name, address string
	probe := 0
	for line, words := range t.Rows(annotation().ReplaceAllString(output, "")) {
		switch {
		case strings.Trim(words[0], "0123456789") == "" && (len(words) == 1 || words[1] != "msec"):
			hop, probe, words = hops.At(t.Int(words[0])), 0, words[1:]
			for n := range probesPerHop {
				hop.Probes.At(n + 1)
			}
		case hop == nil || line[0] != ' ':
			continue
		}
		for i, word := range words {
			switch {
			case word == "msec":
			case i+1 < len(words) && words[i+1] == "msec":
				probe++
				hop.Probes.Set(probe, drivers.TracerouteProbe{HostName: name, IPAddress: t.IP(address), RTT: t.Float(word)})
			case word == "*" || word == "?" || word[0] == '!':
				probe++
			case word[0] == '(':
				address = strings.Trim(word, "()")
			default:
				name, address = word, word
			}
		}
	}
	return hops
}

// ProbesConfig implements drivers.ProbesConfigGetter, for the ICMP probes that have a tag.
func (d *Driver) ProbesConfig(ctx context.Context) (drivers.Table[string, drivers.Table[string, drivers.ProbeTest]], error) {
	return read(ctx, d, "show run | section ip sla [0-9]", parseProbes)
}

func parseProbes(t *netparse.Table, output string) (probes drivers.Table[string, drivers.Table[string, drivers.ProbeTest]]) {
	var id, tag string
	var test drivers.ProbeTest
	finish := func() {
		if tag != "" && test.ProbeType != "" {
			probes.At(id).Set(tag, test)
		}
	}
	for line, words := range t.Rows(output) {
		switch {
		case line[0] != ' ':
			finish()
			id, tag, test = after(words, "sla"), "", drivers.ProbeTest{ProbeCount: 15, TestInterval: 60} // IOS's defaults.
		case len(words) < 2:
		case words[0] == "icmp-echo":
			test.ProbeType, test.Target, test.Source = "icmp-ping", words[1], after(words, "source-ip")+after(words, "source-interface")
		case words[0] == "tag":
			tag = strings.Join(words[1:], " ")
		case words[0] == "frequency":
			test.TestInterval = t.Int(words[1])
		case words[1] == "buckets-kept":
			test.ProbeCount = t.Int(after(words, "buckets-kept"))
		}
	}
	finish()
	return probes
}
