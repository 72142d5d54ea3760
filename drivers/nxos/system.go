package nxos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
	"saltgate/drivers/nxos/nexus"
)

func (d *Driver) showAll(ctx context.Context, commands ...string) ([]jsonreply.Object, error) {
	replies := make([]jsonreply.Object, len(commands))
	for i, command := range commands {
		var err error
		if replies[i], err = d.api.JSON(ctx, command); err != nil {
			return nil, err
		}
	}
	return replies, nil
}

// Facts implements drivers.FactsGetter.
func (d *Driver) Facts(ctx context.Context) (drivers.Facts, error) {
	serial, err := nexus.Serial(ctx, d.api)
	if err != nil {
		return drivers.Facts{}, err
	}
	replies, err := d.showAll(ctx, "show version", "show interface", "show hostname")
	if err != nil {
		return drivers.Facts{}, err
	}
	version := replies[0].Maybe()
	hours := version.Int("kern_uptm_days")*24 + version.Int("kern_uptm_hrs")
	facts := drivers.Facts{
		Vendor: "Cisco", SerialNumber: serial, Model: version.Text("chassis_id"), Hostname: version.Text("host_name"),
		OSVersion: cmp.Or(version.Text("sys_ver_str"), version.Text("kickstart_ver_str"), version.Text("nxos_ver_str")),
		Uptime:    float64((hours*60+version.Int("kern_uptm_mins"))*60 + version.Int("kern_uptm_secs")),
		FQDN:      replies[2].Maybe().Text("hostname"),
	}
	for row := range nexus.Rows(replies[1], "interface") {
		facts.InterfaceList = append(facts.InterfaceList, row.Text("interface"))
	}
	return facts, errors.Join(version.Err(), replies[1].Err(), replies[2].Err())
}

// Environment implements drivers.EnvironmentGetter.
func (d *Driver) Environment(ctx context.Context) (env drivers.Environment, _ error) {
	replies, err := d.showAll(ctx, "show environment", "show processes cpu", "show processes memory shared")
	if err != nil {
		return env, err
	}
	hardware, cpu, memory := replies[0], replies[1], replies[2]
	for row := range suffixedRows(hardware.Object("powersup"), "psinfo") {
		number := cmp.Or(row.Maybe().Text("psnum"), strconv.Itoa(env.Power.Len()+1))
		env.Power.Set(number, powerSupply(row))
	}
	for row := range nexus.Rows(hardware.Object(suffixed(hardware, "fandetails")), "faninfo") {
		if name := row.Text("fanname"); !strings.Contains(name, "PS") {
			env.Fans.Set(name, drivers.Fan{Status: isOK(row, "fanstatus")})
		}
	}
	readSensors(hardware, &env)
	idle := cpu.FloatOr("idle_percent", -1)
	if idle < 0 {
		idle = cpu.Object("TABLE_cpu_util").Object("ROW_cpu_util").Float("idle_percent")
	}
	env.CPU.Set(drivers.Numbered(0), drivers.CPU{Usage: netparse.Round(100-idle, 2)})
	shared := memory.Object("TABLE_process_tag").Object("ROW_process_tag")
	env.Memory.AvailableRAM = 1000 * shared.Int("process-memory-share-total-shm-avail")
	env.Memory.UsedRAM = 1000 * shared.Int("process-memory-share-total-shm-used")
	return env, errors.Join(hardware.Err(), cpu.Err(), memory.Err())
}

// suffixed returns a field's full name, since some models add their own to it, as in fandetails_3k.
func suffixed(o jsonreply.Object, name string) string {
	for _, key := range o.Keys() {
		if strings.HasPrefix(key, name) {
			return key
		}
	}
	return name
}

// suffixedRows is nexus.Rows where the table's name and the rows' may each have a suffix of its own.
func suffixedRows(o jsonreply.Object, name string) iter.Seq[jsonreply.Object] {
	return func(yield func(jsonreply.Object) bool) {
		for table := range o.Maybe().List(suffixed(o, "TABLE_"+name)) {
			for row := range table.Maybe().List(suffixed(table, "ROW_"+name)) {
				if !yield(row) {
					return
				}
			}
		}
	}
}

func isOK(row jsonreply.Object, key string) bool {
	return !row.Has(key) || strings.EqualFold(strings.TrimSpace(row.Text(key)), "ok")
}

func powerSupply(row jsonreply.Object) drivers.PowerSupply {
	row = row.Maybe()
	// An empty bay has dashes or N/A in place of figures.
	watts := func(text string) float64 {
		if figure, err := strconv.ParseFloat(strings.Trim(text, " W"), 64); err == nil {
			return figure
		}
		return -1
	}
	model := row.Text("psmodel") // It ends in the capacity, as N2200-PAC-400W does.
	return drivers.PowerSupply{
		Status:   isOK(row, suffixed(row, "ps_status")),
		Output:   watts(cmp.Or(row.Text("watts"), row.Text("actual_out"))),
		Capacity: watts(cmp.Or(row.Text("tot_capa"), model[strings.LastIndexByte(model, '-')+1:])),
	}
}

// readSensors numbers the sensors of module 1 in turn, and the others only where their names would clash, as NAPALM's keys are.
func readSensors(hardware jsonreply.Object, env *drivers.Environment) {
	number := 0
	for row := range nexus.Rows(hardware, "tempinfo") {
		module, sensor := strings.TrimSpace(row.Text("tempmod")), strings.TrimRight(row.Text("sensor"), " ")
		if number++; module != "1" {
			number = 1
		}
		name := func() string { return fmt.Sprintf("%s-%d %s", module, number, sensor) }
		for env.Temperature.Find(name()) != nil {
			number++
		}
		now := row.Float("curtemp")
		env.Temperature.Set(name(), drivers.Temperature{Temperature: now, IsAlert: !isOK(row, "alarmstatus"), IsCritical: now > row.Float("majthres")})
	}
}

// NTPPeers implements drivers.NTPPeersGetter.
func (d *Driver) NTPPeers(ctx context.Context) (drivers.Table[string, struct{}], error) {
	return timeSources[struct{}](ctx, d, "Peer")
}

// NTPServers implements drivers.NTPServersGetter.
func (d *Driver) NTPServers(ctx context.Context) (drivers.Table[string, drivers.NTPServer], error) {
	return timeSources[drivers.NTPServer](ctx, d, "Server")
}

func timeSources[V any](ctx context.Context, d *Driver, kind string) (sources drivers.Table[string, V], _ error) {
	err := nexus.EachRow(ctx, d.api, "show ntp peers", "peers", func(row jsonreply.Object) {
		if strings.TrimSpace(row.Maybe().Text("serv_peer")) == kind {
			sources.At(timeSource(row.Text("PeerIPAddress")))
		}
	})
	return sources, err
}

// timeSource is an address, or else a host's name.
func timeSource(text string) string {
	text = strings.TrimSpace(text)
	if address, err := netparse.IP(text); err == nil {
		return address
	}
	return text
}

// NTPStats implements drivers.NTPStatsGetter.
func (d *Driver) NTPStats(ctx context.Context) (associations []drivers.NTPAssociation, _ error) {
	err := nexus.EachRow(ctx, d.api, "show ntp peer-status", "peersstatus", func(row jsonreply.Object) {
		remote := timeSource(row.Text("remote"))
		associations = append(associations, drivers.NTPAssociation{
			Remote: remote, ReferenceID: remote, Synchronized: row.Maybe().Is("syncmode", "*"),
			Stratum: row.Int("st"), HostPoll: row.Int("poll"), Reachability: row.Int("reach"), Delay: row.Float("delay"),
		})
	})
	return associations, err
}
