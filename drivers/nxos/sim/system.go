package sim

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"saltgate/drivers/netparse"
)

func (s *shell) showVersion([]string) reply {
	up := int(s.Now().Sub(s.Booted()).Seconds())
	days, hours, minutes, seconds := up/86400, up/3600%24, up/60%60, up%60
	return reply{
		data: object{
			"chassis_id": model, "host_name": s.hostname(), "kickstart_ver_str": release, "proc_board_id": s.Serial,
			"kern_uptm_days": days, "kern_uptm_hrs": hours, "kern_uptm_mins": minutes, "kern_uptm_secs": seconds,
		},
		text: fmt.Sprintf(`Cisco Nexus Operating System (NX-OS) Software

Software
  NXOS: version %s

Hardware
  cisco %s
  Processor Board ID %s

  Device name: %s

Kernel uptime is %d day(s), %d hour(s), %d minute(s), %d second(s)
`, release, model, s.Serial, s.hostname(), days, hours, minutes, seconds),
	}
}

func (s *shell) showHostname([]string) reply {
	name := s.hostname()
	if domain, ok := s.running.Value("ip domain-name"); ok {
		name += "." + domain
	}
	return reply{data: object{"hostname": name}, text: name + " \n"}
}

func (s *shell) showHosts([]string) reply {
	text := "DNS lookup enabled\n"
	if domain, ok := s.running.Value("ip domain-name"); ok {
		text += "Default domain for vrf:default is " + domain + "\n"
	}
	return reply{text: text}
}

func (s *shell) showInventory([]string) reply {
	return reply{
		data: table("inv", []object{{"name": "Chassis", "desc": model, "serialnum": s.Serial}, {"name": "Fan 1", "desc": "Fan Module", "serialnum": "N/A"}}),
		text: fmt.Sprintf("NAME: \"Chassis\",  DESCR: %q\nPID: N9K-C93180YC-EX     ,  VID: V03 ,  SN: %s\n", model, s.Serial),
	}
}

func (*shell) showEnvironment([]string) reply {
	data := table("tempinfo", []object{
		{"tempmod": "1", "sensor": "FRONT", "majthres": "80", "minthres": "70", "curtemp": "27", "alarmstatus": "Ok"},
		{"tempmod": "1", "sensor": "CPU", "majthres": "90", "minthres": "80", "curtemp": "84", "alarmstatus": "Minor"},
	})
	data["fandetails"] = table("faninfo", []object{{"fanname": "Fan1(sys_fan1)", "fanstatus": "Ok"}, {"fanname": "Fan_in_PS1", "fanstatus": "Ok"}})
	data["powersup"] = table("psinfo", []object{
		{"psnum": 1, "psmodel": "NXA-PAC-650W-PE", "actual_out": "   98 W", "tot_capa": "  650 W", "ps_status": "Ok"},
		{"psnum": 2, "psmodel": "NXA-PAC-650W-PE", "actual_out": "    0 W", "tot_capa": "    0 W", "ps_status": "Shutdown"},
	})
	return reply{data: data, text: `Temperature:
Module   Sensor        MajorThresh   MinorThres   CurTemp     Status
--------------------------------------------------------------------
1        FRONT           80              70          27         Ok
1        CPU             90              80          84         Minor
`}
}

func (*shell) showResources([]string) reply {
	data := table("process_tag", []object{{"process-memory-share-total-shm-avail": "2100", "process-memory-share-total-shm-used": "380"}})
	data["idle_percent"] = "93.25"
	return reply{data: data, text: `CPU states  :   4.50% user,   2.25% kernel,   93.25% idle
        CPU0 states  :   6.00% user,   3.00% kernel,   91.00% idle
        CPU1 states  :   3.00% user,   1.50% kernel,   95.50% idle
Memory usage:   24632252K total,   6251400K used,   18380852K free
`}
}

// showNTP answers for both the peers and their status.
func (s *shell) showNTP([]string) reply {
	var peers, status []object
	text := "  Peer IP Address               Serv/Peer\n" + strings.Repeat("-", 50) + "\n"
	for rest := range s.running.Under("ntp") {
		words := strings.Fields(rest)
		kind := map[string]string{"server": "Server", "peer": "Peer"}[words[0]]
		if kind == "" || len(words) < 2 {
			continue
		}
		peers = append(peers, object{"PeerIPAddress": words[1] + "  ", "serv_peer": kind + " ", "conf_flag": "(configured)"})
		status = append(status, object{"syncmode": "*", "remote": words[1] + "  ", "st": "1", "poll": "64", "reach": "377", "delay": "0.00120"})
		text += fmt.Sprintf("  %-29s %s (configured)\n", words[1], kind)
	}
	data := table("peers", peers)
	maps.Copy(data, table("peersstatus", status))
	return reply{data: data, text: text}
}

func (*shell) ping(args []string) reply {
	count, err := strconv.Atoi(netparse.After(strings.Fields(args[1]), "count"))
	if err != nil {
		count = 5
	}
	text := fmt.Sprintf("PING %[1]s (%[1]s): 100 data bytes\n", args[0])
	for n := range min(count, 100) {
		text += fmt.Sprintf("108 bytes from %s: icmp_seq=%d ttl=254 time=0.5 ms\n", args[0], n)
	}
	const summary = "\n--- %s ping statistics ---\n%[2]d packets transmitted, %[2]d packets received, 0.00%% packet loss\nround-trip min/avg/max = 0.5/0.5/0.5 ms\n"
	return reply{text: text + fmt.Sprintf(summary, args[0], count)}
}

func (*shell) traceroute(args []string) reply {
	return reply{text: fmt.Sprintf(`traceroute to %[1]s (198.51.100.9), 30 hops max, 40 byte packets
 1  gw.example.net (192.0.2.1) (AS 65001)  0.61 ms  0.48 ms  0.45 ms
      [Label=24001 E=0 TTL=1 S=1]
 2  * %[1]s (198.51.100.9)  2.11 ms  1.97 ms
`, args[0])}
}
