package iosxrnetconf

import (
	"context"
	"math"

	"saltgate/drivers"
	"saltgate/drivers/xmlreply"
)

type (
	probeTests   = drivers.Table[string, drivers.Table[string, drivers.ProbeTest]]
	probeResults = drivers.Table[string, drivers.Table[string, drivers.ProbeResult]]
)

var probeTypes = map[string]string{"icmp-echo": "icmp-ping", "udp-echo": "udp-ping", "icmp-jitter": "icmp-ping-timestamp", "udp-jitter": "udp-ping-timestamp"}

// ProbesConfig is get_probes_config.
func (d *Driver) ProbesConfig(ctx context.Context) (drivers.Table[string, drivers.Table[string, drivers.ProbeTest]], error) {
	return parsed(parseProbesConfig)(d.getRunning(ctx, model("man-ipsla-cfg", "ipsla/operation/definitions")))
}

func parseProbesConfig(data *xmlreply.Node) (probes probeTests) {
	for _, row := range data.All("ipsla/operation/definitions/definition") {
		if test := row.Find("operation-type/*"); test != nil {
			probes.At(row.Need("operation-id")).Set(test.Text("tag"), drivers.ProbeTest{
				ProbeType: probeTypes[test.Name], Source: test.Text("source-address"), Target: test.Text("dest-address"),
				ProbeCount: test.Int("history/buckets", 0), TestInterval: test.Int("frequency", 0),
			})
		}
	}
	return probes
}

// ProbesResults is get_probes_results.
func (d *Driver) ProbesResults(ctx context.Context) (results drivers.Table[string, drivers.Table[string, drivers.ProbeResult]], err error) {
	data, err := d.get(ctx, model("man-ipsla-oper", "ipsla/operation-data/operations"))
	if err != nil {
		return results, err
	}
	config, err := d.ProbesConfig(ctx)
	return parsed(func(data *xmlreply.Node) probeResults { return parseProbesResults(data, config) })(data, err)
}

func parseProbesResults(data *xmlreply.Node, config probeTests) (results probeResults) {
	for _, row := range data.All("ipsla/operation-data/operations/operation") {
		id, result, name := row.Need("operation-id"), parseProbeResult(row), ""
		// An operation has one test, or none if another feature started it.
		for tag, test := range config.At(id).All() {
			name, result.Source, result.ProbeCount = tag, test.Source, test.ProbeCount
		}
		results.At(id).Set(name, result)
	}
	return results
}

// parseProbeResult leaves the target empty, as NAPALM's recorded results have it.
func parseProbeResult(row *xmlreply.Node) (r drivers.ProbeResult) {
	latest := row.Find("statistics/latest/target")
	r.ProbeType = probeTypes[latest.Text("specific-stats/op-type")]
	if lives := row.All("history/target/lifes/life"); len(lives) > 0 {
		life := lives[len(lives)-1]
		r.RTT = mean(life.All("buckets/bucket/response-time"), func(n *xmlreply.Node) float64 { return n.Float("", 0) })
		if codes := life.All("buckets/bucket/return-code"); len(codes) > 0 {
			r.LastTestLoss = int(100 * (1 - mean(codes, func(n *xmlreply.Node) float64 {
				if n.Text("") == "ipsla-ret-code-ok" {
					return 1
				}
				return 0
			})))
		}
	}
	r.LastTestMinDelay, r.LastTestMaxDelay, r.LastTestAvgDelay = delays(latest.Find("common-stats"))
	total := row.Find("statistics/aggregated/hours/hour/distributed/target/distribution-intervals/distribution-interval/common-stats")
	r.GlobalTestMinDelay, r.GlobalTestMaxDelay, r.GlobalTestAvgDelay = delays(total)
	if updates := total.Float("update-count", 0); updates > 0 {
		r.RoundTripJitter = r.RTT - math.Sqrt(math.Abs(total.Float("sum2-response-time", 0))/updates)
	}
	return r
}

func mean(nodes []*xmlreply.Node, measure func(*xmlreply.Node) float64) (sum float64) {
	for _, n := range nodes {
		sum += measure(n)
	}
	return sum / float64(max(len(nodes), 1))
}

func delays(stats *xmlreply.Node) (least, most, average float64) {
	if updates := stats.Float("update-count", 0); updates > 0 {
		average = stats.Float("sum-response-time", 0) / updates
	}
	return stats.Float("min-response-time", 0), stats.Float("max-response-time", 0), average
}
