package metrics

import (
	"cmp"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"saltgate/devices"
	"saltgate/proxy"
)

// gauges collects the series that describe a gateway's state.
type gauges struct {
	status func() proxy.Status
	all    []*prometheus.Desc

	minions, devices, sessions, running, queued       *prometheus.Desc
	unready, up, lastError, reconnects, busy          *prometheus.Desc
	connected, roundTrip, waiting, publications, kept *prometheus.Desc
	traps, trapsDropped                               *prometheus.Desc
}

func newGauges(status func() proxy.Status) *gauges {
	g := &gauges{status: status}
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		desc := prometheus.NewDesc(namespace+"_"+name, help, labels, nil)
		g.all = append(g.all, desc)
		return desc
	}
	g.minions = describe("minions", "Minions by state.", "state")
	g.devices = describe("devices", "Devices by state.", "state")
	g.sessions = describe("device_sessions", "Devices that are logged in to.")
	g.running = describe("jobs_running", "Jobs that have arrived and not yet returned.")
	g.queued = describe("device_queue_depth", "Jobs that are waiting for their device, over all devices.")
	g.unready = describe("minion_unready", "1 for each minion that is pending, rejected or failed.", "minion", "state")
	g.up = describe("device_up", "Whether the device answers.", "minion", "platform")
	g.lastError = describe("device_last_error", "1 for the kind of the device's last failure, if it has had one.", "minion", "kind")
	g.reconnects = describe("device_reconnects_total", "Logins to the device after the first.", "minion")
	g.busy = describe("device_busy_seconds_total", "Time for which jobs have had the device.", "minion")
	g.connected = describe("master_connected", "Whether jobs can arrive from the master.", "master")
	g.roundTrip = describe("master_round_trip_seconds", "The network's share of a request's time.", "master")
	g.waiting = describe("master_requests_waiting", "Requests that are in flight or waiting for their turn.", "master")
	g.publications = describe("master_publications_total", "Jobs received from the master, whatever their target.", "master")
	g.kept = describe("returns_kept", "Returns that are waiting for a master to come back.")
	g.traps = describe("traps_total", "SNMP traps and informs that became events.")
	g.trapsDropped = describe("traps_dropped_total", "SNMP traps and informs that did not become events.", "reason")
	return g
}

func (g *gauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range g.all {
		out <- desc
	}
}

// series sends values to one scrape.
type series chan<- prometheus.Metric

func (s series) send(desc *prometheus.Desc, kind prometheus.ValueType, v float64, labels []string) {
	for i, label := range labels {
		labels[i] = strings.ToValidUTF8(label, "?")
	}
	s <- prometheus.MustNewConstMetric(desc, kind, v, labels...)
}

func (s series) gauge(desc *prometheus.Desc, v float64, labels ...string) {
	s.send(desc, prometheus.GaugeValue, v, labels)
}

func (s series) counter(desc *prometheus.Desc, v float64, labels ...string) {
	s.send(desc, prometheus.CounterValue, v, labels)
}

func (g *gauges) Collect(metrics chan<- prometheus.Metric) {
	out, status := series(metrics), g.status()
	for _, to := range status.Link.Masters {
		out.gauge(g.connected, one(to.Connected), to.Address)
		out.gauge(g.roundTrip, to.RoundTrip.Seconds(), to.Address)
		out.gauge(g.waiting, float64(to.Requests), to.Address)
		out.counter(g.publications, float64(to.Publications), to.Address)
	}
	out.gauge(g.kept, float64(status.Link.KeptReturns))
	if status.Traps.Dropped != nil {
		out.counter(g.traps, float64(status.Traps.Delivered))
	}
	for reason, count := range status.Traps.Dropped {
		out.counter(g.trapsDropped, float64(count), string(reason))
	}

	minions, reached := map[proxy.State]float64{}, map[devices.State]float64{}
	var sessions, running, queued float64
	for _, m := range status.Minions {
		minions[m.State]++
		running += float64(len(m.Jobs))
		if m.State == proxy.Pending || m.State == proxy.Rejected || m.State == proxy.Failed {
			out.gauge(g.unready, 1, m.ID, string(m.State))
		}
		if m.Platform != "" {
			reached[m.Device.State]++
			sessions += one(m.Device.Connected)
			queued += float64(m.Device.Queued)
			g.device(out, m)
		}
	}
	for _, state := range proxy.States {
		out.gauge(g.minions, minions[state], string(state))
	}
	for _, state := range []devices.State{devices.Untried, devices.Up, devices.Down} {
		out.gauge(g.devices, reached[state], string(state))
	}
	out.gauge(g.sessions, sessions)
	out.gauge(g.running, running)
	out.gauge(g.queued, queued)
}

func (g *gauges) device(out series, m proxy.MinionStatus) {
	if m.Device.State != devices.Untried {
		out.gauge(g.up, one(m.Device.State == devices.Up), m.ID, m.Platform)
	}
	if m.Device.LastError != nil {
		out.gauge(g.lastError, 1, m.ID, strings.ReplaceAll(cmp.Or(string(m.Device.Kind), "other"), " ", "_"))
	}
	out.counter(g.reconnects, float64(m.Device.Reconnects), m.ID)
	out.counter(g.busy, m.Device.Busy.Seconds(), m.ID)
}

func one(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
