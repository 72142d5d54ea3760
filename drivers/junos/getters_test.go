package junos_test

import (
	"encoding/json"
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/junos"
	"saltgate/drivers/xmlreply"
	"saltgate/internal/value"
)

func get(t *testing.T, d *junos.Driver, name string) (string, error) {
	getter, _ := drivers.FindGetter(name)
	result, err := getter.Call(t.Context(), d, nil)
	text, _ := json.Marshal(result)
	return string(text), err
}

func TestFormsThatNoRecordingHas(t *testing.T) {
	for _, c := range []struct {
		getter  string
		replies map[string]string
		want    string
	}{
		{"get_snmp_information", map[string]string{"get-configuration": "<configuration><snmp><community><name>c</name></community></snmp></configuration>"},
			`"community":{"c":{"acl":"","mode":"ro"}}`},
		{"get_arp_table", map[string]string{"get-arp-table-information": "<multi-routing-engine-results><multi-routing-engine-item><a><arp-table-entry>" +
			"<mac-address>0:1:2:3:4:a</mac-address><ip-address>10.0.0.1</ip-address></arp-table-entry></a></multi-routing-engine-item></multi-routing-engine-results>"},
			`"mac":"00:01:02:03:04:0A","ip":"10.0.0.1","age":-1`},
		{"get_mac_address_table", map[string]string{"get-ethernet-switching-table-information": "<l2ng-l2ald-rtb-macdb><l2ng-l2ald-mac-entry-vlan>" +
			"<l2ng-l2-vlan-id>7</l2ng-l2-vlan-id><l2ng-mac-entry><l2ng-l2-mac-address>0:1:2:3:4:5</l2ng-l2-mac-address></l2ng-mac-entry>" +
			"</l2ng-l2ald-mac-entry-vlan></l2ng-l2ald-rtb-macdb>"}, `"mac":"00:01:02:03:04:05","interface":"","vlan":7`},
		{"get_interfaces", map[string]string{"get-interface-information": "<i><physical-interface><name>mge-0/0/0</name><speed>2.5Gbps</speed></physical-interface></i>"},
			`"speed":2500`},
		{"get_optics", map[string]string{"get-interface-optics-diagnostics-information": "<i><physical-interface><name>et-0/0/0</name><optics-diagnostics>" +
			"<optics-diagnostics-lane-values><lane-index>3</lane-index><laser-rx-optical-power-dbm>-1.5</laser-rx-optical-power-dbm>" +
			"</optics-diagnostics-lane-values></optics-diagnostics></physical-interface></i>"}, `"channel":[{"index":3,"state":{"input_power":{"instant":-1.5,`},
		{"get_environment", map[string]string{
			"get-environment-information": `<e><environment-item><name>a</name><class>Temp</class><temperature celsius="60"/></environment-item></e>`,
			"get-temperature-threshold-information": "<t><temperature-threshold><name>a</name><yellow-alarm>50</yellow-alarm></temperature-threshold>" +
				"<temperature-threshold><name>b</name><yellow-alarm>90</yellow-alarm></temperature-threshold></t>",
			"get-route-engine-information": "<r><route-engine><slot>1</slot></route-engine></r>",
		}, `"a":{"temperature":60,"is_alert":true,"is_critical":false}`},
		{"get_ntp_stats", map[string]string{"command": "<output>\n remote refid auth st t when poll reach delay offset jitter\n======\n" +
			"*2001:db8::1 .GPS. SKEY 1 u 36m 1024 377 1.0 +0.5 0.1\n</output>"}, `"remote":"2001:db8::1","synchronized":true,"referenceid":".GPS.","stratum":1,"type":"u","when":"36m"`},
		{"get_ntp_stats", map[string]string{"command": "<output>remote refid\n======\n*2001:db8:10:20: .GPS. 1 u 3 64 377 1.0 0.5 0.1\n</output>"},
			`"remote":"2001:db8:10:20:","synchronized":true`},
		{"get_ntp_stats", map[string]string{"command": "<output>\nnode0:\n-----\nremote refid\n======\n\nnode1:\n-----\nremote refid\n======\n" +
			" 2001:db8:10:20::123\n   192.0.2.9 2 u 12d 64 0 1.0 0.5 0.1\n</output>"}, `"remote":"2001:db8:10:20::123","synchronized":false,"referenceid":"192.0.2.9"`},
		{"get_environment", map[string]string{
			"get-environment-information":           `<e><environment-item><name>a</name><class>Temp</class><temperature celsius="41.5"/></environment-item></e>`,
			"get-temperature-threshold-information": "<t/>", "get-route-engine-information": "<r/>",
		}, `"a":{"temperature":41.5,"is_alert":false`},
		{"get_lldp_neighbors", nil, `{}`},
	} {
		if got, err := get(t, answering(t, c.replies), c.getter); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, %v; want %s", c.getter, got, err, c.want)
		}
	}
}

