package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/procfs"
)

// userHZ is the unit of CPU time in /proc on every Linux platform.
const userHZ = 100

// proxies collects what each proxy on this host takes, saltgate or stock.
type proxies struct {
	proc                                       procfs.FS
	info, memory, cpu, files, start, processes *prometheus.Desc
}

// Proxies returns the metrics of every proxy that runs on this host.
func Proxies(procPath string) (prometheus.Gatherer, error) {
	proc, err := procfs.NewFS(procPath)
	if err != nil {
		return nil, err
	}
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(namespace+"_proxy_"+name, help, append([]string{"proxyid"}, labels...), nil)
	}
	registry := prometheus.NewRegistry()
	return registry, registry.Register(&proxies{
		proc:      proc,
		info:      describe("info", "1 for the program that runs the proxy.", "program"),
		memory:    describe("resident_memory_bytes", "Resident memory of the proxy and its children."),
		cpu:       describe("cpu_seconds_total", "User and system CPU time of the proxy and its children, ended ones too."),
		files:     describe("open_fds", "Open files of those of the proxy's processes that the exporter may look at."),
		start:     describe("start_time_seconds", "When the proxy started, in Unix time."),
		processes: describe("processes", "The proxy's processes."),
	})
}

func (p *proxies) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{p.info, p.memory, p.cpu, p.files, p.start, p.processes} {
		out <- desc
	}
}

// process is one of the host's. id and program are empty unless its command line starts a proxy.
type process struct {
	procfs.Proc
	stat        procfs.ProcStat
	id, program string
}

type usage struct {
	program                              string
	memory, cpu, files, start, processes float64
}

func (p *proxies) Collect(metrics chan<- prometheus.Metric) {
	all, err := p.processesByID()
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(p.info, err)
	}
	used := map[string]*usage{}
	for _, proc := range all {
		// The outermost proxy counts, and the walk is bounded in case an id was reused while reading.
		var root *process
		for up, steps := proc, 0; up != nil && steps < len(all); up, steps = all[up.stat.PPID], steps+1 {
			if up.id != "" {
				root = up
			}
		}
		if root == nil {
			continue
		}
		if used[root.id] == nil {
			start, _ := root.stat.StartTime()
			used[root.id] = &usage{program: root.program, start: start}
		}
		used[root.id].add(proc)
	}
	out := series(metrics)
	for id, u := range used {
		out.gauge(p.info, 1, id, u.program)
		out.gauge(p.memory, u.memory, id)
		out.counter(p.cpu, u.cpu, id)
		out.gauge(p.files, u.files, id)
		out.gauge(p.start, u.start, id)
		out.gauge(p.processes, u.processes, id)
	}
}

func (u *usage) add(p *process) {
	files, _ := p.FileDescriptorsLen()
	u.memory += float64(p.stat.ResidentMemory())
	u.cpu += p.stat.CPUTime() + float64(p.stat.CUTime+p.stat.CSTime)/userHZ
	u.files += float64(files)
	u.processes++
}

func (p *proxies) processesByID() (map[int]*process, error) {
	procs, err := p.proc.AllProcs()
	all := make(map[int]*process, len(procs))
	for _, proc := range procs {
		// One that has ended since the listing is passed over.
		if stat, err := proc.Stat(); err == nil {
			id, program := proxyOf(proc)
			all[proc.PID] = &process{proc, stat, id, program}
		}
	}
	return all, err
}
