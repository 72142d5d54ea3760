package netparse

import (
	"fmt"
	"strings"
	"testing"
)

// check expects an error wherever want is "".
func check[T any](t *testing.T, parse func(string) (T, error), cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got, err := parse(text); (err != nil) != (want == "") || err == nil && fmt.Sprint(got) != want {
			t.Errorf("%q gave %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestValues(t *testing.T) {
	const mac = "00:1A:02:3C:4D:5E"
	check(t, MAC, map[string]string{
		"001a.023c.4d5e": mac, "0:1a:2:3c:4d:5e": mac, "00-1A-02-3C-4D-5E": mac, "001a023c4d5e": mac, "00:1a:": "00:1A:00:00:00:00",
		"10.1.1.1": "", "001a.023c.4d5g": "", "12": "", "": "",
	})
	check(t, IP, map[string]string{"2001:DB8:0:0::01": "2001:db8::1", "FE80::1%Gi0/1": "fe80::1%Gi0/1", "192.0.2.1": "192.0.2.1", "192.0.2": ""})
	check(t, ASN, map[string]string{"1.10": "65546", "4294967295": "4294967295", "4294967296": "", "1.65536": "", "-1": ""})
	check(t, Age, map[string]string{
		"01:02:03": "3723", "1d02h": "93600", "1y2w": "32745600", "never": "-1", "2 weeks, 1 hour and 5 minutes": "1213500", "5 day(s)": "432000",
		"3 months": "", "12": "", "1:x:3": "",
	})
	for short, long := range map[string]string{"Gi0/1.5": "GigabitEthernet0/1.5", "Po1": "Port-channel1", "Twe1/0/1": "TwentyFiveGigE1/0/1", "Odd7": "Odd7"} {
		if Canonical(short) != long || Abbreviated(long) != short {
			t.Errorf("%s is %s, and %s is %s", short, Canonical(short), long, Abbreviated(long))
		}
	}
}

func TestTableQuotesTheFirstBadRow(t *testing.T) {
	table, sum := Table{Command: "show x"}, 0
	for _, words := range table.Rows("a 1\r\n\n b\ttwo\nc three\n") {
		sum += table.Int(words[1])
	}
	if err := table.Err(); sum != 1 || err == nil || err.Error() != `cannot read this line from "show x": "b\ttwo"` {
		t.Errorf("sum %d, %v", sum, err)
	}
}

func TestSanitize(t *testing.T) {
	for line := range strings.SplitSeq(`snmp-server community S3CRET RO 10
snmp-server host 192.0.2.1 vrf a traps version 2c S3CRET udp-port 162
snmp-server user u g v3 auth sha S3CRET priv aes 128 S3CRET
snmp-server user admin network-admin auth md5 S3CRET priv S3CRET localizedkey
username a privilege 15 secret 9 S3CRET
username a password S3CRET
username a role r secret sha512 S3CRET
enable secret level 5 8 S3CRET
enable password 7 S3CRET
aaa root secret sha512 S3CRET
tacacs-server host 192.0.2.1 key 7 S3CRET
radius-server host 192.0.2.1 auth-port 1812 key S3CRET
tacacs server a| address ipv4 192.0.2.1| key S3CRET
aaa group server radius a| server-private 192.0.2.1 key 6 S3CRET
crypto isakmp key 6 S3CRET address 192.0.2.1
crypto ikev2 keyring a|  pre-shared-key local S3CRET
ntp authentication-key 1 md5 S3CRET 7
line vty 0 4| password 7 S3CRET
router bgp 1| neighbor 192.0.2.1 password 7 S3CRET
interface a| ip ospf message-digest-key 1 md5 7 S3CRET| standby 1 authentication S3CRET| ppp chap password 0 S3CRET
key chain a| key 1|  key-string S3CRET
archive| path scp://user:S3CRET@host/file`, "\n") {
		if got := Sanitize(strings.ReplaceAll(line, "|", "\r\n")); strings.Contains(got, "S3CRET") || strings.Count(got, "\r\n") != strings.Count(line, "|") {
			t.Errorf("%q became %q", line, got)
		}
	}
	const harmless = "service password-encryption\nkey chain a\n key 1\ninterface a\n description the key to it\n"
	if got := Sanitize(harmless); got != harmless {
		t.Errorf("got %q", got)
	}
}

func FuzzValues(f *testing.F) {
	f.Add("001a.023c.4d5e")
	f.Add("username a secret 5 b\n1 week, 2 days")
	f.Fuzz(func(t *testing.T, text string) {
		for _, normalise := range []func(string) (string, error){MAC, IP} {
			if once, err := normalise(text); err == nil {
				if twice, _ := normalise(once); twice != once {
					t.Errorf("%q became %q and then %q", text, once, twice)
				}
			}
		}
		if age, err := Age(text); err == nil && age < -1 {
			t.Errorf("%q is %d seconds", text, age)
		}
		if strings.Count(Sanitize(text), "\n") != strings.Count(text, "\n") {
			t.Errorf("sanitising %q changed its number of lines", text)
		}
	})
}

func TestAHopThatGoesOnOverTwoLines(t *testing.T) {
	result, err := Traceroute("", " 1  a (192.0.2.1) (AS 1)  1.0 ms [Label=16 E=0]  2.0 ms\n    b (192.0.2.2)  3.0 ms\n      [Label=17 E=0]\n", 0)
	if err != nil {
		t.Fatal(err)
	}
	probes := result.Success.At(1).Probes
	if probes.Len() != 3 || probes.At(2).HostName != "a" || probes.At(3).IPAddress != "192.0.2.2" {
		t.Errorf("got %+v", probes)
	}
}
