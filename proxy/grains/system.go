package grains

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/ipaddr"
	"saltgate/internal/value"
)

// ofSystem returns the grains that a minion on that system would have.
func ofSystem(f drivers.SystemFacts) *value.Dict {
	fqdn := cmp.Or(f.FQDN, f.Hostname)
	host, domain, _ := strings.Cut(fqdn, ".")
	grains := value.DictOf(
		"kernel", f.Kernel, "kernelrelease", f.KernelRelease, "kernelversion", f.KernelVersion, "init", f.Init,
		"cpuarch", f.Machine, "osarch", cmp.Or(f.Architecture, f.Machine),
		"num_cpus", f.CPUs, "cpu_model", cmp.Or(f.CPUModel, "Unknown"), "cpu_flags", value.ListOf(f.CPUFlags),
		"mem_total", f.MemoryKB/1024, "swap_total", f.SwapKB/1024,
		"nodename", f.Hostname, "localhost", f.Hostname, "fqdn", fqdn, "host", host, "domain", domain, "machine_id", f.MachineID,
		"username", f.Self.User, "groupname", f.Self.Group, "uid", f.Self.UID, "gid", f.Self.GID,
		"cwd", f.Home, "shell", f.Shell, "path", f.Path, "systempath", value.ListOf(strings.Split(f.Path, ":")),
	)
	grains.Update(ofRelease(f.Release))
	grains.Update(ofNICs(f.NICs))
	return grains
}

// osNames are Salt's names for the systems whose own differs, by the ID in os-release.
var osNames = map[string]string{
	"rhel": "RedHat", "ol": "OEL", "sles": "SUSE", "sled": "SUSE", "opensuse-leap": "SUSE", "opensuse-tumbleweed": "SUSE",
	"linuxmint": "Mint", "pop": "Pop", "almalinux": "AlmaLinux", "cloudlinux": "CloudLinux", "scientific": "ScientificLinux", "photon": "VMware Photon OS",
}

// osFamilies maps an ID, or one in ID_LIKE, to Salt's family.
var osFamilies = map[string]string{
	"debian": "Debian", "ubuntu": "Debian", "rhel": "RedHat", "fedora": "RedHat", "centos": "RedHat", "photon": "RedHat", "openEuler": "RedHat",
	"suse": "Suse", "sles": "Suse", "opensuse": "Suse", "arch": "Arch", "gentoo": "Gentoo",
}

var (
	linuxWord     = regexp.MustCompile(`(?i)\W(gnu/)?linux`)
	inParentheses = regexp.MustCompile(`\((.*)\)`)
)

func ofRelease(release map[string]string) *value.Dict {
	name, version := cmp.Or(release["NAME"], "Linux"), release["VERSION_ID"]
	os := cmp.Or(osNames[release["ID"]], strings.TrimSpace(linuxWord.ReplaceAllString(name, "")))
	family := ""
	for id := range strings.FieldsSeq(release["ID"] + " " + release["ID_LIKE"]) {
		family = cmp.Or(family, osFamilies[id])
	}
	codename := release["VERSION_CODENAME"]
	if named := inParentheses.FindStringSubmatch(release["VERSION"]); named != nil {
		codename = cmp.Or(codename, named[1])
	}
	parts := value.NewList()
	for part := range strings.SplitSeq(version, ".") {
		if number, err := strconv.Atoi(part); err == nil {
			parts.Append(number)
		} else {
			parts.Append(part)
		}
	}
	finger := name + "-" + value.Str(parts.Items[0])
	switch os {
	case "Debian", "Raspbian", "AlmaLinux":
		finger = os + "-" + value.Str(parts.Items[0])
	case "Ubuntu", "Pop", "NixOS":
		finger = name + "-" + version
	}
	grains := value.DictOf("os", os, "os_family", cmp.Or(family, os), "osfullname", name, "osrelease", version,
		"oscodename", cmp.Or(codename, release["PRETTY_NAME"]), "osrelease_info", parts, "osfinger", finger)
	if major, ok := parts.Items[0].(int); ok {
		grains.Set("osmajorrelease", major)
	}
	return grains
}

func ofNICs(nics []drivers.NIC) *value.Dict {
	texts := func(addresses []netip.Addr, keep func(netip.Addr) bool) *value.List {
		list := value.NewList()
		for _, address := range addresses {
			if keep(address) {
				list.Append(ipaddr.Format(address))
			}
		}
		return list
	}
	var all []netip.Addr
	both, v4, v6, hardware := value.NewDict(0), value.NewDict(0), value.NewDict(0), value.NewDict(0)
	for _, nic := range nics {
		var own []netip.Addr
		for _, address := range nic.Addresses {
			own = append(own, address.Addr())
		}
		all = append(all, own...)
		both.Set(nic.Name, texts(own, netip.Addr.IsValid))
		v4.Set(nic.Name, texts(own, netip.Addr.Is4))
		v6.Set(nic.Name, texts(own, netip.Addr.Is6))
		if nic.Hardware != "" {
			hardware.Set(nic.Name, nic.Hardware)
		}
	}
	slices.SortFunc(all, netip.Addr.Compare)
	all = slices.Compact(all)
	return value.DictOf("ipv4", texts(all, netip.Addr.Is4), "ipv6", texts(all, netip.Addr.Is6),
		"ip_interfaces", both, "ip4_interfaces", v4, "ip6_interfaces", v6, "hwaddr_interfaces", hardware)
}
