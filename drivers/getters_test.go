package drivers

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

type pingOnly struct {
	Driver
	asked PingQuery
}

func (p *pingOnly) Ping(_ context.Context, q PingQuery) (PingResult, error) {
	p.asked = q
	return PingResult{}, nil
}

func TestGetterFillsDefaults(t *testing.T) {
	ping, _ := FindGetter("ping")
	d := &pingOnly{}
	if _, err := ping.Call(t.Context(), d, map[string]any{"destination": "192.0.2.1", "count": "3", "vrf": 10, "ttl": nil}); err != nil {
		t.Fatal(err)
	}
	if want := (PingQuery{Destination: "192.0.2.1", VRF: "10", TTL: 255, Timeout: 2, Size: 100, Count: 3}); d.asked != want {
		t.Errorf("asked %+v, want %+v", d.asked, want)
	}
}

func TestGetterRefusesBadArguments(t *testing.T) {
	ping, _ := FindGetter("ping")
	for want, args := range map[string]map[string]any{
		"destination is required":        {},
		"keyword argument 'size2'":       {"destination": "a", "size2": 1},
		"count must be a whole number":   {"destination": "a", "count": -1},
		`"a\nreload" may hold no`:        {"destination": "a\nreload"},
		`vrf "red ; reload" may hold no`: {"destination": "a", "vrf": "red ; reload"},
		"source must be text":            {"destination": "a", "source": []any{}},
	} {
		if err := ping.Check(args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", args, err, want)
		}
	}
}

func TestGetterThatAPlatformLacks(t *testing.T) {
	platform := &Platform{Driver: (*pingOnly)(nil)}
	for _, g := range Getters() {
		if g.SupportedBy(platform) != (g.Name == "ping") {
			t.Errorf("%s: supported is %v", g.Name, g.SupportedBy(platform))
		}
	}
	facts, _ := FindGetter("get_facts")
	if _, err := facts.Call(t.Context(), &pingOnly{}, nil); !errors.Is(err, ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestTableKeepsOrderAndPointers(t *testing.T) {
	var table Table[Label, int]
	first := table.At(Named("z"))
	for n := 10; n > 0; n-- {
		table.Set(Numbered(n), n)
	}
	*first = 7
	table.Set(Numbered(10), 0)
	got, err := json.Marshal(table)
	if want := `{"z":7,"10":0,"9":9,"8":8,"7":7,"6":6,"5":5,"4":4,"3":3,"2":2,"1":1}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
	if table.Find(Named("1")) != nil {
		t.Error(`the text "1" found the number 1`)
	}
}
