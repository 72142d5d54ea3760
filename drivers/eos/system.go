package eos

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
)

// Facts implements drivers.FactsGetter.
func (d *Driver) Facts(ctx context.Context) (drivers.Facts, error) {
	replies, err := d.showAll(ctx, "show version", "show hostname", "show interfaces")
	if err != nil {
		return drivers.Facts{}, err
	}
	version, names := replies[0], replies[1]
	ports := slices.DeleteFunc(replies[2].Object("interfaces").Keys(), func(name string) bool { return strings.Contains(name, ".") })
	slices.SortFunc(ports, netparse.CompareNatural)
	facts := drivers.Facts{
		Uptime:        float64(time.Now().UnixMicro())/1e6 - version.Float("bootupTimestamp"),
		Vendor:        "Arista",
		OSVersion:     version.Text("internalVersion"),
		SerialNumber:  version.Text("serialNumber"),
		Model:         version.Text("modelName"),
		Hostname:      names.Text("hostname"),
		FQDN:          names.Text("fqdn"),
		InterfaceList: ports,
	}
	return facts, firstError(replies)
}

// Config implements drivers.ConfigGetter.
func (d *Driver) Config(ctx context.Context, q drivers.ConfigQuery) (config drivers.Config, err error) {
	if err := q.OnlyText(); err != nil {
		return config, err
	}
	var full, sanitized string
	if q.Full {
		full = " all"
	}
	if q.Sanitized {
		sanitized = " sanitized"
	}
	b := batch{text: true}
	var into []*string
	ask := func(wanted bool, line string, part *string) {
		if wanted {
			b.commands, into = append(b.commands, command{line: line}), append(into, part)
		}
	}
	ask(q.Wants("startup"), "show startup-config", &config.Startup)
	ask(q.Wants("running"), "show running-config"+full+sanitized, &config.Running)
	ask(q.Wants("candidate") && d.loaded, "show session-config named "+d.session+sanitized, &config.Candidate)
	if len(into) == 0 {
		return config, nil
	}
	results, err := d.run(ctx, b)
	for i, result := range results {
		*into[i] = result.output
	}
	if q.Sanitized {
		// The switch hides the secrets of the other two itself.
		config.Startup = netparse.Sanitize(config.Startup)
	}
	return config, err
}

// Environment implements drivers.EnvironmentGetter.
func (d *Driver) Environment(ctx context.Context) (env drivers.Environment, err error) {
	model, err := read(ctx, d, "show version", func(reply jsonreply.Object, model *string) { *model = strings.ToLower(reply.Text("modelName")) })
	if err != nil {
		return env, err
	}
	lines := []string{"show system environment cooling", "show system environment temperature"}
	if model != "veos" && model != "veos-lab" && model != "ceoslab" {
		lines = append(lines, "show system environment power")
	}
	replies, err := d.showAll(ctx, lines...)
	if err != nil {
		return env, err
	}
	for slot := range replies[0].List("fanTraySlots") {
		env.Fans.Set(slot.Text("label"), drivers.Fan{Status: slot.Is("status", "ok")})
	}
	for _, kind := range []string{"cardSlots", "powerSupplySlots"} {
		for slot := range replies[1].List(kind) {
			readSensors(slot, &env)
		}
	}
	readSensors(replies[1], &env)
	for _, power := range replies[2:] {
		for name, supply := range power.Members("powerSupplies") {
			env.Power.Set(name, drivers.PowerSupply{
				Status:   !supply.Has("state") || supply.Is("state", "ok"),
				Capacity: supply.FloatOr("capacity", -1),
				Output:   supply.FloatOr("outputPower", -1),
			})
		}
	}
	if err := firstError(replies); err != nil {
		return env, err
	}
	top, err := d.text(ctx, showTop)
	if err != nil {
		return env, err
	}
	return env, parseTop(top, &env)
}

