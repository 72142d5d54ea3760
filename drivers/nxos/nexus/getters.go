package nexus

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
)

// Serial returns the chassis's serial number.
func Serial(ctx context.Context, link Link) (serial string, _ error) {
	err := EachRow(ctx, link, "show inventory", "inv", func(row jsonreply.Object) {
		if serial == "" && strings.Trim(row.Text("name"), `"`) == "Chassis" {
			serial = row.Maybe().Text("serialnum")
		}
	})
	return serial, err
}

// ARPAge reads "00:01:02", or the seconds of an entry that is very new. Anything else is -1.
func ARPAge(text string) float64 {
	if strings.Contains(text, ":") {
		if seconds, err := netparse.Age(text); err == nil {
			return float64(seconds)
		}
	} else if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds < 1e9 {
		return netparse.Round(seconds, 1)
	}
	return -1
}

// NetworkInstances implements drivers.NetworkInstancesGetter.
func (s *Switch) NetworkInstances(ctx context.Context, name string) (vrfs drivers.Table[string, drivers.NetworkInstance], _ error) {
	err := EachRow(ctx, s.link, "show vrf detail", "vrf", func(row jsonreply.Object) {
		vrf := drivers.NetworkInstance{Name: row.Text("vrf_name"), Type: "L3VRF", State: drivers.InstanceState{RouteDistinguisher: row.Maybe().Text("rd")}}
		if vrf.Name == "default" {
			vrf.Type = "DEFAULT_INSTANCE"
		}
		if name == "" || name == vrf.Name {
			vrfs.Set(vrf.Name, vrf)
		}
	})
	if err != nil {
		return vrfs, err
	}
	err = EachRow(ctx, s.link, "show vrf interface", "if", func(row jsonreply.Object) {
		if vrf := vrfs.Find(row.Text("vrf_name")); vrf != nil {
			vrf.Interfaces.Interface.At(row.Text("if_name"))
		}
	})
	return vrfs, err
}

// VLANs implements drivers.VLANsGetter. An id is a number or text, as the switch gave it.
func (s *Switch) VLANs(ctx context.Context) (vlans drivers.Table[drivers.Label, drivers.VLAN], _ error) {
	err := EachRow(ctx, s.link, "show vlan brief", "vlanbriefxbrief", func(row jsonreply.Object) {
		key := "vlanshowbr-vlanid-utf" // Some releases give the other in the wrong byte order.
		if !row.Has(key) {
			key = "vlanshowbr-vlanid"
		}
		id := drivers.Named(row.Text(key))
		if !strings.HasPrefix(row.Field(key).Raw(), `"`) {
			id = drivers.Numbered(row.Int(key))
		}
		ports, ok := expandPorts(strings.Join(row.Maybe().Texts("vlanshowplist-ifidx"), ","))
		if !ok {
			row.Fail("the list of ports")
		}
		vlans.Set(id, drivers.VLAN{Name: row.Text("vlanshowbr-vlanname"), Interfaces: ports})
	})
	return vlans, err
}

// expandPorts spells out a list such as "port-channel1-2,Ethernet1/6-10".
func expandPorts(list string) (ports []string, ok bool) {
	const longestRange = 4096
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		dash := strings.LastIndexByte(item, '-')
		last, err := strconv.Atoi(item[dash+1:])
		stem := strings.TrimRight(item[:max(dash, 0)], "0123456789")
		if err != nil || len(stem) >= dash {
			ports = append(ports, netparse.Canonical(item))
			continue
		}
		first, err := strconv.Atoi(item[len(stem):dash])
		if err != nil || last < first || last-first > longestRange {
			return nil, false
		}
		for n := range last - first + 1 {
			ports = append(ports, netparse.Canonical(stem+strconv.Itoa(first+n)))
		}
	}
	return ports, true
}

func family(destination string) string {
	if netparse.IsIP(destination) && strings.Contains(destination, ":") {
		return "6"
	}
	return ""
}

func option(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + " " + value
}

func checkProbe(destination, source, vrf string, ttl int) error {
	return errors.Join(netparse.Word("destination", destination), netparse.Word("source", source), netparse.Word("vrf", vrf), netparse.UsualTTL(ttl))
}

// Ping implements drivers.Pinger.
func (s *Switch) Ping(ctx context.Context, q drivers.PingQuery) (drivers.PingResult, error) {
	if q.Source == "" {
		q.Source = q.SourceInterface
	}
	if err := checkProbe(q.Destination, q.Source, q.VRF, q.TTL); err != nil {
		return drivers.PingResult{}, err
	}
	command := fmt.Sprintf("ping%s %s timeout %d packet-size %d count %d", family(q.Destination), q.Destination, q.Timeout, q.Size, q.Count) +
		option("source", q.Source) + option("vrf", q.VRF)
	output, err := s.link.Text(ctx, time.Duration(q.Count*q.Timeout)*time.Second, command)
	if err != nil {
		return drivers.PingResult{}, err
	}
	return netparse.Ping(command, output)
}

// Traceroute implements drivers.Tracer.
func (s *Switch) Traceroute(ctx context.Context, q drivers.TracerouteQuery) (drivers.TracerouteResult, error) {
	// NX-OS always sends three probes to each of at most 30 hops, and waits five seconds for each.
	const probes, wait = 3 * 30, 5 * time.Second
	if err := checkProbe(q.Destination, q.Source, q.VRF, q.TTL); err != nil {
		return drivers.TracerouteResult{}, err
	}
	command := "traceroute" + family(q.Destination) + " " + q.Destination + option("source", q.Source) + option("vrf", q.VRF)
	output, err := s.link.Text(ctx, probes*wait, command)
	if err != nil {
		return drivers.TracerouteResult{}, err
	}
	return netparse.Traceroute(command, output, float64(wait.Milliseconds()))
}

// BGPInstanceName gives a VRF the name that get_bgp_neighbors has for it.
func BGPInstanceName(vrf string) string {
	if vrf == "default" {
		return "global"
	}
	return vrf
}

// UnlessFeatureIsOff drops the refusal of a command that exists only while its feature is on.
func UnlessFeatureIsOff(err error) error {
	if !errors.Is(err, drivers.ErrRejected) {
		return err
	}
	if text := strings.ToLower(err.Error()); strings.Contains(text, "permission") || strings.Contains(text, "authoriz") {
		return err
	}
	return nil
}
