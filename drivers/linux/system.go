package linux

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/shlex"

	"saltgate/drivers"
)

// SystemFacts implements drivers.System.
func (d *Driver) SystemFacts(ctx context.Context) (drivers.SystemFacts, error) {
	out, err := d.ask(ctx, "facts")
	facts := parseFacts(out)
	facts.Self = d.self
	return facts, err
}

func parseFacts(out string) drivers.SystemFacts {
	s := sections(out, 11)
	for i := range s {
		s[i] = strings.TrimSpace(s[i])
	}
	first, version, _ := strings.Cut(s[0], "\n")
	uname := padded(strings.Fields(first), 4)
	f := drivers.SystemFacts{
		Kernel: uname[0], Hostname: uname[1], KernelRelease: uname[2], Machine: uname[3], KernelVersion: version,
		Release: map[string]string{}, NICs: parseNICs(s[3]), FQDN: s[4], MachineID: s[5], Architecture: s[6], Init: s[7],
		Home: s[8], Path: s[9], Shell: s[10],
	}
	for line := range strings.Lines(s[1]) {
		if words, _ := shlex.Split(line); len(words) > 0 {
			name, setting, _ := strings.Cut(strings.Join(words, " "), "=")
			f.Release[name] = setting
		}
	}
	for line := range strings.Lines(s[2]) {
		name, setting, _ := strings.Cut(line, ":")
		switch setting = strings.TrimSpace(setting); strings.TrimSpace(name) {
		case "processor":
			f.CPUs++
		case "model name", "cpu":
			f.CPUModel = setting
		case "flags", "Features":
			f.CPUFlags = strings.Fields(setting)
		case "MemTotal":
			f.MemoryKB = number(strings.TrimSuffix(setting, " kB"))
		case "SwapTotal":
			f.SwapKB = number(strings.TrimSuffix(setting, " kB"))
		}
	}
	return f
}

// NICs implements drivers.System.
func (d *Driver) NICs(ctx context.Context) ([]drivers.NIC, error) {
	out, err := d.ask(ctx, "nics")
	return parseNICs(out), err
}

var nicHeading = regexp.MustCompile(`^\d+: ([^@\s]+)(?:@(\S+))?: <(.*?)>`)

// parseNICs reads the text of `ip addr`, since BusyBox's has no JSON.
func parseNICs(out string) (nics []drivers.NIC) {
	for line := range strings.Lines(out) {
		words := strings.Fields(line)
		if m := nicHeading.FindStringSubmatch(line); m != nil {
			nics = append(nics, drivers.NIC{Name: m[1], Parent: m[2], Up: slices.Contains(strings.Split(m[3], ","), "UP")})
		} else if len(nics) == 0 || len(words) < 2 {
			continue
		}
		nic := &nics[len(nics)-1]
		if strings.HasPrefix(words[0], "link/") {
			nic.Hardware = words[1]
		} else if words[0] == "inet" || words[0] == "inet6" {
			if address, ok := parseAddress(words); ok {
				nic.Addresses = append(nic.Addresses, address)
			}
		}
	}
	return nics
}

func parseAddress(words []string) (drivers.NICAddress, bool) {
	after := func(keyword string) string {
		if at := slices.Index(words[:len(words)-1], keyword); at >= 0 {
			return words[at+1]
		}
		return ""
	}
	prefix, err := netip.ParsePrefix(words[1])
	if alone, aloneErr := netip.ParseAddr(words[1]); aloneErr == nil { // It has a peer.
		prefix, err = netip.PrefixFrom(alone, alone.BitLen()), nil
	}
	return drivers.NICAddress{
		Prefix: prefix, Broadcast: after("brd"), Scope: after("scope"), Label: words[len(words)-1], Secondary: slices.Contains(words, "secondary"),
	}, err == nil
}

// Filesystems implements drivers.System.
func (d *Driver) Filesystems(ctx context.Context, all bool) ([]drivers.Filesystem, error) {
	out, err := d.ask(ctx, "filesystems", map[bool]string{true: "-a"}[all])
	return parseFilesystems(out), err
}

var dfLine = regexp.MustCompile(`(?m)^(.+?) +(\d+) +(\d+) +(-?\d+) +(\d+%|-) +(/.*)$`)

func parseFilesystems(out string) (all []drivers.Filesystem) {
	for _, m := range dfLine.FindAllStringSubmatch(out, -1) {
		all = append(all, drivers.Filesystem{Device: m[1], Size: number(m[2]), Used: number(m[3]), Available: number(m[4]), Capacity: m[5], Mount: m[6]})
	}
	return all
}

// Activity implements drivers.System.
func (d *Driver) Activity(ctx context.Context) (a drivers.Activity, _ error) {
	out, err := d.ask(ctx, "activity")
	if err != nil {
		return a, err
	}
	s := sections(out, 2)
	var now int64
	var up, idle float64
	if _, err := fmt.Sscan(s[0], &now, &up, &idle, &a.Load[0], &a.Load[1], &a.Load[2]); err != nil {
		return a, fmt.Errorf("reading the uptime and load: %w", err)
	}
	a.Now, a.Uptime, a.Sessions = time.Unix(now, 0), time.Duration(up*float64(time.Second)), strings.Count(s[1], "\n")
	return a, nil
}

// Reboot implements drivers.System.
func (d *Driver) Reboot(ctx context.Context, minutes int) (string, error) {
	when := "now"
	if minutes > 0 {
		when = "+" + strconv.Itoa(minutes)
	}
	if !d.Alive() {
		return "", drivers.Errorf(drivers.ErrUnreachable, "the connection was lost before the reboot was asked for")
	}
	out, err := d.ask(ctx, "reboot_in", when)
	if drivers.KindOf(err) == drivers.ErrUnreachable && minutes == 0 {
		return "The host closed the connection after it was told to reboot.", nil
	}
	if out = strings.TrimSpace(out); err != nil && drivers.KindOf(err) == "" {
		return "", failure(cmp.Or(out, err.Error()))
	}
	return out, err
}
