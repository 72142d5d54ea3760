package junos

import (
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/drivers/xmlreply"
)

// FuzzReplies gives each parser of XML the same reply. None may panic.
func FuzzReplies(f *testing.F) {
	for _, seed := range []string{
		`<physical-interface><name>a</name><speed>Auto</speed><logical-interface><address-family><address-family-name>inet</address-family-name>` +
			`<interface-address><ifa-local>1/2</ifa-local></interface-address></address-family></logical-interface></physical-interface>`,
		`<bgp-peer><peer-address>::1+1</peer-address><peer-state>Established</peer-state><bgp-rib><name>inet.0</name></bgp-rib></bgp-peer>`,
		`<route-table><rt><rt-entry><protocol-name>BGP</protocol-name><as-path>1 I</as-path><nh/></rt-entry></rt></route-table>`,
		`<route-engine><cpu-idle>1</cpu-idle></route-engine><environment-item><class>Temp</class></environment-item>`,
		`<software-information><junos-version>1.2X3-D4.5</junos-version></software-information><probe-results-summary/>`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		reply, err := xmlreply.Parse("<rpc-reply><body>" + text + "</body></rpc-reply>")
		if err != nil {
			return
		}
		body, env := bodyOf(reply), new(drivers.Environment)
		_, _, _, _ = parseInterfaces(body), parseCounters(body), parseAddresses(body), parseOptics(body)
		_, _, _, _ = parseARP(body), parseIPv6Neighbors(body), parseLLDP(body), parseLLDPDetail(body)
		_, _, _ = macLayoutOf(styleL2NG).parse(body), vlanLayouts[styleVLAN].parse(body), parsePeers("master", body.Children, body)
		_, _, _, _ = parseRoutes(body, ""), parseInstances(body.Children), parseProbes(body.Children), parseProbeResults(body)
		_, _, _, _ = parsePing(reply), parseTraceroute(reply), parseUsers(body.Children), parseSNMP(body.Children)
		_, _, _, _ = engineFacts(body), virtualChassisFacts(body), softwareFacts(parseSoftware(body), engine{}), printed(body)
		parseSensors(env, body, body)
		parseEngines(env, body)
		for _, child := range body.Children {
			_, _ = parsePeerDetail(child), bgpReader{}.group(child)
		}
	})
}

// FuzzText also checks that whatever is loaded stays inside one load-configuration.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"set snmp community \"a\\\"b\"\n", "snmp {\n community a;\n}\n", "<a/></load-configuration><commit/>", `{"configuration": {}}`,
		"\nremote\n=====\n*192.0.2.1 .GPS. 1 u 2 64 377 1.0 0.1 0.2\n", `show x | match "a|b" | trim 2`, "128.0.0.1 fpc%d",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseNTPStats(text)
		_, _, _ = sanitize(text), versionInfo(text), internalNames(text, "128.0.0.1")
		for _, pipe := range splitPipes(text) {
			if f, _ := parseFilter(pipe); f != nil {
				f(strings.Split(text, "\n"))
			}
		}
		if rpc, err := loadRequest(drivers.Candidate{Text: text}, LoadOptions{}); err == nil {
			if root, err := xmlreply.Parse(rpc); err != nil || len(root.Children) != 1 {
				t.Errorf("%q would be sent: %v", rpc, err)
			}
		}
	})
}
