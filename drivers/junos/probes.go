package junos

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// Junos counts microseconds.
const toMilliseconds = 0.001

// ProbesConfig implements drivers.ProbesConfigGetter.
func (d *Driver) ProbesConfig(ctx context.Context) (drivers.Table[string, drivers.Table[string, drivers.ProbeTest]], error) {
	return readConfigured(ctx, d, "services/rpm/probe/test", parseProbes)
}

func parseProbes(tests []*node) (all drivers.Table[string, drivers.Table[string, drivers.ProbeTest]]) {
	for _, test := range tests {
		all.At(test.Parent.Need("name")).Set(test.Need("name"), drivers.ProbeTest{
			ProbeType: test.Text("probe-type"), Target: test.Text("target/*"), Source: test.Text("source-address"),
			ProbeCount: test.Int("probe-count", 0), TestInterval: test.Int("test-interval", 0),
		})
	}
	return all
}

// ProbesResults implements drivers.ProbesResultsGetter.
func (d *Driver) ProbesResults(ctx context.Context) (drivers.Table[string, drivers.Table[string, drivers.ProbeResult]], error) {
	return read(ctx, d, "<get-probe-results/>", parseProbeResults)
}

// delay reads a time that a probe may not have measured, which is -1.
func delay(n *node, path string) float64 {
	if n.Text(path) == "" {
		return -1
	}
	return n.Float(path, 0) * toMilliseconds
}

func parseProbeResults(body *node) (all drivers.Table[string, drivers.Table[string, drivers.ProbeResult]]) {
	for _, test := range rows(body, "probe-test-results") {
		delays := func(period string) (least, most, mean float64) {
			summary := test.Find(period).Find("probe-test-generic-results/probe-test-rtt/probe-summary-results")
			return delay(summary, "min-delay"), delay(summary, "max-delay"), delay(summary, "avg-delay")
		}
		r := drivers.ProbeResult{
			Target: test.Text("target-address"), Source: test.Text("source-address"), ProbeType: test.Text("probe-type"), ProbeCount: test.Int("test-size", 0),
			RTT: delay(test, "probe-single-results/rtt"), RoundTripJitter: delay(test, "probe-single-results/round-trip-jitter"),
			LastTestLoss: test.Int("probe-last-test-results/probe-test-generic-results/loss-percentage", 0),
		}
		r.CurrentTestMinDelay, r.CurrentTestMaxDelay, r.CurrentTestAvgDelay = delays("probe-test-current-results")
		r.LastTestMinDelay, r.LastTestMaxDelay, r.LastTestAvgDelay = delays("probe-last-test-results")
		r.GlobalTestMinDelay, r.GlobalTestMaxDelay, r.GlobalTestAvgDelay = delays("probe-test-global-results")
		all.At(test.Need("owner")).Set(test.Need("test-name"), r)
	}
	return all
}

// probe runs ping or traceroute, with each option that is set. It may take as long as it was told to.
// A refusal comes as the reply, since the device's reason is then the result.
func (d *Driver) probe(ctx context.Context, patience time.Duration, options ...[2]string) (*node, error) {
	command := ""
	for _, option := range options {
		if err := netparse.Word(option[0], option[1]); err != nil {
			return nil, err
		}
		if option[1] != "" && option[1] != "0" {
			command += " " + option[0] + " " + option[1]
		}
	}
	if command == "" {
		return nil, fmt.Errorf("%s needs a destination", options[0][0])
	}
	reply, err := d.call(With(ctx, Manner{Timeout: d.timeout + patience}), element("command", command[1:]))
	if lacking(err) {
		err = nil
	}
	return reply, err
}

func reason(reply *node) string {
	return reply.TextOr("//error-message", reply.TextOr("//message", "the device gave no result"))
}

// Ping implements drivers.Pinger.
func (d *Driver) Ping(ctx context.Context, q drivers.PingQuery) (drivers.PingResult, error) {
	reply, err := d.probe(ctx, time.Duration(q.Count+q.Timeout)*time.Second, [][2]string{
		{"ping", q.Destination}, {"source", q.Source}, {"ttl", strconv.Itoa(q.TTL)}, {"wait", strconv.Itoa(q.Timeout)}, {"size", strconv.Itoa(q.Size)},
		// With no count, Junos would never stop.
		{"count", strconv.Itoa(max(q.Count, 1))}, {"routing-instance", q.VRF}, {"interface", q.SourceInterface},
	}...)
	if err != nil {
		return drivers.PingResult{}, err
	}
	return parsePing(reply), reply.Err()
}

func parsePing(reply *node) drivers.PingResult {
	summary := reply.Find("//probe-results-summary")
	if summary == nil {
		return drivers.PingResult{Error: new(reason(reply))}
	}
	// NAPALM gives the percentage here, where other platforms give a count.
	loss := summary.Int("packet-loss", 100)
	if loss == 100 {
		return drivers.PingResult{Error: new("Packet loss 100")}
	}
	rtt := func(n *node, path string) float64 { return netparse.Round(n.Float(path, -1)*toMilliseconds, 3) }
	stats := &drivers.PingStats{
		ProbesSent: summary.Int("probes-sent", 0), PacketLoss: loss,
		RTTMin: rtt(summary, "rtt-minimum"), RTTMax: rtt(summary, "rtt-maximum"), RTTAvg: rtt(summary, "rtt-average"), RTTStdDev: rtt(summary, "rtt-stddev"),
	}
	for _, probe := range summary.Parent.All("probe-result") {
		stats.Results = append(stats.Results, drivers.PingReply{IPAddress: ipOr(probe.TextOr("ip-address", "*")), RTT: rtt(probe, "rtt")})
	}
	return drivers.PingResult{Success: stats}
}

// Traceroute implements drivers.Tracer.
func (d *Driver) Traceroute(ctx context.Context, q drivers.TracerouteQuery) (drivers.TracerouteResult, error) {
	const probesPerHop, usualHops = 3, 30
	reply, err := d.probe(ctx, time.Duration(probesPerHop*min(q.TTL, usualHops)*q.Timeout)*time.Second, [][2]string{
		{"traceroute", q.Destination}, {"source", q.Source}, {"ttl", strconv.Itoa(q.TTL)}, {"wait", strconv.Itoa(q.Timeout)}, {"routing-instance", q.VRF},
	}...)
	if err != nil {
		return drivers.TracerouteResult{}, err
	}
	return parseTraceroute(reply), reply.Err()
}

func parseTraceroute(reply *node) drivers.TracerouteResult {
	results := reply.Find("//traceroute-results")
	if failure := results.Text("traceroute-failure"); failure != "" && results.Has("rpc-error") {
		return drivers.TracerouteResult{Error: new(failure + ": " + reason(reply))}
	}
	if results == nil || !results.Has("hop") && reply.Has("//rpc-error") {
		return drivers.TracerouteResult{Error: new(reason(reply))}
	}
	var hops drivers.Table[int, drivers.TracerouteHop]
	for _, hop := range results.All("hop") {
		probes := &hops.At(hop.Int("ttl-value", 1)).Probes
		for _, probe := range hop.All("probe-result") {
			address := ipOr(probe.TextOr("ip-address", "*"))
			probes.Set(probe.Int("probe-index", 0), drivers.TracerouteProbe{
				IPAddress: address, HostName: probe.Text("host-name"), RTT: probe.Float("rtt", 0) * toMilliseconds,
			})
		}
	}
	return drivers.TracerouteResult{Success: &hops}
}
