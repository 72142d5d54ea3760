package sim

import (
	"fmt"
	"slices"
	"strings"
)

const memoryStatistics = `                Head    Total(b)     Used(b)     Free(b)   Lowest(b)  Largest(b)
Processor    4A00000   400000000    90000000   310000000   300000000   290000000
      I/O    C000000    32000000    12000000    20000000    19000000    18000000
`

const temperatureStatus = `System Temperature Value: 38 Degree Celsius
System Temperature State: GREEN
Yellow Threshold : 66 Degree Celsius
Red Threshold    : 76 Degree Celsius
`

func (s *shell) version([]string) string {
	minutes := int(s.Now().Sub(s.Booted()).Minutes())
	return fmt.Sprintf(`Cisco IOS Software, C2960X Software (C2960X-UNIVERSALK9-M), Version 15.2(7)E4, RELEASE SOFTWARE (fc2)

ROM: Bootstrap program is C2960X boot loader

%s uptime is %d days, %d hours, %d minutes
System image file is "flash:c2960x-universalk9-mz.152-7.E4.bin"

cisco WS-C2960X-48TS-L (APM86XXX) processor (revision A0) with 524288K bytes of memory.
Processor board ID %s
%d Gigabit Ethernet interfaces

Configuration register is 0xF
`, s.hostname(), minutes/(24*60), minutes/60%24, minutes%60, s.Serial, s.Size.Interfaces)
}

func (s *shell) hosts([]string) string {
	domain := "not set"
	for name := range s.config().Under("ip domain-name") {
		domain = name
	}
	return "Default domain is " + domain + "\nName/address lookup uses static mappings\n"
}

func (s *shell) associations([]string) string {
	table, mark := "\n  address         ref clock       st   when   poll reach  delay  offset   disp\n", "*"
	for _, kind := range []string{"ntp server", "ntp peer"} {
		for rest := range s.config().Under(kind) {
			address, _, _ := strings.Cut(rest, " ")
			table += fmt.Sprintf("%s~%-15s 198.51.100.1     2     31     64   377  1.250   0.125  2.500\n", mark, address)
			mark = "+"
		}
	}
	return table + " * sys.peer, # selected, + candidate, - outlyer, x falseticker, ~ configured\n"
}

// destination returns the address in the arguments of ping or traceroute, or "".
func destination(args []string) string {
	words := strings.Fields(args[0])
	if i := slices.IndexFunc(words, func(word string) bool { return strings.Count(word, ".") == 3 }); i >= 0 {
		return words[i]
	}
	return ""
}

const unknownHost = "% Unrecognized host or address, or protocol not running.\n"

func (s *shell) ping(args []string) string {
	to, count := destination(args), 5
	if to == "" {
		return unknownHost
	}
	if _, rest, ok := strings.Cut(args[0], " repeat "); ok {
		if _, err := fmt.Sscan(rest, &count); err != nil || count < 1 || count > 1_000_000 {
			return invalidInput
		}
	}
	return fmt.Sprintf("Type escape sequence to abort.\nSending %d, 100-byte ICMP Echos to %s, timeout is 2 seconds:\n%s\n"+
		"Success rate is 100 percent (%[1]d/%[1]d), round-trip min/avg/max = 1/2/4 ms\n", count, to, strings.Repeat("!", count))
}

func (s *shell) traceroute(args []string) string {
	to := destination(args)
	if to == "" {
		return unknownHost
	}
	return fmt.Sprintf("Type escape sequence to abort.\nTracing the route to %s\nVRF info: (vrf in name/id, vrf out name/id)\n"+
		"  1 gateway.example.net (192.0.2.254) 1 msec 2 msec 1 msec\n  2 * * *\n  3 %[1]s 9 msec *  8 msec\n", to)
}
