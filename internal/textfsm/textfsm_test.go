package textfsm

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"saltgate/internal/value"
)

func parse(t *testing.T, text string, sources ...string) string {
	t.Helper()
	var templates []*Template
	for _, source := range sources {
		template, err := Compile(source)
		if err != nil {
			t.Fatal(err)
		}
		templates = append(templates, template)
	}
	rows, err := ParseAll(templates, text)
	if err != nil {
		t.Fatal(err)
	}
	return value.Repr(value.ListOf(rows))
}

func TestRowsKeepTheTemplatesOrder(t *testing.T) {
	const template = "\uFEFFValue Required PORT (\\S+)\r\nValue List Addr (a  b)\r\n\r\nStart\r\n  ^port ${PORT} ${Addr} -> Record\r\n"
	text := strings.Repeat("x", 100_000) + "\r\nport é1 a  b\r\n"
	if got, want := parse(t, text, template), "[{'port': 'é1', 'addr': ['a  b']}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLaterTemplatesJoinByKey(t *testing.T) {
	got := parse(t, "mtu e1 1500\nmtu e2 9000\nvlan e2 20\n",
		"Value Key PORT (\\S+)\nValue MTU (\\d+)\n\nStart\n  ^mtu ${PORT} ${MTU} -> Record\n",
		"Value PORT (\\S+)\nValue VLAN (\\d+)\n\nStart\n  ^vlan ${PORT} ${VLAN} -> Record\n")
	if want := "[{'port': 'e1', 'mtu': '1500', 'vlan': ''}, {'port': 'e2', 'mtu': '9000', 'vlan': '20'}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLookup(t *testing.T) {
	const index = "# comment\n\nTemplate, Hostname, Platform, Command\n\na:b, .*, eos, sh[[ow]] ver[[sion]]\nc, .*, eos|ios, sh[[ow]]\nshort, row\n"
	for command, want := range map[string][]string{"sho vers": {"a", "b"}, "sh clock": {"c"}} {
		if got, err := Lookup(index, "Platform", "eos", command); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", command, got, err)
		}
	}
	if _, err := Lookup(index, "Platform", "junos", "show"); !errors.Is(err, ErrNoTemplate) {
		t.Errorf("got %v", err)
	}
}

func FuzzLookup(f *testing.F) {
	f.Add("Template, Command\na, sh[[ow]]\n")
	f.Fuzz(func(t *testing.T, index string) {
		if names, err := Lookup(index, "Platform", "eos", "show"); err == nil && len(names) == 0 {
			t.Error("a row with no template")
		}
	})
}