func TestABadRowOrADenialIsNoShorterTable(t *testing.T) {
	denied := sim.RPCError("access-denied", "permission denied", "")
	for name, c := range map[string]struct{ reply, quoted string }{
		"get_arp_table":         {"<a><arp-table-entry><ip-address>10.0.0.1</ip-address><mac-address>00:zz</mac-address></arp-table-entry></a>", "00:zz"},
		"get_interfaces":        {"<i><physical-interface><mtu>9</mtu></physical-interface></i>", "<mtu>9"},
		"get_bgp_neighbors":     {"<b><instance-core><instance-name>master</instance-name></instance-core><bgp-peer><peer-address>x</peer-address></bgp-peer></b>", ">x<"},
		"get_ntp_stats":         {"<output>\nremote\n======\n*192.0.2.1 .GPS. 1 u 26 soon 377 1.2 0.1 0.1\n</output>", "soon"},
		"get_lldp_neighbors":    {denied, "permission denied"},
		"get_vlans":             {denied, "permission denied"},
		"get_facts":             {denied, "permission denied"},
		"get_mac_address_table": {`<xnm:error xmlns:xnm="x"><message>out of memory</message></xnm:error>`, "out of memory"},
	} {
		d := scripted(func(*xmlreply.Node) string { return c.reply }).open(t)
		if got, err := get(t, d, name); err == nil || !strings.Contains(err.Error(), c.quoted) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestFactsAreThoseOfTheEngineThatWeAreOn(t *testing.T) {
	item := func(name, inner string) string {
		return "<multi-routing-engine-item><re-name>" + name + "</re-name>" + inner + "</multi-routing-engine-item>"
	}
	software := func(name, version string) string {
		return item(name, "<software-information><host-name>fw-"+name+"</host-name><product-model>srx345</product-model>"+
			"<junos-version>"+version+"</junos-version></software-information>")
	}
	const engine = "<route-engine-information><route-engine><model>RE-SRX345</model></route-engine></route-engine-information>"
	facts, err := answering(t, map[string]string{
		"show version invoke-on all-routing-engines": "<multi-routing-engine-results>" + software("node0", "12.1X47-D20.7") + software("node1", "15.1X49-D70") +
			"</multi-routing-engine-results>",
		"get-route-engine-information": "<multi-routing-engine-results>" + item("node0", engine) + item("node1", engine) + "</multi-routing-engine-results>",
		"get-interface-information":    "<i><interface-address><ifa-local>130.32.0.1/2</ifa-local></interface-address></i>",
		"get-chassis-cluster-status": "<s><cluster-id>2</cluster-id><redundancy-group><redundancy-group-id>0</redundancy-group-id><device-stats>" +
			"<device-name>node0</device-name><device-priority>200</device-priority><device-name>node1</device-name><device-priority>1</device-priority>" +
			"</device-stats></redundancy-group></s>",
		"/var/etc/resolv.conf": "<file-content>domain example.org\n</file-content>",
	}).PyEZFacts(t.Context())
	check(t, err)
	for name, want := range map[string]string{
		"fqdn": "'fw-node1.example.org'", "current_re": "['node1']", "version_RE0": "'12.1X47-D20.7'", "personality": "'SRX_BRANCH'",
		"version_info": "{'major': (15, 1), 'type': 'X', 'minor': (49, 'D', 70), 'build': None}", "master": "['RE0', 'RE0']",
		"re_master": "{'node0': '0', 'node1': '0', 'default': '0'}", "srx_cluster": "True", "serialnumber": "None",
		"srx_cluster_redundancy_group": "{'0': {'cluster_id': None, 'failover_count': None, 'node0': {'priority': '200'}, 'node1': {'priority': '1'}}}",
	} {
		if got := value.Repr(facts.At(name)); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestACommitReplyThatLeavesAnEngineOpen(t *testing.T) {
	const engines = `<routing-engine style="normal"><name>re0</name><commit-check-success/></routing-engine><routing-engine><name>re1</name>`
	for rest, succeeded := range map[string]bool{
		"<commit-success/><ok/>":                                   true,
		"<routing-engine><name>re0</name><commit-success/><ok/>":   true,
		sim.RPCError("operation-failed", "no space", "") + "<ok/>": false,
		"<commit-success/>":                                        false,
		"<other><ok/>":                                             false,
	} {
		err := answering(t, map[string]string{"commit-configuration": engines + rest}).Commit(t.Context(), drivers.Commit{})
		if (err == nil) != succeeded {
			t.Errorf("%s: %v", rest, err)
		}
	}
}

func TestPipes(t *testing.T) {
	d := answering(t, map[string]string{"command": "<output>\nge-0 up\nge-1 Down\nxe-0 up\n</output>"})
	for pipes, want := range map[string]string{
		`match "down|xe"`: "ge-1 Down\nxe-0 up", "match ge | except down": "ge-0 up", "last 2 | match ge | trim 3": "1 Down",
		"find ge-1": "ge-1 Down\nxe-0 up", "match up | count": "Count: 2 lines", "save x": "", "match (": "",
	} {
		if got, err := d.CLI(t.Context(), "show interfaces | "+pipes); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", pipes, got, err)
		}
	}
}

func TestSanitized(t *testing.T) {
	const config = `groups {
    base {
        snmp {
            community "hush 1" {
            }
            inactive: community hush-2;
            trap-group hush.3 {
            }
            v3 {
                snmp-community index {
                    community-name "hush4"; ## SECRET-DATA
                }
            }
        }
    }
}
system {
    archive-sites "scp://u:hush5@host/x" password "$9$hush6"; ## SECRET-DATA
    encrypted-password "$sha1$1$hush7"; ## SECRET-DATA
    authentication-key 1 type md5 value "$8$hush8"; ## SECRET-DATA
    pre-shared-key ascii-text "hush \" 9";
}
policy-options {
    community kept-1 members 1:1;
    community kept-2;
}
set snmp community hush-10 authorization read-only
set groups base snmp trap-group "hush 11" targets 192.0.2.1
set system radius-server 192.0.2.1 secret "$9$hush12"
`
	d := answering(t, map[string]string{"get-configuration": "<configuration-text>" + config + "</configuration-text>"})
	got, err := d.Config(t.Context(), drivers.ConfigQuery{Retrieve: "all", Sanitized: true})
	if err != nil || strings.Contains(got.Running+got.Candidate, "hush") || strings.Count(got.Running, "kept") != 2 || strings.Count(got.Running, "<removed>") != 12 {
		t.Errorf("got %v and\n%s", err, got.Running)
	}
	if _, err := d.Config(t.Context(), drivers.ConfigQuery{Retrieve: "all", Sanitized: true, Format: "xml"}); err == nil {
		t.Error("XML was passed off as sanitized")
	}
}
