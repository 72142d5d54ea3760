package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"saltgate/devices/sim"
)

// maxCount is the number of ports that there are.
const maxCount = 1<<16 - 1

type fleet []*sim.Device

func platformNames(personalities []*sim.Personality) string {
	var names []string
	for _, p := range personalities {
		names = append(names, p.Name)
	}
	return strings.Join(names, ", ")
}

// startFleet returns the devices that it started, even with an error.
func startFleet(personalities []*sim.Personality, args []string, o options) (started fleet, _ error) {
	if o.large {
		o.device.Size = sim.Large()
	}
	numbered := map[string]int{}
	for _, arg := range args {
		name, number, counted := strings.Cut(arg, "=")
		i := slices.IndexFunc(personalities, func(p *sim.Personality) bool { return p.Name == name })
		if i < 0 {
			return started, fmt.Errorf("unknown platform %q; the platforms are %s", name, platformNames(personalities))
		}
		count, err := strconv.Atoi(number)
		if !counted {
			count = 1
		} else if err != nil || count < 0 || count > maxCount {
			return started, fmt.Errorf("%s: the count must be a whole number up to %d", arg, maxCount)
		}
		for range count {
			numbered[name]++
			options := o.device
			options.Name = personalities[i].DeviceName(numbered[name])
			if options.Port != 0 {
				options.Port += len(started)
			}
			device, err := sim.Start(personalities[i], options)
			if err != nil {
				return started, err
			}
			device.SetLatency(o.latency)
			started = append(started, device)
		}
	}
	return started, nil
}

func (f fleet) close() {
	for _, d := range f {
		d.Close()
	}
}

func (f fleet) print(out io.Writer, asJSON bool) error {
	if asJSON {
		rows := make([]map[string]any, len(f))
		for i, d := range f {
			rows[i] = map[string]any{
				"id": d.Name, "platform": d.Personality.Name, "protocol": d.Personality.Protocol,
				"host": sim.Host, "port": d.Port, "serial": d.Serial, "proxy": d.Pillar(),
			}
		}
		return json.NewEncoder(out).Encode(rows)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tPLATFORM\tADDRESS\tSERIAL")
	for _, d := range f {
		fmt.Fprintf(table, "%s\t%s\t%s://%s:%d\t%s\n", d.Name, d.Personality.Name, d.Personality.Protocol, sim.Host, d.Port, d.Serial)
	}
	return table.Flush()
}
