//go:build full

package e2e

import (
	"compress/bzip2"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"saltgate/drivers/transport/snmp"
	"saltgate/e2e/lab"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
)

// snmpRows returns snmpd's configuration for a table of one column.
func snmpRows(count int) (lines []string) {
	for i := 1; i <= count; i++ {
		lines = append(lines, fmt.Sprintf(`override .%s.1.1.2.%d octet_str "row %[2]d"`, snmpExample, i))
	}
	return lines
}

func bulkWalk(t testing.TB, agent snmp.Agent, root string, options ...string) *exec.Cmd {
	return netSNMP(t, "snmpbulkwalk", append(options, "-v2c", "-t60", "-c", agent.Community.Reveal(), agent.Address(), root)...)
}

// sameAsBulkWalk compares every OID and value, with octets in hexadecimal on both sides.
func sameAsBulkWalk(t *testing.T, m *lab.Master, id string, agent snmp.Agent, root string) {
	t.Helper()
	output, err := bulkWalk(t, agent, root, "-OnxQtU", "--hexOutputLength=0").Output()
	lab.Check(t, err)
	var theirs, ours []string
	for line := range strings.Lines(string(output)) {
		if oid, v, _ := strings.Cut(line, " = "); !strings.HasPrefix(v, "No more variables") {
			theirs = append(theirs, oid+" "+strings.Join(strings.Fields(strings.Trim(v, "\". \n")), ":"))
		}
	}
	for oid, v := range snmpOut(t, m, id, "snmp.walk", "."+root, lab.Kwargs{"hex": true}).(*value.Dict).All() {
		ours = append(ours, fmt.Sprint(oid, " ", v))
	}
	if len(ours) == 0 || len(ours) != len(theirs) {
		t.Fatalf("%s has %d values under %s, and snmpbulkwalk %d", id, len(ours), root, len(theirs))
	}
	for i := range ours {
		if ours[i] != theirs[i] {
			t.Fatalf("%s gives %q, and snmpbulkwalk %q", id, ours[i], theirs[i])
		}
	}
	t.Logf("%s: %d values agree under %s", id, len(ours), root)
}

func TestFullSNMPOnRecordedWalks(t *testing.T) {
	t.Parallel()
	// The counts and values were read from the recordings themselves.
	devices := map[string]struct {
		file                 string
		facts                string
		interfaces, arp, mac int
		ipaddrs, lldp        string
	}{
		"arista": {"cloud/arista-dcs-7150s-52-cl", "Arista DCS-7150S-52-CL 4.20.5F", 59, 30, 26, "'10.3.41.254': {'prefix_length': 32}", "'remote_port': 'Ethernet23'"},
		"cisco":  {"network/switch/cisco-c3750", "Cisco WS-C3750G-12S-S 12.2(50)SE5", 19, 9, 15, "'Vlan100': {'ipv4': {'172.25.2.1': {'prefix_length': 16}}}", ""},
		"hp": {"network/switch/hpe-procurve-516733-b21", "HP 516733-B21 Z.14.31", 42, 0, 285, "'222.24.210.177': {'prefix_length': 25}",
			"'remote_port': 'E8:39:35:1A:CA:99'"},
		"brocade": {"network/switch/brocade-icx6430-24", "Brocade  08.0.30tT311", 29, 13, 18, "'ipv4'", ""},
		"huawei":  {"network/router/huawei-s5720", "Huawei  Version 5.160 V200R007C00SPC500", 39, 49, 48, "'Vlanif", ""},
	}
	data, dir, port := snmpsimPackage(t, "snmpsim_data"), t.TempDir(), freeUDPPort(t)
	minions := map[string]lab.Map{}
	for name, d := range devices {
		minions["walk-"+name] = lab.Map{"community": name}
		// snmpsim seeks in its files, which is slow while they are compressed.
		lab.WriteFile(t, filepath.Join(dir, name+".snmprec"), standardMIBs(t, filepath.Join(data, "data", d.file+".snmprec.bz2")))
	}
	program, err := snmpsim.Program("snmpsim-command-responder")
	lab.Check(t, err)
	cmd := exec.Command(program, "--data-dir", dir, "--cache-dir", t.TempDir(), "--log-level", "error", "--agent-udpv4-endpoint", fmt.Sprint("127.0.0.1:", port))
	cmd.Env = append(os.Environ(), "SNMPSIM_ALLOW_ROOT=true")
	awaitAgent(t, lab.Start(t, cmd), snmpAgent(port, "arista"))
	m := master3008(t)
	snmpPool(t, m, "walk-control", port, nil, minions)

	for _, name := range slices.Sorted(maps.Keys(devices)) {
		t.Run(name, func(t *testing.T) {
			id, d := "walk-"+name, devices[name]
			facts := snmpOut(t, m, id, "net.facts").(*value.Dict)
			if got := fmt.Sprint(facts.At("vendor"), " ", facts.At("model"), " ", facts.At("os_version")); got != d.facts {
				t.Errorf("the facts are %q, want %q", got, d.facts)
			}
			interfaces := snmpOut(t, m, id, "net.interfaces").(*value.Dict)
			if interfaces.Len() != d.interfaces {
				t.Errorf("%d interfaces, want %d", interfaces.Len(), d.interfaces)
			}
			for fun, want := range map[string]int{"net.arp": d.arp, "net.mac": d.mac} {
				rows, _ := value.Items(snmpOut(t, m, id, fun))
				if len(rows) != want {
					t.Errorf("%s has %d rows, want %d", fun, len(rows), want)
				}
				for _, row := range rows {
					if port := row.(*value.Dict).At("interface"); port != "" && !interfaces.Has(port) {
						t.Errorf("%s has %s, which is on no interface", fun, value.Repr(row))
					}
				}
			}
			holds(t, value.Repr(snmpOut(t, m, id, "net.ipaddrs")), d.ipaddrs)
			if d.lldp != "" {
				holds(t, value.Repr(snmpOut(t, m, id, "net.lldp")), d.lldp)
			}
			for _, root := range []string{"1.3.6.1.2.1.1", "1.3.6.1.2.1.2", "1.3.6.1.2.1.4.20", "1.3.6.1.2.1.31.1.1.1.6"} {
				sameAsBulkWalk(t, m, id, snmpAgent(port, name), root)
			}
		})
	}
}

