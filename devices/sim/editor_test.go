package sim

import (
	"strings"
	"testing"

	"saltgate/drivers/conftree"
)

func TestEditorFollowsModes(t *testing.T) {
	port := &Mode{Prompt: "-if", Commands: []string{"mtu", "ip address", "switchport"}, Shown: []string{"no switchport"}, Hidden: []string{"mtu 1500"}}
	config := new(conftree.Node)
	e := NewEditor(&Mode{Commands: []string{"ip"}, Modes: map[string]*Mode{"interface": port}}, config)
	for line := range strings.Lines("interface e1\nmtu 9000\nno switchport\nip address 1\nmtu 1500\nip route 2\ninterface e2\n") {
		if !e.Type(line) {
			t.Fatalf("refused %q", line)
		}
	}
	if e.Type("bogus") || e.Prompt() != "-if" || !e.Exit() || e.Exit() || e.Type("mtu 9000") {
		t.Error("the modes are wrong")
	}
	if got, want := config.Format(" "), "interface e1\n no switchport\n ip address 1\nip route 2\ninterface e2\n"; got != want {
		t.Errorf("got %q", got)
	}
}
