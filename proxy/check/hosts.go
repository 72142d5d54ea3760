package check

import (
	"slices"

	"saltgate/proxy/call"
)

// Fleet is the kinds of minion that the trees are for. Commands and paths that
// a network device is refused are a Linux host's own.
type Fleet struct{ Linux, Devices bool }

// Add notes a minion of a proxy type.
func (f *Fleet) Add(proxytype string) {
	f.Linux = f.Linux || proxytype == "linux"
	f.Devices = f.Devices || proxytype != "linux" && proxytype != "deltaproxy"
}

// onGateway reports something that only a network device is refused.
func (f file) onGateway(line int, format string, args ...any) {
	f.report(line, format, args...)
	f.found[len(f.found)-1].unlessLinux = true
}

// uses notes that a file is for network devices, if a Linux host lacks one of its functions.
func (f file) uses(fn *call.Func) {
	if linux, err := f.pool.Platforms.Find("linux"); err == nil && fn.Supports != nil && !fn.Supports(linux) {
		f.forDevices[f.path] = true
	}
}

var deviceStates = []string{"netconfig", "netntp", "netsnmp", "netusers", "probes", "junos", "rest", "restconf", "snmp"}

// mayBeLinux reports a finding that does not hold if its file is for Linux hosts, as it may be.
func (c *Checker) mayBeLinux(f Finding) bool {
	return f.unlessLinux && c.Fleet.Linux && !c.forDevices[f.File]
}

// Findings returns all so far, by file and line.
func (c *Checker) Findings() []Finding { return slices.DeleteFunc(c.sorted(), c.mayBeLinux) }

// Doubts returns what is allowed only if no network device gets its file.
func (c *Checker) Doubts() []Finding {
	return slices.DeleteFunc(c.sorted(), func(f Finding) bool { return !c.mayBeLinux(f) })
}
