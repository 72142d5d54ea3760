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
	return netparse.NTPQ(showNTPAssociations, output)
}
