package drivertest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/internal/judge"
)

// Recording is the replies of a real device to one getter.
type Recording struct {
	// Name is GETTER/CASE, such as get_arp_table_with_vrf/normal.
	Name string
	Dir  string
}

// File returns one of the recording's files, and whether it has it.
func (r Recording) File(name string) (string, bool) {
	text, err := os.ReadFile(filepath.Join(r.Dir, name))
	return string(text), err == nil
}

// FileName returns the name, less its extension, of the file that holds the reply to a command.
func FileName(command string) string {
	name := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'A' && r <= 'Z' || r >= 'a' && r <= 'z' {
			return r
		}
		return '_'
	}, command)
	return name[:min(len(name), 150)]
}

// Replay says how a platform meets its recordings.
type Replay struct {
	// Folder is the platform's, among the recordings.
	Folder string
	// Open returns a driver whose device answers from the recording. Suite.Open
	// makes one from a personality.
	Open func(t *testing.T, r Recording) drivers.Driver
	// Adjust, if set, may change a result before it is compared, as for the clock. It gets it as decoded JSON.
	Adjust func(r Recording, got any)
	// SetAside gives the reason for each recording, by name, that cannot be met.
	SetAside map[string]string
}

// Recordings checks that each of the platform's recordings gives its expected result.
func Recordings(t *testing.T, replay Replay) {
	root := filepath.Join(judge.Recordings(t), replay.Folder)
	files, err := filepath.Glob(filepath.Join(root, "*", "*", "expected_result.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no recordings in %s: %v", root, err)
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		test := filepath.Base(filepath.Dir(dir))
		r := Recording{test + "/" + filepath.Base(dir), dir}
		t.Run(r.Name, func(t *testing.T) {
			if reason, ok := replay.SetAside[r.Name]; ok {
				t.Skip(reason)
			}
			t.Parallel()
			var want any
			text, _ := r.File(filepath.Base(file))
			must(t, json.Unmarshal([]byte(text), &want))
			got := resultJSON(t, runRecorded(t, replay.Open(t, r), test))
			if replay.Adjust != nil {
				replay.Adjust(r, got)
			}
			if diff := difference(want, got, nil); diff != "" {
				t.Errorf("(-recorded +ours)\n%s", diff)
			}
		})
	}
}

// usualArgs returns the arguments that a getter was recorded with.
func usualArgs(getter string) map[string]any {
	switch getter {
	case "get_route_to":
		return map[string]any{"destination": "1.0.4.0/24", "protocol": "bgp"}
	case "ping", "traceroute":
		return map[string]any{"destination": "8.8.8.8"}
	}
	return map[string]any{}
}

func callGetter(t testing.TB, d drivers.Driver, name string, args map[string]any) any {
	t.Helper()
	getter, ok := drivers.FindGetter(name)
	if !ok {
		t.Fatalf("there is no getter %s", name)
	}
	result, err := getter.Call(t.Context(), d, args)
	must(t, err)
	return result
}

func runRecorded(t *testing.T, d drivers.Driver, test string) any {
	part := func(retrieve string, sanitized bool) drivers.Config {
		config := callGetter(t, d, "get_config", map[string]any{"retrieve": retrieve, "sanitized": sanitized}).(drivers.Config)
		for name, text := range map[string]string{"running": config.Running, "startup": config.Startup, "candidate": config.Candidate} {
			if name != retrieve && text != "" {
				t.Errorf("asking for the %s configuration also gave the %s one", retrieve, name)
			}
		}
		return config
	}
	switch test {
	case "get_arp_table_with_vrf":
		return callGetter(t, d, "get_arp_table", map[string]any{"vrf": "TEST"})
	case "get_route_to_longer":
		args := usualArgs("get_route_to")
		args["longer"] = true
		return callGetter(t, d, "get_route_to", args)
	case "get_config_sanitized":
		return callGetter(t, d, "get_config", map[string]any{"sanitized": true})
	case "get_config_filtered":
		part("running", false)
		part("startup", false)
		return part("candidate", false)
	case "get_config_sanitized_filtered":
		return drivers.Config{Running: part("running", true).Running, Startup: part("startup", true).Startup}
	}
	return callGetter(t, d, test, usualArgs(test))
}
