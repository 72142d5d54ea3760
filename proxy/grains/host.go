// Package grains gathers what a minion knows about its host and its device.
package grains

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"saltgate/internal/value"
	"saltgate/internal/version"
)

// Host returns the grains that every minion of this process starts from. As
// on a stock proxy, those of the operating system say "proxy". A grain that
// this host cannot give is empty.
func Host() *value.Dict {
	var system unix.Utsname
	_ = unix.Uname(&system)
	machine := unix.ByteSliceToString(system.Machine[:])
	cwd, _ := os.Getwd()
	machineID, _ := os.ReadFile("/etc/machine-id")
	grains := value.DictOf(
		"kernel", "proxy", "kernelrelease", "proxy", "kernelversion", "proxy",
		"os", "proxy", "os_family", "proxy", "osfullname", "proxy", "osrelease", "proxy",
		"osrelease_info", value.NewList("proxy"), "osfinger", "proxy-proxy",
		"nodename", unix.ByteSliceToString(system.Nodename[:]), "cpuarch", machine, "osarch", machine,
		"machine_id", strings.TrimSpace(string(machineID)), "mem_total", 0, "num_gpus", 0, "gpus", value.NewList(),
		"fqdns", value.NewList(), "locale_info", value.NewDict(0),
		"cwd", cwd, "path", os.Getenv("PATH"), "systempath", value.ListOf(filepath.SplitList(os.Getenv("PATH"))), "shell", os.Getenv("SHELL"),
		"saltversion", fmt.Sprintf("%d.%d", version.SaltMajor, version.SaltMinor),
		"saltversioninfo", value.NewList(version.SaltMajor, version.SaltMinor),
		"saltgate_version", version.Saltgate(),
	)
	// The master counts a minion as present by finding its subscriber's address here.
	var v4, v6 []string
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil {
			v4 = append(v4, network.IP.String())
		} else if ok {
			v6 = append(v6, network.IP.String())
		}
	}
	slices.Sort(v4)
	slices.Sort(v6)
	grains.Update(value.DictOf("ipv4", value.ListOf(v4), "ipv6", value.ListOf(v6)))
	return grains
}
