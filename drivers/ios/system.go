package ios

import (
	"context"
	"errors"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

const (
	unknown        = "Unknown"
	briefInterface = "show ip interface brief"
)

var (
	softwareLine = netparse.Pattern(`Cisco IOS Software(?: \[.*?\])?, (.*)|IOS \(tm\) (.+Software.*)`)
	modelLine    = netparse.Pattern(`(?i)Cisco (.+?) .+bytes of`)
)

// Facts implements drivers.FactsGetter.
func (d *Driver) Facts(ctx context.Context) (drivers.Facts, error) {
	facts, err := read(ctx, d, "show version", parseVersion)
	if err != nil {
		return facts, err
	}
	hosts, err := d.CLI(ctx, "show hosts") // A device that will not say has no known domain.
	if err != nil {
		return facts, err
	}
	if _, rest, ok := strings.Cut(hosts, "Default domain is "); ok && facts.Hostname != unknown {
		domain, _, _ := strings.Cut(rest, "\n")
		facts.FQDN = facts.Hostname + "." + strings.TrimSpace(domain)
	}
	facts.InterfaceList, err = read(ctx, d, briefInterface, parseInterfaceNames)
	return facts, err
}

func parseVersion(t *netparse.Table, output string) drivers.Facts {
	f := drivers.Facts{Uptime: -1, Vendor: "Cisco", OSVersion: unknown, SerialNumber: unknown, Model: unknown, Hostname: unknown, FQDN: unknown}
	for line := range t.Rows(output) {
		if name, uptime, ok := strings.Cut(line, " uptime is "); ok {
			f.Hostname, f.Uptime = strings.TrimSpace(name), float64(t.Age(uptime))
		} else if _, serial, ok := strings.Cut(line, "Processor board ID "); ok {
			f.SerialNumber = strings.TrimSpace(serial)
		} else if strings.Contains(line, "Software") {
			if m := softwareLine().FindStringSubmatch(line); m != nil {
				f.OSVersion = strings.TrimSpace(m[1] + m[2])
			}
		} else if f.Model == unknown && strings.Contains(line, "bytes of") {
			if m := modelLine().FindStringSubmatch(line); m != nil {
				f.Model = m[1]
			}
		}
	}
	// Facts last as long as the minion, and must not keep the whole output alive.
	for _, field := range []*string{&f.Hostname, &f.SerialNumber, &f.OSVersion, &f.Model} {
		*field = strings.Clone(*field)
	}
	return f
}

func parseInterfaceNames(t *netparse.Table, output string) (names []string) {
	for line, words := range t.Rows(output) {
		if words[0] != "Interface" && line[0] != ' ' && !strings.HasPrefix(line, "Any interface listed") {
			names = append(names, strings.Clone(words[0]))
		}
	}
	return names
}

// Config implements drivers.ConfigGetter.
func (d *Driver) Config(ctx context.Context, q drivers.ConfigQuery) (c drivers.Config, err error) {
	if q.Format != "" && q.Format != "text" {
		return c, drivers.Errorf(drivers.ErrUnsupported, "IOS gives its configuration only as text, not as %s", q.Format)
	}
	get := func(command string) (string, error) {
		text, err := d.configText(ctx, command)
		if q.Sanitized {
			// Sanitize leaves an enable password that has no type, but ours we can recognise.
			const enable = "\nenable password "
			text = strings.Replace(netparse.Sanitize(text), enable+d.Settings.Enable.Reveal()+"\n", enable+netparse.Removed+"\n", 1)
		}
		return text, err
	}
	if q.Wants("startup") {
		if c.Startup, err = get("show startup-config"); err != nil {
			return c, err
		}
	}
	if q.Wants("running") && q.Full {
		c.Running, err = get(showRunning + " all")
	} else if q.Wants("running") {
		c.Running, err = get(showRunning)
	}
	return c, err
}

const showRunning = "show running-config"

// configText leaves out the lines that change by themselves.
func (d *Driver) configText(ctx context.Context, command string) (string, error) {
	output, err := d.show(ctx, command)
	return blankLines(output, "Building configuration", "Current configuration :", "! Last configuration change at", "! NVRAM config last updated at"), err
}

// Environment implements drivers.EnvironmentGetter. Like NAPALM, it reads no fans or power supplies.
func (d *Driver) Environment(ctx context.Context) (env drivers.Environment, err error) {
	env.Fans.Set("invalid", drivers.Fan{Status: true})
	env.Power.Set("invalid", drivers.PowerSupply{Status: true, Capacity: -1, Output: -1})
	cpu, err := read(ctx, d, "show proc cpu", parseCPU)
	if err != nil {
		return env, err
	}
	env.CPU.Set(drivers.Numbered(0), cpu)
	memory, output, err := d.showEither(ctx, "show memory statistics", "show memory")
	if err != nil {
		return env, err
	}
	if env.Memory = parseMemory(memory, output); env.Memory.AvailableRAM == 0 {
		return env, netparse.BadRow(memory.Command, output)
	}
	sensors := &netparse.Table{Command: "show env temperature status"}
	output, known, err := d.showIfKnown(ctx, sensors.Command)
	if known && !strings.Contains(output, "Not Supported") {
		env.Temperature = parseTemperatures(sensors, output)
	} else {
		env.Temperature.Set("invalid", drivers.Temperature{Temperature: -1})
	}
	return env, errors.Join(err, memory.Err(), sensors.Err())
}

func parseCPU(t *netparse.Table, output string) drivers.CPU {
	for line, words := range t.Rows(output) {
		if strings.Contains(line, "CPU utilization") {
			return drivers.CPU{Usage: t.Float(strings.TrimSuffix(after(words, "minute:"), "%"))}
		}
	}
	return drivers.CPU{}
}

// parseMemory adds the processor's pool to that for I/O, or else reads the line of a Linux-based system.
func parseMemory(t *netparse.Table, output string) drivers.Memory {
	var processor, io drivers.Memory
	for line, words := range t.Rows(output) {
		pool := &io
		switch {
		case strings.Contains(line, "System memory") && len(words) >= 6:
			kilobytes := func(word string) int { return t.Int(strings.TrimSuffix(word, "K")) }
			return drivers.Memory{AvailableRAM: kilobytes(words[3]), UsedRAM: kilobytes(words[5])}
		case len(words) > 1 && words[1] == "memory": // "Processor memory" is a heading.
			continue
		case words[0] == "Processor":
			pool = &processor
		case words[0] != "I/O" && !strings.HasSuffix(words[0], "io"):
			continue
		}
		if len(words) < 5 {
			t.Fail()
		} else {
			*pool = drivers.Memory{AvailableRAM: t.Int(words[2]), UsedRAM: t.Int(words[3])}
		}
	}
	return drivers.Memory{AvailableRAM: processor.AvailableRAM + io.AvailableRAM, UsedRAM: processor.UsedRAM + io.UsedRAM}
}

func parseTemperatures(t *netparse.Table, output string) (sensors drivers.Table[string, drivers.Temperature]) {
	sensor := new(drivers.Temperature)
	for line := range t.Rows(output) {
		label, value, _ := strings.Cut(line, ":")
		degrees, _, _ := strings.Cut(strings.TrimSpace(value), " ")
		if name, _, ok := strings.Cut(label, " Temperature Value"); ok {
			sensor = sensors.At(strings.ToLower(name))
			*sensor = drivers.Temperature{Temperature: t.Float(degrees)}
		} else if strings.Contains(label, "Yellow Threshold") {
			sensor.IsAlert = sensor.Temperature > t.Float(degrees)
		} else if strings.Contains(label, "Red Threshold") {
			sensor.IsCritical = sensor.Temperature > t.Float(degrees)
		}
	}
	return sensors
}