// standardMIBs returns a recording up to the vendor's own MIBs, which take snmpsim long to index.
func standardMIBs(t *testing.T, path string) string {
	file, err := os.Open(path)
	lab.Check(t, err)
	defer file.Close()
	text, err := io.ReadAll(bzip2.NewReader(file))
	lab.Check(t, err)
	standard, _, _ := strings.Cut(string(text), "\n1.3.6.1.4.")
	return standard + "\n"
}

func TestFullSNMPNamesAreThoseOfTheMIBs(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(snmpsimPackage(t, "pysnmp_mibs"), "*-MIB.py"))
	lab.Check(t, err)
	core, err := filepath.Glob(filepath.Join(snmpsimPackage(t, "pysnmp"), "smi/mibs/SNMP*.py"))
	lab.Check(t, err)
	definition, defined := regexp.MustCompile(`(?m)^(\w+) = \w+\(\s*\(([\d, ]+)\)`), map[string][]string{}
	for _, file := range append(files, core...) {
		text, err := os.ReadFile(file)
		lab.Check(t, err)
		for _, match := range definition.FindAllStringSubmatch(string(text), -1) {
			defined[match[1]] = append(defined[match[1]], strings.TrimSuffix(strings.ReplaceAll(match[2], ", ", "."), ","))
		}
	}
	for object := range snmp.Objects() {
		// LLDP-MIB is the IEEE's, which the package lacks. The recorded walks check it.
		if name := strings.ReplaceAll(object.Name, "-", "_"); !strings.HasPrefix(name, "lldp") && !slices.Contains(defined[name], object.OID.String()) {
			t.Errorf("%s is %s, and in the MIBs %v", name, object.OID, defined[name])
		}
	}
}

// BenchmarkBesideSNMPBulkWalk times the job snmp.walk, without a master, and net-snmp's program in turn on one snmpd.
func BenchmarkBesideSNMPBulkWalk(b *testing.B) {
	const rows = 10_000
	port := freeUDPPort(b)
	startSNMPD(b, port, snmpRows(rows)...)
	m := miniontest.New(b, miniontest.Options{Pillar: value.DictOf("proxy", value.DictOf("proxytype", "snmp", "host", "127.0.0.1", "port", port, "community", "r3ad"))})
	var ours, theirs, theirsAlike time.Duration
	timed := func(total *time.Duration, options ...string) {
		cmd, began := bulkWalk(b, snmpAgent(port, "r3ad"), snmpExample, options...), time.Now()
		output, err := cmd.Output()
		if *total += time.Since(began); err != nil || strings.Count(string(output), "row ") != rows {
			b.Fatalf("snmpbulkwalk: %v", err)
		}
	}
	for b.Loop() {
		began := time.Now()
		reply, _ := m.Salt("snmp.walk", snmpExample).Value.(*value.Dict)
		if ours += time.Since(began); reply.Sub("out").Len() != rows {
			b.Fatalf("%.300s", value.Repr(reply))
		}
		timed(&theirs, "-On")
		timed(&theirsAlike, "-On", "-Cr50")
	}
	b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "x-snmpbulkwalk")
	b.ReportMetric(ours.Seconds()/theirsAlike.Seconds(), "x-snmpbulkwalk-Cr50")
}
