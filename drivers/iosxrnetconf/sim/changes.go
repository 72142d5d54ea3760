package sim

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
	"saltgate/drivers/xmlreply"
)

const ok = "<ok/>"

// grammar says which commands each mode takes. Only their first words are checked.
var grammar = sync.OnceValue(func() *sim.Mode {
	mode := func(commands string) *sim.Mode { return &sim.Mode{Commands: strings.Split(commands, ",")} }
	family := map[string]*sim.Mode{"address-family": mode("network,redistribute,route-policy,maximum-prefix,#")}
	peer, router := mode("remote-as,use,description,password,update-source,shutdown"), mode("bgp,timers")
	peer.Modes = family
	router.Modes = map[string]*sim.Mode{"neighbor": peer, "neighbor-group": peer, "address-family": family["address-family"]}
	global := mode("hostname,banner,clock,domain,lldp,logging,service,snmp-server,ssh server")
	global.Modes = map[string]*sim.Mode{
		"interface": mode("description,shutdown,mtu,vrf,bundle,encapsulation,ipv4 address,ipv6 address"), "router": router,
		"ntp": mode("server,peer,source"), "username": mode("group,secret,password"), "netconf-yang agent": mode("ssh"),
		"ipv4 access-list": mode("#"),
	}
	global.Modes["netconf-yang agent"].Except = []string{"ssh server"}
	return global
})

func (s *session) lock(*xmlreply.Node) string {
	if s.holder != nil {
		return sim.RPCError("lock-denied", "the configuration is locked", "")
	}
	s.holder = s
	return ok
}

func (s *session) unlock(*xmlreply.Node) string {
	if s.holder != s {
		return sim.RPCError("operation-failed", "this session holds no lock", "")
	}
	s.holder, s.candidate = nil, nil
	return ok
}

func (s *session) discard(*xmlreply.Node) string {
	s.candidate = nil
	return ok
}

func (s *session) edited() *conftree.Node {
	if s.candidate == nil {
		return s.running
	}
	return s.candidate
}

func (s *session) edit(operation *xmlreply.Node) string {
	next, config := s.edited().Clone(), operation.Find("//config")
	if replace := operation.Name == "copy-config"; replace && config.Has("cli") {
		next = new(conftree.Node)
	} else if replace {
		clearModels(next)
	}
	for _, top := range config.All("*") {
		text, refusal := asCommands(top)
		if refusal == "" {
			refusal = typeInto(next, text)
		}
		if refusal != "" {
			return refusal
		}
	}
	s.candidate = next
	return ok
}

func typeInto(config *conftree.Node, text string) (refusal string) {
	statements, err := conftree.Statements(text)
	if err != nil {
		return sim.RPCError("operation-failed", err.Error(), "")
	}
	editor := sim.NewEditor(grammar(), config)
	for _, statement := range statements {
		if !statement.IsComment() && statement.Text != "end" && !editor.Type(statement.Text) {
			return sim.RPCError("operation-failed", "!! SYNTAX/AUTHORIZATION ERRORS: This configuration failed\n"+statement.Text, "")
		}
	}
	return ""
}

func (s *session) diff(*xmlreply.Node) string {
	var text strings.Builder
	for _, change := range conftree.Diff(s.running, s.edited()) {
		fmt.Fprintf(&text, "%c  %s%s\n", change.Op, strings.Repeat(" ", change.Depth), change.Text)
	}
	return xmlreply.Nest(cisco+"cli-diff-act", "response", "Building configuration...\n!! IOS XR Configuration "+version+"\n", xmlreply.EscapeLines(text.String()), "end\n")
}

// refuseAnother keeps the pending commit for whoever names it.
func (s *session) refuseAnother(operation *xmlreply.Node) string {
	switch id := operation.Text("persist-id"); {
	case id != "" && (s.trial == nil || id != s.persist):
		return sim.RPCError("invalid-value", "no confirmed commit has that persist-id", "persist-id")
	case id == "" && s.trial != nil:
		return sim.RPCError("in-use", "a confirmed commit is pending", "")
	case s.holder != nil && s.holder != s:
		return sim.RPCError("in-use", "the configuration is locked", "")
	}
	return ""
}

func (s *session) commit(operation *xmlreply.Node) string {
	if refusal := s.refuseAnother(operation); refusal != "" {
		return refusal
	}
	s.trial.Stop()
	s.trial = nil
	if s.candidate == nil {
		return ok
	}
	s.history, s.running, s.candidate = append(s.history, s.running), s.candidate, nil
	if operation.Has("confirmed") {
		s.persist = operation.Text("persist")
		s.trial = s.After(time.Duration(operation.Int("confirm-timeout", 600))*time.Second, s.undo)
	}
	return ok
}

func (m *machine) undo() {
	m.trial.Stop()
	last := len(m.history) - 1
	m.running, m.history, m.trial = m.history[last], m.history[:last], nil
}

func (s *session) cancel(operation *xmlreply.Node) string {
	if refusal := s.refuseAnother(operation); refusal != "" {
		return refusal
	}
	if s.trial == nil {
		return sim.RPCError("operation-failed", "no confirmed commit is pending", "")
	}
	s.undo()
	return ok
}

// rollBack is itself a commit.
func (s *session) rollBack(operation *xmlreply.Node) string {
	if refusal := s.refuseAnother(operation); refusal != "" {
		return refusal
	}
	if len(s.history) == 0 {
		return sim.RPCError("operation-failed", "there is no commit to roll back", "")
	}
	s.history, s.running = append(s.history, s.running), s.history[len(s.history)-1]
	return ok
}
