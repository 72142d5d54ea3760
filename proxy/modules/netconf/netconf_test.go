package netconf_test

import (
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers/xmlreply"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

// echo has no models, and answers each operation with that operation.
type echo struct{}

func (echo) Running() string { return "" }
func (echo) Locked() bool    { return false }

func (echo) Subsystem(string) func(*sim.Stream) {
	return sim.NETCONF{
		Capabilities: []string{sim.NETCONF11, "urn:ietf:params:netconf:capability:xpath:1.0"},
		Answer:       func(operation *xmlreply.Node) string { return "<data>" + operation.Outer() + "</data>" },
	}.Serve
}

func rig(t *testing.T) *nettest.Rig {
	return nettest.New(t, &sim.Personality{Name: "netconf", Protocol: sim.SSH, New: func(*sim.Device) sim.Machine { return echo{} }}, miniontest.Options{})
}

func TestArgumentsStayText(t *testing.T) {
	r := rig(t)
	sent := func(fun string, words ...string) *xmlreply.Node {
		t.Helper()
		operation, err := xmlreply.Parse(value.Str(r.Reply(fun, words...).At("out")))
		if err != nil {
			t.Fatal(err)
		}
		return operation
	}
	const expression = `/a:b[c="<&>"]`
	if got := sent("netconf.get", "xpath="+expression, `namespaces={a: 'u"v'}`).Find("filter"); got.Attr("select") != expression || got.Namespace("a") != `u"v` {
		t.Errorf("sent %s", got.Outer())
	}
	if got := sent("netconf.get", expression).Find("filter"); got.Attr("select") != expression {
		t.Errorf("sent %s", got.Outer())
	}
	if got := sent("netconf.get_schema", "</identifier><x>", "version=2014-05-08"); got.Text("identifier") != "</identifier><x>" || got.Text("version") != "2014-05-08" {
		t.Errorf("sent %s", got.Outer())
	}
	if got := sent("netconf.get_config", "startup", `<filter xmlns:p="u"><p:a/><b/></filter>`); !got.Has("source/startup") || got.Find("filter/a").Namespace("p") != "u" || !got.Has("filter/b") {
		t.Errorf("sent %s", got.Outer())
	}
}

func TestBadArgumentsSendNothing(t *testing.T) {
	r := rig(t)
	r.OK("netconf.capabilities")
	r.OK("net.facts")
	for want, words := range map[string][]string{
		"not well-formed":     {"netconf.get", "</filter></get><commit/><get><filter>"},
		"goes in xpath":       {"netconf.get", "interfaces"},
		"not both":            {"netconf.get", "<a/>", "/a"},
		"cannot be a prefix":  {"netconf.get", "xpath=/a", `namespaces={'a="" b': c}`},
		"source must be":      {"netconf.get_config", "running/><x"},
		"one operation":       {"netconf.rpc", "<get/><commit/>"},
		"merge or replace":    {"netconf.edit_config", "<a/>", "default_operation=none"},
		"neither a candidate": {"netconf.edit_config", "<a/>"},
	} {
		r.Sim.ClearCommands()
		if r.Fails(want, words[0], words[1:]...); len(r.Sim.Commands()) > 0 {
			t.Errorf("%q sent %q", words, r.Sim.Commands())
		}
	}
}

func TestADryRunSendsOnlyWhatReads(t *testing.T) {
	r := rig(t)
	for operation, sent := range map[string]bool{
		"<get-config><marked/></get-config>": true, "<rpc><get><marked/></get></rpc>": true,
		"<edit-config><marked/></edit-config>": false, `<get xmlns="urn:other"><marked/></get>`: false, "<rpc><commit><marked/></commit></rpc>": false,
	} {
		r.Sim.ClearCommands()
		r.Call("net.load_template", nil, value.DictOf("template_source", "{% do salt.netconf.rpc(operation) %}", "operation", operation, "test", true))
		if got := strings.Contains(strings.Join(r.Sim.Commands(), ""), "<marked/>"); got != sent {
			t.Errorf("%s: sent is %v", operation, got)
		}
	}
}
