package junos

import (
	"cmp"
	"context"
	"math"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// Environment implements drivers.EnvironmentGetter.
func (d *Driver) Environment(ctx context.Context) (env drivers.Environment, _ error) {
	clustered, err := remember(ctx, d, &d.known.clustered, func(s *survey) bool { return s.ask(getCluster) != nil })
	if err != nil {
		return env, err
	}
	member := ""
	if clustered {
		member = element("node", "primary")
	}
	var replies [3]*node
	for i, rpc := range []string{"get-environment-information", "get-route-engine-information", "get-temperature-threshold-information"} {
		if replies[i], err = d.RPC(ctx, wrap(rpc, "", member)); err != nil {
			return env, err
		}
	}
	sensors, engines, thresholds := replies[0], replies[1], replies[2]
	power, err := d.RPC(ctx, "<get-power-usage-information-detail/>")
	if err != nil && !refused(err) {
		return env, err
	}
	parseSensors(&env, sensors, thresholds)
	parsePower(&env, power)
	parseEngines(&env, engines)
	return env, cmp.Or(sensors.Err(), thresholds.Err(), power.Err(), engines.Err())
}

func supplyName(name string) string { return strings.ReplaceAll(name, "PEM", "Power Supply") }

func parseSensors(env *drivers.Environment, sensors, thresholds *node) {
	limits := map[string]*node{}
	for _, row := range rows(thresholds, "temperature-threshold") {
		limits[row.Text("name")], limits[""] = row, row
	}
	class := ""
	for _, item := range rows(sensors, "environment-item") {
		name, ok := item.Need("name"), item.Text("status") == "OK"
		// Only the first of a run of items names its class.
		switch class = item.TextOr("class", class); class {
		case "Power":
			env.Power.Set(supplyName(name), drivers.PowerSupply{Status: ok, Capacity: -1, Output: -1})
		case "Fans":
			env.Fans.Set(name, drivers.Fan{Status: ok})
		case "Temp":
			limit := cmp.Or(limits[name], limits["Chassis default"], limits[""])
			degrees := celsius(item)
			reached := func(alarm string) bool { return degrees >= float64(cmp.Or(intOr(limit.Text(alarm), 0), math.MaxInt)) }
			env.Temperature.Set(name, drivers.Temperature{
				Temperature: degrees, IsAlert: reached("yellow-alarm") || reached("red-alarm"), IsCritical: reached("red-alarm"),
			})
		}
	}
}

// celsius is 0 for a sensor that is absent.
func celsius(item *node) float64 {
	var t netparse.Table
	degrees := t.Float(cmp.Or(strings.TrimSpace(item.Find("temperature").Attr("celsius")), "0"))
	if t.Err() != nil {
		item.Fail("the temperature")
	}
	return degrees
}

func parsePower(env *drivers.Environment, power *node) {
	for _, item := range rows(power, "power-usage-item") {
		if name := item.Text("name"); name != "" {
			env.Power.Set(supplyName(name), drivers.PowerSupply{
				Status:   item.Text("state") == "Online",
				Capacity: item.Float("pem-capacity-detail/capacity-actual", -1), Output: item.Float("dc-output-detail/dc-power", -1),
			})
		}
	}
}

// parseEngines gives the memory of the last routing engine, as NAPALM does.
func parseEngines(env *drivers.Environment, engines *node) {
	for _, engine := range rows(engines, "route-engine") {
		if !engine.Has("cpu-idle") {
			continue // An empty slot, or an engine that is down.
		}
		name := cmp.Or(engine.Parent.Parent.Text("re-name"), engine.Text("slot"), "0")
		env.CPU.Set(drivers.Named(name), drivers.CPU{Usage: 100 - engine.Float("cpu-idle", 0)})
		size, _, _ := strings.Cut(firstOf(engine, "memory-dram-size", "memory-system-total"), " ")
		total := intOr(strings.TrimSuffix(size, "MB"), -1)
		if total < 0 {
			engine.Fail("the size of the memory")
		}
		share := math.RoundToEven(float64(total) / 100 * engine.Float("memory-buffer-utilization", 0))
		env.Memory = drivers.Memory{AvailableRAM: total, UsedRAM: cmp.Or(engine.Int("memory-system-total-used", 0), int(share))}
	}
}