func readSensors(holder jsonreply.Object, env *drivers.Environment) {
	for sensor := range holder.List("tempSensors") {
		now := sensor.FloatOr("currentTemperature", 0)
		env.Temperature.Set(sensor.Text("name"), drivers.Temperature{
			Temperature: now,
			IsAlert:     now > sensor.Float("overheatThreshold"),
			IsCritical:  now > sensor.Float("criticalThreshold"),
		})
	}
}

const showTop = "show processes top once"

var topFigure = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+(?:\.\d+)?)[k%+ ]*(id|total|used)\b`) })

// parseTop reads the summary of top, whose units and order of figures vary with the release.
func parseTop(output string, env *drivers.Environment) error {
	figures := map[string]float64{}
	scale := 1.0
	for line := range netparse.Lines(output) {
		label, rest, _ := strings.Cut(line, ":")
		if label = strings.TrimSpace(label); !strings.HasSuffix(label, "Cpu(s)") && !strings.HasSuffix(label, "Mem") {
			continue
		}
		for _, match := range topFigure().FindAllStringSubmatch(rest, -1) {
			figures[match[2]], _ = strconv.ParseFloat(match[1], 64) // The pattern lets only numbers through.
		}
		if strings.HasSuffix(label, "Mem") {
			scale = max(1, map[string]float64{"MiB Mem": 1 << 10, "GiB Mem": 1 << 20}[label])
			break
		}
	}
	if len(figures) != 3 {
		return fmt.Errorf("cannot read the processor's and memory's use from %q: %.400q", showTop, output)
	}
	env.CPU.Set(drivers.Numbered(0), drivers.CPU{Usage: netparse.Round(100-figures["id"], 1)})
	env.Memory = drivers.Memory{AvailableRAM: int(figures["total"] * scale), UsedRAM: int(figures["used"] * scale)}
	return nil
}

// Users implements drivers.UsersGetter.
func (d *Driver) Users(ctx context.Context) (drivers.Table[string, drivers.User], error) {
	return read(ctx, d, "show users accounts", func(reply jsonreply.Object, users *drivers.Table[string, drivers.User]) {
		for name, account := range reply.Maybe().Members("users") {
			account = account.Maybe()
			user := drivers.User{Level: account.Int("privLevel"), Password: account.Text("secret")}
			if account.Has("role") {
				user.Role = new(account.Text("role"))
			}
			if key := account.Text("sshAuthorizedKey"); key != "" {
				user.SSHKeys = []string{key}
			}
			users.Set(name, user)
		}
	})
}

// SNMPInformation implements drivers.SNMPGetter.
func (d *Driver) SNMPInformation(ctx context.Context) (info drivers.SNMPInformation, err error) {
	replies, err := d.showAll(ctx, "show snmp v2-mib chassis", "show snmp v2-mib location", "show snmp v2-mib contact")
	if err != nil {
		return info, err
	}
	info.ChassisID = replies[0].Maybe().Text("chassisId")
	info.Location = strings.Trim(replies[1].Maybe().Text("location"), `"`)
	info.Contact = strings.Trim(replies[2].Maybe().Text("contact"), `"`)
	if err := firstError(replies); err != nil {
		return info, err
	}
	config, err := d.text(ctx, "show running-config | section snmp-server community")
	info.Community = parseCommunities(config)
	return info, err
}

// parseCommunities reads "snmp-server community NAME [view VIEW] [ro|rw] [ipv6 ACL] [ACL]".
func parseCommunities(config string) (communities drivers.Table[string, drivers.SNMPCommunity]) {
	for line := range netparse.Lines(config) {
		words := strings.Fields(line)
		if !strings.HasPrefix(line, "snmp-server community ") || len(words) < 3 {
			continue
		}
		community := communities.At(words[2])
		for i := 3; i < len(words); i++ {
			switch words[i] {
			case "view", "ipv6", "context":
				i++
			case "ro", "rw":
				community.Mode = words[i]
			default:
				community.ACL = words[i]
			}
		}
	}
	return communities
}
