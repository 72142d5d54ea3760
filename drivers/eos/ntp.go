package eos

import (
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

const (
	showNTPConfig       = "show running-config | section ntp"
	showNTPAssociations = "show ntp associations"
)

// NTPServers implements drivers.NTPServersGetter.
func (d *Driver) NTPServers(ctx context.Context) (drivers.Table[string, drivers.NTPServer], error) {
	config, err := d.text(ctx, showNTPConfig)
	if err != nil {
		return drivers.Table[string, drivers.NTPServer]{}, err
	}
	servers, sources, err := parseNTPServers(config)
	if err != nil || len(sources) == 0 {
		return servers, err
	}
	addresses, err := d.InterfacesIP(ctx)
	for server, source := range sources {
		if port := addresses.Find(source); port != nil {
			own := slices.Concat(port.IPv4.Keys(), port.IPv6.Keys())
			if strings.Contains(server, ":") && port.IPv6.Len() > 0 {
				own = port.IPv6.Keys()
			}
			if len(own) > 0 {
				servers.Find(server).SourceAddress = &own[0]
			}
		}
	}
	return servers, err
}

// parseNTPServers also returns the local interface of each server that names one.
func parseNTPServers(config string) (servers drivers.Table[string, drivers.NTPServer], sources map[string]string, _ error) {
	sources = map[string]string{}
	t := netparse.Table{Command: showNTPConfig}
	for line, words := range t.Rows(config) {
		if !strings.HasPrefix(line, "ntp server ") {
			continue
		}
		rest := words[2:]
		next := func() (word string) {
			if len(rest) == 0 {
				t.Fail()
				return ""
			}
			word, rest = rest[0], rest[1:]
			return word
		}
		server := drivers.NTPServer{
			Port: new(123), Version: new(4), AssociationType: new("SERVER"), IBurst: new(false), Prefer: new(false),
			NetworkInstance: new("default"), SourceAddress: new(""), KeyID: new(-1), Address: new(next()),
		}
		if *server.Address == "vrf" {
			*server.NetworkInstance = next()
			*server.Address = next()
		}
		for len(rest) > 0 {
			switch next() {
			case "iburst":
				*server.IBurst = true
			case "prefer":
				*server.Prefer = true
			case "key":
				*server.KeyID = t.Int(next())
			case "version":
				*server.Version = t.Int(next())
			case "local-interface":
				sources[*server.Address] = next()
			}
		}
		servers.Set(*server.Address, server)
	}
	return servers, sources, t.Err()
}

// NTPStats implements drivers.NTPStatsGetter.
func (d *Driver) NTPStats(ctx context.Context) ([]drivers.NTPAssociation, error) {
	output, err := d.text(ctx, showNTPAssociations)
	if err != nil {
		return nil, err
	}
	return parseNTPAssociations(output)
}

// parseNTPAssociations reads the table of ntpq, where a long name may have a line to itself.
func parseNTPAssociations(output string) (associations []drivers.NTPAssociation, _ error) {
	_, rows, _ := strings.Cut(output, "=====")
	_, rows, _ = strings.Cut(rows, "\n")
	t := netparse.Table{Command: showNTPAssociations}
	var row []string
	for line, words := range t.Rows(rows) {
		if len(row) == 0 {
			// The first column marks how the source is used, and is blank if it is not.
			mark := ""
			if strings.ContainsAny(line[:1], "*+-x#o.") || strings.ContainsAny(words[0][:1], "*+-#") {
				mark, words[0] = words[0][:1], words[0][1:]
			}
			row = append(row, mark)
		}
		if row = append(row, words...); len(row) == 2 {
			continue
		}
		if len(row) != 11 {
			t.Fail()
			break
		}
		associations = append(associations, drivers.NTPAssociation{
			Synchronized: row[0] == "*", Remote: row[1], ReferenceID: row[2], Stratum: t.Int(row[3]), Type: row[4], When: row[5],
			HostPoll: t.Int(row[6]), Reachability: t.Int(row[7]), Delay: t.Float(row[8]), Offset: t.Float(row[9]), Jitter: t.Float(row[10]),
		})
		row = row[:0]
	}
	if len(row) > 0 {
		t.Fail()
	}
	return associations, t.Err()
}
