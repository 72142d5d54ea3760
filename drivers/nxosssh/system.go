package nxosssh

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/nxos/nexus"
)

// Facts implements drivers.FactsGetter.
func (d *Driver) Facts(ctx context.Context) (drivers.Facts, error) {
	facts, err := nexus.Parse(ctx, d.shell, "show version", parseVersion)
	if err != nil {
		return facts, err
	}
	// A switch with no name service refuses this, and simply has no domain.
	domain, err := nexus.Parse(ctx, d.shell, "show hosts", parseDomain)
	if err != nil && !errors.Is(err, drivers.ErrRejected) {
		return facts, err
	}
	if facts.InterfaceList, err = nexus.Parse(ctx, d.shell, "show interface status", parsePortNames); err != nil {
		return facts, err
	}
	name, err := d.shell.Text(ctx, 0, "show hostname")
	if err != nil {
		return facts, err
	}
	facts.Hostname = strings.TrimSpace(name)
	if strings.Count(facts.Hostname, ".") >= 2 {
		facts.FQDN, facts.Hostname = facts.Hostname, strings.Trim(strings.TrimSuffix(facts.Hostname, domain), ".")
	} else if domain != "" {
		facts.FQDN = facts.Hostname + "." + domain
	}
	facts.SerialNumber, err = nexus.Serial(ctx, d.shell)
	if errors.Is(err, drivers.ErrRejected) || errors.Is(err, errNotJSON) {
		// Old releases have no JSON.
		facts.SerialNumber, err = nexus.Parse(ctx, d.shell, "show inventory", parseSerial)
	}
	return facts, err
}

func parseVersion(t *netparse.Table, output string) drivers.Facts {
	facts := drivers.Facts{Vendor: "Cisco", Uptime: -1}
	for line, words := range t.Rows(output) {
		if _, uptime, ok := strings.Cut(line, " uptime is "); ok {
			facts.Uptime = float64(t.Age(uptime))
		}
		if len(words) > 2 && words[1] == "version" && (words[0] == "system:" || words[0] == "NXOS:") {
			facts.OSVersion = strings.Clone(words[2])
		}
		if _, model, ok := strings.Cut(line, "cisco "); ok && strings.Contains(model, "hassis") {
			if end := max(strings.LastIndex(model, " Chassis"), strings.LastIndex(model, " chassis")); end >= 0 {
				model = model[:end+len(" Chassis")]
			} else if end := strings.LastIndex(model, " ("); end >= 0 {
				model = model[:end]
			}
			facts.Model = strings.Clone(strings.TrimSpace(model))
		}
	}
	return facts
}

func parseDomain(t *netparse.Table, output string) string {
	for line, words := range t.Rows(output) {
		if strings.Contains(line, "Default domain") {
			return netparse.After(words, "is")
		}
	}
	return ""
}

func parsePortNames(t *netparse.Table, output string) (names []string) {
	for line, words := range t.Rows(output) {
		if line[0] != ' ' && line[0] != '-' && words[0] != "Port" {
			names = append(names, strings.Clone(netparse.Canonical(words[0])))
		}
	}
	return names
}

func parseSerial(t *netparse.Table, output string) string {
	chassis := false
	for line, words := range t.Rows(output) {
		if words[0] == "NAME:" {
			chassis = strings.Contains(line, `NAME: "Chassis"`)
		} else if chassis && words[0] == "PID:" {
			return netparse.After(words, "SN:")
		}
	}
	return ""
}

// Environment implements drivers.EnvironmentGetter. Fans and supplies are NAPALM's placeholders, named "invalid".
func (d *Driver) Environment(ctx context.Context) (drivers.Environment, error) {
	const command = "show system resources"
	env, err := nexus.Parse(ctx, d.shell, command, parseResources)
	if err != nil {
		return env, err
	}
	if env.Memory.AvailableRAM == 0 {
		return env, fmt.Errorf("%q says nothing of the memory", command)
	}
	env.Fans.Set("invalid", drivers.Fan{Status: true})
	env.Power.Set("invalid", drivers.PowerSupply{Status: true, Capacity: -1, Output: -1})
	env.Temperature, err = nexus.Parse(ctx, d.shell, "show environment temperature", parseTemperatures)
	return env, nexus.UnlessFeatureIsOff(err) // A virtual switch has no sensors.
}

func parseResources(t *netparse.Table, output string) (env drivers.Environment) {
	env.CPU.Set(drivers.Named("0"), drivers.CPU{Usage: -1})
	for line, words := range t.Rows(output) {
		if core, ok := strings.CutPrefix(words[0], "CPU"); ok && core != "" && strings.Contains(line, " states") {
			idle := t.Float(strings.TrimSuffix(netparse.After(words, "kernel,"), "%"))
			env.CPU.Set(drivers.Named(core), drivers.CPU{Usage: netparse.Round(100-idle, 2)})
		} else if strings.Contains(line, "Memory usage:") {
			kilobytes := func(before string) int { return t.Int(strings.TrimSuffix(netparse.After(words, before), "K")) }
			env.Memory = drivers.Memory{AvailableRAM: kilobytes("usage:"), UsedRAM: kilobytes("total,")}
		}
	}
	return env
}

// parseTemperatures reads from the right, since a sensor's name may have spaces, and a status too.
func parseTemperatures(t *netparse.Table, output string) (sensors drivers.Table[string, drivers.Temperature]) {
	for line, words := range t.Rows(output) {
		if !isDigit(line[0]) {
			continue
		}
		last := len(words) - 1
		for last > 0 && !isDigit(words[last][len(words[last])-1]) {
			last--
		}
		if last < 4 {
			t.Fail()
			break
		}
		major, minor, now := t.Float(words[last-2]), t.Float(words[last-1]), t.Float(words[last])
		name := strings.Join(words[1:last-2], " ") + "-" + words[0]
		sensors.Set(name, drivers.Temperature{Temperature: now, IsAlert: now >= minor, IsCritical: now >= major})
	}
	return sensors
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// NTPPeers implements drivers.NTPPeersGetter. As in NAPALM, it lists the servers too.
func (d *Driver) NTPPeers(ctx context.Context) (drivers.Table[string, struct{}], error) {
	return nexus.Parse(ctx, d.shell, "show ntp peers", parseTimeSources[struct{}])
}

// NTPServers implements drivers.NTPServersGetter. As in NAPALM, it lists the peers too.
func (d *Driver) NTPServers(ctx context.Context) (drivers.Table[string, drivers.NTPServer], error) {
	return nexus.Parse(ctx, d.shell, "show ntp peers", parseTimeSources[drivers.NTPServer])
}

func parseTimeSources[V any](t *netparse.Table, output string) (sources drivers.Table[string, V]) {
	for _, words := range t.Rows(output) {
		if len(words) > 1 && (words[1] == "Server" || words[1] == "Peer") {
			sources.At(words[0])
		} else if netparse.IsIP(words[0]) {
			t.Fail()
		}
	}
	return sources
}
