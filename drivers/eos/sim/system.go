package sim

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"saltgate/devices/sim"
	"saltgate/drivers/netparse"
)

const model = "DCS-7050SX3-48YC8"

func (s *shell) showVersion([]string) reply {
	internal := s.version + "-38195967"
	return reply{
		data: object{
			"mfgName": "Arista", "modelName": model, "serialNumber": s.Serial, "systemMacAddress": sim.MAC(0).String(),
			"version": s.version, "internalVersion": internal, "architecture": "x86_64",
			"bootupTimestamp": float64(s.Booted().UnixMilli()) / 1000, "uptime": s.Now().Sub(s.Booted()).Seconds(),
		},
		text: fmt.Sprintf("Arista %s\nSerial number: %s\nSystem MAC address: %s\n\nSoftware image version: %s\nInternal build version: %s\n",
			model, s.Serial, sim.DottedMAC(0), s.version, internal),
	}
}

func (s *shell) showHostname([]string) reply {
	name := s.hostname()
	fqdn := name
	if domain, ok := s.running.Value("dns domain"); ok {
		fqdn += "." + domain
	}
	return reply{data: object{"hostname": name, "fqdn": fqdn}, text: "Hostname: " + name + "\nFQDN:     " + fqdn + "\n"}
}

func (s *shell) showClock([]string) reply {
	return reply{data: object{"utcTime": s.Now().Unix(), "timezone": "UTC"}, text: s.Now().UTC().Format(time.ANSIC) + "\nTimezone: UTC\n"}
}

func (*shell) showCooling([]string) reply {
	return reply{data: object{"fanTraySlots": []object{{"label": "1", "status": "ok"}, {"label": "2", "status": "notInserted"}}}}
}

func (*shell) showTemperature([]string) reply {
	sensor := func(name string, degrees float64) []object {
		return []object{{"name": name, "currentTemperature": degrees, "overheatThreshold": 65.0, "criticalThreshold": 75.0}}
	}
	return reply{data: object{
		"tempSensors": sensor("TempSensor1", 38.5), "cardSlots": []object{},
		"powerSupplySlots": []object{{"relPos": "1", "tempSensors": sensor("TempSensorP1/1", 66.25)}},
	}}
}

func (*shell) showPower([]string) reply {
	return reply{data: object{"powerSupplies": object{
		"1": object{"state": "ok", "capacity": json.Number("500.0"), "outputPower": 71.5}, "2": object{"state": "powerLoss", "capacity": json.Number("500.0")},
	}}}
}

func (*shell) showTop([]string) reply {
	return reply{text: `top - 10:00:00 up 1 day,  0 users,  load average: 0.40, 0.35, 0.30
Tasks: 301 total,   1 running, 300 sleeping,   0 stopped,   0 zombie
%Cpu(s):  6.1 us,  1.2 sy,  0.0 ni, 92.3 id,  0.0 wa,  0.3 hi,  0.1 si,  0.0 st
MiB Mem :   7956.5 total,   3108.2 free,   2210.7 used,   2637.6 buff/cache
MiB Swap:      0.0 total,      0.0 free,      0.0 used.   5301.1 avail Mem
`}
}

func (s *shell) showUsers([]string) reply {
	users := object{}
	for name, node := range s.running.Under("username") {
		name, rest, _ := strings.Cut(name, " ")
		user, known := users[name].(object)
		if !known {
			user = object{"username": name, "privLevel": 1}
			users[name] = user
		}
		words := strings.Fields(node.Text())
		if level, err := strconv.Atoi(netparse.After(words, "privilege")); err == nil {
			user["privLevel"] = level
		}
		if role := netparse.After(words, "role"); role != "" {
			user["role"] = role
		}
		if kind, key, _ := strings.Cut(rest, " "); kind == "ssh-key" || kind == "sshkey" {
			user["sshAuthorizedKey"] = key
		}
	}
	return reply{data: object{"users": users}}
}

func (s *shell) showSNMP(args []string) reply {
	key, setting := args[0], args[0]
	if key == "chassis" {
		key, setting = "chassisId", "chassis-id"
	}
	text, ok := s.running.Value("snmp-server " + setting)
	if !ok && key == "chassisId" {
		text = s.Serial
	}
	return reply{data: object{key: text}}
}

func (s *shell) showNTP([]string) reply {
	text := "     remote           refid      st t when poll reach   delay   offset  jitter\n" + strings.Repeat("=", 78) + "\n"
	mark := '*'
	for rest := range s.running.Under("ntp server") {
		words := strings.Fields(rest)
		if len(words) > 2 && words[0] == "vrf" {
			words = words[2:]
		}
		text += fmt.Sprintf("%c%-15.15s .GPS.            1 u   26   64  377    1.204   -0.040   0.105\n", mark, strings.Join(words[:min(1, len(words))], ""))
		mark = '+'
	}
	return reply{text: text}
}

func (*shell) ping(args []string) reply {
	count, err := strconv.Atoi(netparse.After(strings.Fields(args[1]), "repeat"))
	if err != nil {
		count = 5
	}
	var text strings.Builder
	fmt.Fprintf(&text, "PING %[1]s (%[1]s) 72(100) bytes of data.\n", args[0])
	for n := range min(count, 1000) {
		fmt.Fprintf(&text, "80 bytes from %s: icmp_seq=%d ttl=64 time=0.250 ms\n", args[0], n+1)
	}
	fmt.Fprintf(&text, "\n--- %s ping statistics ---\n%[2]d packets transmitted, %[2]d received, 0%% packet loss, time 1ms\n", args[0], count)
	return reply{text: text.String() + "rtt min/avg/max/mdev = 0.250/0.250/0.250/0.000 ms\n"}
}

func (*shell) traceroute(args []string) reply {
	return reply{text: fmt.Sprintf(`traceroute to %[1]s (198.51.100.9), 255 hops max, 60 byte packets
 1  gw.example.net (192.0.2.1)  0.311 ms  0.295 ms  0.287 ms
 2  * * *
 3  %[1]s (198.51.100.9)  1.502 ms *  1.468 ms
`, args[1])}
}
