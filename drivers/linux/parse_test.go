package linux

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"saltgate/drivers"
)

const (
	ipAddr = `1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536
    link/loopback 00:00:00:00:00:00 brd 00:00:00:00:00:00
7: swp1.10@swp1: <BROADCAST,LOWER_UP> mtu 1500
    link/ether 02:00:00:00:00:01 brd ff:ff:ff:ff:ff:ff
    altname enp0s1
    inet 192.0.2.2/24 brd 192.0.2.255 scope global secondary swp1.10:a
       valid_lft forever preferred_lft forever
9: tun0: <POINTOPOINT,UP> mtu 1500
    link/none
    inet 10.0.0.1 peer 10.0.0.2/32 scope global tun0
    inet6 fe80::1/64 scope link
`
	df = `Filesystem     1024-blocks  Used Available Capacity Mounted on
//nas/two words         10     4         6      40% /mnt/a 1 b
proc                     0     0         0        - /proc
hidden                   -     -         -        - /over
`
	dpkg = "amd64\ninstall ok installed a 1:2-3 amd64\nhold ok installed b 1 all\ndeinstall ok config-files c 1 all\ninstall ok installed a 1:2-3 i386\n"
	rpm  = "x86_64\na 0:1-2.el9 x86_64\n\nb 10:1-2 noarch\na 0:1-2.el9 i686\ngpg-pubkey 0:1-2 (none)\n"
)

func TestParsers(t *testing.T) {
	var nics []string
	for _, nic := range parseNICs(ipAddr) {
		nics = append(nics, fmt.Sprint(nic.Name, "|", nic.Parent, "|", nic.Hardware, "|", nic.Up))
		for _, a := range nic.Addresses {
			nics = append(nics, fmt.Sprint(a.Prefix, "|", a.Broadcast, "|", a.Scope, "|", a.Secondary))
		}
	}
	for _, c := range [][2]string{
		{fmt.Sprint(nics), "[lo||00:00:00:00:00:00|true swp1.10|swp1|02:00:00:00:00:01|false 192.0.2.2/24|192.0.2.255|global|true " +
			"tun0|||true 10.0.0.1/32||global|false fe80::1/64||link|false]"},
		{fmt.Sprint(parseFilesystems(df)), "[{//nas/two words /mnt/a 1 b 10 4 6 40%} {proc /proc 0 0 0 -}]"},
		{fmt.Sprint(parseDpkg(dpkg)), "[{a 1:2-3} {b 1} {a:i386 1:2-3}]"},
		{fmt.Sprint(parseRPM(rpm)), "[{a 1-2.el9} {b 10:1-2} {a.i686 1-2.el9}]"},
		{rpmSpec(drivers.Package{Name: "a.b.i686", Version: "1:2"}), "a.b-1:2.i686"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{ipAddr, df, dpkg, rpm, "81a4 0 0 1 2 3 4 5 a:b:2026-01-01 00:00:00.000000001", "a:x:1:1:b,c:/:/bin/sh\x00a:!\x00a:x:1:\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, out string) {
		for _, nic := range append(parseNICs(out), parseFacts(out).NICs...) {
			for _, a := range nic.Addresses {
				if !a.IsValid() {
					t.Errorf("%s has the address %v", nic.Name, a)
				}
			}
		}
		parseFilesystems(out)
		parseDpkg(out)
		parseRPM(out)
		parseAccount(out)
		_, _ = parseSelf(out)
		_, _ = parseDetails(out, "/")
	})
}

func TestSystemdRereadsAChangedUnitFirst(t *testing.T) {
	d, home, err := startShell(t, "sh", drivers.Settings{}, map[string]string{"systemctl": `case "$*" in
'show -p NeedDaemonReload -- changed') echo NeedDaemonReload=yes ;;
'show -p ActiveState -- changed') echo ActiveState=active ;;
'show -p LoadState -- none') echo LoadState=not-found ;;
*lost) echo Failed to connect to bus >&2; exit 1 ;;
show*) echo "$3=other" ;;
*) echo "$*" >>calls ;;
esac`})
	must(t, err)
	ctx := t.Context()
	_, err = d.exchange(ctx, 0, "systemd() { :; }\n", ":")
	must(t, err)
	must(t, d.RestartService(ctx, "changed"))
	must(t, d.EnableService(ctx, "getty@tty1", false))
	want := "daemon-reload\n--no-ask-password restart -- changed\n--no-ask-password disable -- getty@tty1\n"
	if calls, _ := os.ReadFile(filepath.Join(home, "calls")); string(calls) != want {
		t.Errorf("systemctl was told:\n%s", calls)
	}
	got := fmt.Sprintln(d.ServiceRunning(ctx, "changed")) + fmt.Sprintln(d.ServiceRunning(ctx, "idle")) + fmt.Sprintln(d.ServiceRunning(ctx, "lost")) +
		fmt.Sprintln(d.ServiceExists(ctx, "idle")) + fmt.Sprintln(d.ServiceExists(ctx, "none"))
	if got != "true <nil>\nfalse <nil>\nfalse Failed to connect to bus\ntrue <nil>\nfalse <nil>\n" {
		t.Errorf("got\n%s", got)
	}
}
