package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saltgate/drivers/all/simulated"
)

// run starts the fleet, and stops it at once.
func run(args ...string) (string, error) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	var out strings.Builder
	command := newCommand(simulated.Personalities())
	command.SetArgs(args)
	command.SetOut(&out)
	command.SetErr(&out)
	err := command.ExecuteContext(ctx)
	return out.String(), err
}

func TestFleetAndPillar(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		out, err := run("eos=2", "eos", "--json", "--pillar", dir)
		var rows []struct{ ID, Serial string }
		if err != nil || json.Unmarshal([]byte(out), &rows) != nil || len(rows) != 3 || rows[2].ID != "eos3" || rows[0].Serial == rows[1].Serial {
			t.Fatalf("got %s, %v", out, err)
		}
	}
	for file, want := range map[string]string{"top.sls": `"pool":`, "simulated_pool.sls": "- eos3", "simulated/eos3.sls": "driver: eos"} {
		if text, err := os.ReadFile(filepath.Join(dir, file)); !strings.Contains(string(text), want) {
			t.Errorf("%s holds %q, %v", file, text, err)
		}
	}
}

func TestBadInput(t *testing.T) {
	theirs := t.TempDir()
	if err := os.WriteFile(filepath.Join(theirs, "top.sls"), []byte("base: {}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"the platforms are": {"vax=1"}, "whole number": {"eos=many"}, "not written by saltgate-sim": {"eos", "--pillar", theirs},
	} {
		if _, err := run(args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", args, err)
		}
	}
}
