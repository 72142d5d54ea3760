package frr

import (
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"sync"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

var versionLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^FRRouting (\S+) \(([^)]*)\)(?: on (\w+))?`)
})

type link struct {
	AdministrativeStatus, OperationalStatus string
	Description, HardwareAddress            string
	MTU                                     int
	Speed                                   float64
	IPAddresses                             []struct{ Address string }
}

func (d *Driver) links(ctx context.Context) ([]member[link], error) {
	return show[link](ctx, d, "show interface vrf all json")
}

// Facts implements drivers.FactsGetter. FRR knows no uptime and no serial number.
func (d *Driver) Facts(ctx context.Context) (drivers.Facts, error) {
	output, err := d.CLI(ctx, "show version")
	if err != nil {
		return drivers.Facts{}, err
	}
	version := versionLine().FindStringSubmatch(output)
	if version == nil {
		return drivers.Facts{}, fmt.Errorf("show version names no release of FRRouting: %.100q", output)
	}
	hostname, _, _ := strings.Cut(version[2], ".")
	facts := drivers.Facts{Uptime: -1, Vendor: "FRRouting", OSVersion: version[1], Model: version[3], Hostname: hostname, FQDN: version[2]}
	links, err := d.links(ctx)
	for _, l := range links {
		facts.InterfaceList = append(facts.InterfaceList, l.name)
	}
	return facts, err
}

// Interfaces implements drivers.InterfacesGetter.
func (d *Driver) Interfaces(ctx context.Context) (table drivers.Table[string, drivers.Interface], _ error) {
	links, err := d.links(ctx)
	for _, l := range links {
		var mac string
		if l.value.HardwareAddress != "" {
			// A tunnel's hardware address is no MAC, and is left out.
			mac, _ = netparse.MAC(l.value.HardwareAddress)
		}
		table.Set(l.name, drivers.Interface{
			IsUp: l.value.OperationalStatus == "up", IsEnabled: l.value.AdministrativeStatus == "up",
			Description: l.value.Description, LastFlapped: -1, MTU: l.value.MTU, Speed: l.value.Speed, MACAddress: mac,
		})
	}
	return table, err
}

// InterfacesIP implements drivers.InterfacesIPGetter.
func (d *Driver) InterfacesIP(ctx context.Context) (table drivers.Table[string, drivers.InterfaceIP], _ error) {
	links, err := d.links(ctx)
	for _, l := range links {
		for _, a := range l.value.IPAddresses {
			prefix, err := netip.ParsePrefix(a.Address)
			switch {
			case err != nil:
				return table, fmt.Errorf("interface %s: %w", l.name, err)
			case prefix.Addr().Is4():
				table.At(l.name).AddIPv4(prefix.Addr().String(), prefix.Bits())
			default:
				table.At(l.name).AddIPv6(prefix.Addr().String(), prefix.Bits())
			}
		}
	}
	return table, err
}

// Config implements drivers.ConfigGetter. The candidate is "", since the router never holds one.
func (d *Driver) Config(ctx context.Context, q drivers.ConfigQuery) (config drivers.Config, err error) {
	if q.Full || q.Format != "text" {
		return config, drivers.Errorf(drivers.ErrUnsupported, "FRR shows its configuration only as text, and without its defaults")
	}
	if q.Wants("running") {
		config.Running, err = d.runningText(ctx)
	}
	if q.Wants("startup") && err == nil {
		config.Startup, err = d.CLI(ctx, "show startup-config")
	}
	if q.Sanitized {
		config.Running, config.Startup = netparse.Sanitize(config.Running), netparse.Sanitize(config.Startup)
	}
	return config, err
}

func (d *Driver) runningText(ctx context.Context) (string, error) {
	output, err := d.CLI(ctx, "show running-config")
	if err != nil {
		return "", err
	}
	_, text, found := strings.Cut(output, "Current configuration:\n")
	if !found {
		return "", fmt.Errorf("show running-config gave no configuration: %.100q", output)
	}
	return text, nil
}
