package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	ok          = "<ok/>"
	keptCommits = 50
)

type commit struct {
	config       *statement
	at           time.Time
	log, comment string
}

func (s *session) configure(rpc *node) (string, bool) {
	switch rpc.Name {
	case "lock-configuration", "open-configuration":
		return s.open(rpc.Name == "open-configuration"), true
	case "unlock-configuration", "close-configuration":
		if s.holder != s && s.private == nil {
			return failure("Configuration database is not open"), true
		}
		s.end()
		return ok, true
	case "get-configuration":
		return s.show(rpc), true
	case "load-configuration":
		return cmp.Or(s.lockedOut(), el("load-configuration-results", s.load(rpc))), true
	case "commit-configuration":
		return s.commit(rpc), true
	case "get-commit-revision-information":
		return el("commit-revision-information", leaves("revision", "re0-"+strconv.Itoa(len(s.history))), s.history[0].xml()), true
	case "get-commit-information":
		return el("commit-information", each(len(s.history), func(i int) string {
			return el("commit-history", leaves("sequence-number", i), s.history[i].xml())
		})), true
	}
	return "", false
}

func (c commit) xml() string {
	return leaves(timed("date-time", c.at.Unix()), c.at.UTC().Format(time.DateTime)+" UTC", "log", c.log, "comment", c.comment)
}

func (m *machine) modified() bool { return m.shared != nil && compare(m.running(), m.shared) != "" }

func (s *session) lockedOut() string {
	if s.holder != nil && s.holder != s {
		return failure("configuration database locked by:\n  " + s.User + " exclusive [edit]")
	}
	return ""
}

func (s *session) open(private bool) string {
	switch {
	case s.holder == s || s.private != nil:
		return failure("Configuration database is already open")
	case s.holder != nil:
		return s.lockedOut()
	case s.modified():
		return failure("configuration database modified")
	case private:
		s.private = s.running().clone()
		s.privates++
		return warning("uncommitted changes will be discarded on exit")
	}
	s.holder = s
	return ok
}

// end drops a private candidate, or the lock and what was loaded under it. Edits made with no lock stay.
func (s *session) end() {
	if s.holder == s {
		s.holder, s.shared = nil, nil
	}
	if s.private != nil {
		s.private = nil
		s.privates--
	}
}

func (s *session) candidate() *statement { return cmp.Or(s.private, s.shared, s.running()) }

func (s *session) setCandidate(config *statement) {
	if s.private != nil {
		s.private = config
	} else {
		s.shared = config
	}
}

// earlier returns the configuration that a request's rollback attribute names, or nil.
func (m *machine) earlier(rpc *node) *statement {
	if n, err := strconv.Atoi(cmp.Or(rpc.Attr("rollback"), "0")); err == nil && n >= 0 && n < len(m.history) {
		return m.history[n].config
	}
	return nil
}

const noSuchRollback = "could not open configuration file"

func (s *session) show(rpc *node) string {
	config := s.candidate()
	if rpc.Attr("database") == "committed" {
		config = s.running()
	}
	switch format := rpc.Attr("format"); {
	case rpc.Attr("compare") != "" && s.earlier(rpc) == nil:
		return failure(noSuchRollback)
	case rpc.Attr("compare") != "":
		return el("configuration-information", leaves("configuration-output", "\n"+compare(s.earlier(rpc), config)))
	case format == "text":
		return leaves("configuration-text", "\n"+config.text())
	case format == "set":
		return leaves("configuration-set", "\n"+config.setCommands())
	case format != "" && format != "xml":
		return unknown(format)
	}
	var out strings.Builder
	config.writeXML(&out, rpc.Find("configuration"))
	return out.String()
}

func (s *session) load(rpc *node) string {
	if s.lockedOut() != "" {
		return ""
	}
	if rpc.Attr("rollback") != "" {
		if s.earlier(rpc) == nil {
			return failure(noSuchRollback)
		}
		s.setCandidate(s.earlier(rpc).clone())
		return ok
	}
	action := rpc.Attr("action")
	l := loader{config: s.candidate().clone(), obeyReplace: action == "replace"}
	if action == "override" || action == "update" {
		l.config = emptyConfig()
	}
	s.setCandidate(l.config)
	var err error
	switch content := rpc.Find("*"); {
	case rpc.Has("configuration-set"):
		err = l.setCommands(content.Content)
	case rpc.Has("configuration-text"):
		err = l.text(content.Content)
	case rpc.Has("configuration-json"):
		err = l.json(content.Content)
	case rpc.Has("configuration"):
		err = l.xml(content, schema(), nil)
	default:
		err = syntaxError(action)
	}
	if word, isSyntax := errors.AsType[syntaxError](err); isSyntax {
		return unknown(string(word)) + leaves("load-error-count", 1)
	} else if err != nil {
		return failure(err.Error()) + leaves("load-error-count", 1)
	}
	return strings.Repeat(warning("statement not found"), l.missing) + ok
}

// invalid returns why a configuration cannot be committed, or "".
func invalid(config *statement) string {
	if config.all("system root-authentication") == nil {
		return "Missing mandatory statement: 'root-authentication'"
	}
	policies := config.all("policy-options policy-statement")
	for _, peering := range append(config.all("protocols bgp group"), config.all("protocols bgp group neighbor")...) {
		for name := range strings.FieldsSeq(peering.value("import") + " " + peering.value("export")) {
			if !slices.ContainsFunc(policies, func(p *statement) bool { return p.key == name }) {
				return "Policy error: Policy " + name + " referenced but not defined"
			}
		}
	}
	return ""
}

func (s *session) commit(rpc *node) string {
	if refusal := s.lockedOut(); refusal != "" {
		return refusal
	}
	if why := invalid(s.candidate()); why != "" {
		return el("commit-results", failure(why), failure("configuration check-out failed"))
	}
	// A check confirms a commit too.
	s.timer.Stop()
	s.timer = nil
	result := "<commit-check-success/>"
	if !rpc.Has("check") {
		c := commit{config: s.candidate().clone(), log: rpc.Text("log")}
		if rpc.Has("confirmed") {
			minutes := rpc.Int("confirm-timeout", 10)
			c.comment = fmt.Sprintf("commit confirmed, rollback in %dmins", minutes)
			s.timer = s.After(time.Duration(minutes)*time.Minute, s.expire)
		}
		s.record(c)
		result = "<commit-success/>"
	}
	return el("commit-results", el("routing-engine", leaves("name", "re0"), result)) + ok
}

func (m *machine) record(c commit) {
	c.at, m.shared = m.Now(), nil
	m.history = append([]commit{c}, m.history[:min(len(m.history), keptCommits-1)]...)
}

func (m *machine) expire() {
	m.timer = nil
	m.record(commit{config: m.history[1].config})
}
