package eos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// Ping implements drivers.Pinger.
func (d *Driver) Ping(ctx context.Context, q drivers.PingQuery) (drivers.PingResult, error) {
	if err := errors.Join(host("destination", q.Destination), host("source", q.Source), netparse.Word("vrf", q.VRF), netparse.UsualTTL(q.TTL)); err != nil {
		return drivers.PingResult{}, err
	}
	line := fmt.Sprintf("ping %s timeout %d size %d repeat %d", q.Destination, q.Timeout, q.Size, q.Count)
	if q.Source != "" {
		line += " source " + q.Source
	}
	if q.SourceInterface != "" {
		line += " interface " + q.SourceInterface
	}
	output, err := d.output(ctx, batch{commands: plain(line), vrf: q.VRF, harmless: true, patience: time.Duration(q.Count*q.Timeout) * time.Second})
	if err != nil {
		return drivers.PingResult{}, err
	}
	return netparse.Ping(line, output)
}

// Traceroute implements drivers.Tracer.
func (d *Driver) Traceroute(ctx context.Context, q drivers.TracerouteQuery) (drivers.TracerouteResult, error) {
	if err := errors.Join(host("destination", q.Destination), host("source", q.Source), netparse.Word("vrf", q.VRF)); err != nil {
		return drivers.TracerouteResult{}, err
	}
	var source, hops, wait string
	if q.Source != "" {
		source = "-s " + q.Source
	}
	if q.TTL > 0 {
		hops = fmt.Sprint("-m ", q.TTL)
	}
	if q.Timeout > 0 {
		wait = fmt.Sprint("-w ", q.Timeout)
	}
	// Where no option says otherwise, traceroute tries 30 hops and waits 5 seconds for each.
	seconds := cmp.Or(q.TTL, 30) * cmp.Or(q.Timeout, 5)
	line := fmt.Sprintf("bash timeout %d traceroute %s %s %s %s", seconds, q.Destination, source, hops, wait)
	output, err := d.output(ctx, batch{commands: plain(line), vrf: q.VRF, harmless: true, patience: time.Duration(seconds) * time.Second})
	if err != nil {
		return drivers.TracerouteResult{}, err
	}
	return netparse.Traceroute(line, output, float64(q.Timeout)*1000)
}

// host checks a name that will reach the switch's shell.
func host(argument, name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789.:%/_-"
	if strings.HasPrefix(name, "-") || strings.Trim(strings.ToLower(name), allowed) != "" {
		return fmt.Errorf("%s must be a name or an address, not %q", argument, name)
	}
	return nil
}
