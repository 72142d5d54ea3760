package sim

import (
	"fmt"
	"strings"

	"saltgate/devices/sim"
)

const ntpAssociations = `
     remote           refid      st t when poll reach   delay   offset  jitter
==============================================================================
*192.0.2.123     .GPS.            1 -   26   64  377    1.250   -0.125   0.062
 192.0.2.122     .INIT.          16 -    - 1024    0    0.000    0.000 4000.00
`

func (m *machine) hostname() string { return m.running().value("system host-name") }

func (m *machine) software() string {
	return el("software-information", leaves("host-name", m.hostname(), "product-model", model, "product-name", model, "junos-version", release))
}

func (m *machine) system(rpc *node) (string, bool) {
	switch rpc.Name {
	case "command":
		return m.command(rpc), true
	case "get-software-information":
		if rpc.Attr("format") == "text" {
			return m.version("text"), true
		}
		return m.software(), true
	case "get-chassis-inventory":
		return el("chassis-inventory", el("chassis", leaves("name", "Chassis", "serial-number", m.Serial, "description", strings.ToUpper(model)))), true
	case "get-system-uptime-information":
		return el("system-uptime-information", el("current-time", leaves(timed("date-time", m.Now().Unix()), "now")),
			el("system-booted-time", leaves(timed("time-length", 86400+int64(m.Now().Sub(m.Booted()).Seconds())), "1d"))), true
	case "get-route-engine-information":
		return el("route-engine-information", el("route-engine", leaves(
			"slot", 0, "mastership-state", "master", "status", "OK", "memory-dram-size", "2048 MB", "memory-buffer-utilization", 37,
			"cpu-idle", 93, "model", "EX4300-48T", "up-time", "1 day", "last-reboot-reason", "Router rebooted after a normal shutdown."))), true
	case "get-environment-information":
		return el("environment-information",
			el("environment-item", leaves("name", "FPC 0 Power Supply 0", "class", "Power", "status", "OK")),
			el("environment-item", leaves("name", "FPC 0 Power Supply 1", "status", "Absent")),
			el("environment-item", leaves("name", "FPC 0 CPU", "class", "Temp", "status", "OK", `temperature junos:celsius="41"`, "41 degrees C")),
			el("environment-item", leaves("name", "FPC 0 Fan 1", "class", "Fans", "status", "OK"))), true
	case "get-temperature-threshold-information":
		return el("temperature-threshold-information", el("temperature-threshold", leaves("name", "FPC 0 CPU", "yellow-alarm", 80, "red-alarm", 95))), true
	case "get-power-usage-information-detail":
		return el("power-usage-information"), true
	case "file-list":
		return el(fmt.Sprintf(`directory-list root-path="/var/home/%s/"`, escaper.Replace(m.User)), el("directory")), true
	case "file-show":
		if name := rpc.Text("filename"); name != "/etc/hosts.junos" {
			return failure("could not resolve file: " + name), true
		}
		return leaves("file-content", "\n128.0.0.1 master\n128.0.0.4 re0 # the first routing engine\n"), true
	case "request-shell-execute":
		return leaves("output", "\n0\n"), true
	case "ping":
		return ping(rpc.Text("host"), rpc.Int("count", 5)), true
	}
	return "", false
}

func (m *machine) version(format string) string {
	switch format {
	case "text":
		return leaves("output", fmt.Sprintf("\nHostname: %s\nModel: %s\nJunos: %s\n", m.hostname(), model, release))
	case "json":
		return fmt.Sprintf(`{"software-information": [{"host-name": [{"data": %q}]}]}`, escaper.Replace(m.hostname()))
	}
	return m.software()
}

// command ignores the pipes that filter text, as Junos does over NETCONF.
func (m *machine) command(rpc *node) string {
	line, pipes, _ := strings.Cut(rpc.Text(""), "|")
	if strings.Contains(pipes, "display xml rpc") {
		return ""
	}
	type handler func(args []string) string
	run, args, found := sim.Commands[handler]{
		"show version ...": func([]string) string { return m.version(rpc.Attr("format")) },
		"show configuration": func([]string) string {
			text := m.running().text()
			if strings.Contains(pipes, "display set") {
				text = m.running().setCommands()
			}
			return el("configuration-information", leaves("configuration-output", "\n"+text))
		},
		"show chassis hardware":     func([]string) string { return leaves("output", "\nChassis    "+m.Serial+"\n") },
		"show ntp associations ...": func([]string) string { return leaves("output", ntpAssociations) },
		"clear arp":                 func([]string) string { return leaves("output", "\ndeleted\n") },
		"ping * ...": func(args []string) string {
			count := 5
			_, after, _ := strings.Cut(args[1], "count ")
			_, _ = fmt.Sscan(after, &count) // With none, it stays.
			return ping(args[0], count)
		},
		"traceroute * ...": func(args []string) string { return traceroute(args[0]) },
	}.Find(line)
	if !found {
		words := strings.Fields(line + " <eol> <eol>")
		if words[0] == "show" {
			return unknown(words[1])
		}
		return unknown(words[0])
	}
	return run(args)
}

func ping(host string, count int) string {
	const most = 1000
	count = min(count, most)
	return el("ping-results", leaves("target-host", host, "target-ip", host),
		each(count, func(i int) string {
			return el("probe-result", leaves("probe-index", i+1), "<probe-success/>", leaves("ip-address", host, "rtt", 1250))
		}),
		el("probe-results-summary", leaves("probes-sent", count, "responses-received", count, "packet-loss", 0,
			"rtt-minimum", 1250, "rtt-maximum", 1250, "rtt-average", 1250, "rtt-stddev", 0)), "<ping-success/>")
}

func traceroute(host string) string {
	return el("traceroute-results", leaves("target-host", host), el("hop", leaves("ttl-value", 1), each(3, func(i int) string {
		if i == 1 {
			return el("probe-result", leaves("probe-index", i+1), "<probe-failure/>")
		}
		return el("probe-result", leaves("probe-index", i+1, "ip-address", host, "host-name", host, "rtt", 900+i))
	})), "<traceroute-success/>")
}
