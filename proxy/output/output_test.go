package output

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saltgate/internal/judge"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

const (
	plain = `{"sw1": {"b": [1, "two\nlines", [true, null], {"k": 1.5}, []], "a": "é\u001b[2J", "c": {}, "d": ""}, "sw0": "up\r\ndown\n"}`
	state = `{"sw1": {
		"file_|-motd_|-/etc/motd_|-managed": {"result": true, "comment": "Done\nwell ", "changes": {"diff": "+a\n-b"}, "__run_num__": 2, "start_time": "10:00:00.1", "duration": 1500.25},
		"test_|-a_|-a_|-nop": {"result": true, "comment": "", "changes": {}, "__run_num__": 0, "start_time": "10:00:00.0", "duration": 0.5},
		"test_|-b_|-b_|-fail": {"result": false, "comment": "No", "changes": {}, "__run_num__": 1},
		"test_|-c_|-c_|-maybe": {"result": null, "comment": "Would", "changes": {"x": [1]}, "__run_num__": 3, "start_time": "10:00:00.2", "duration": 2}},
		"sw2": ["Rendering failed", "No top file"], "sw3": {}}`

	saltsOutput = `
import json, sys, salt.config, salt.output
opts = dict(salt.config.DEFAULT_MASTER_OPTS, extension_modules="/nonexistent")
print(json.dumps([
    salt.output.out_format(json.loads(c["Returns"]), c["Outputter"], dict(opts, color=c["Colour"], state_output=c["StateOutput"] or "full")) + "\n"
    for c in json.load(sys.stdin)]))`
)

func TestOutputIsSalts(t *testing.T) {
	type sample struct {
		Returns string
		Options
	}
	var samples []sample
	for _, colour := range []bool{false, true} {
		samples = append(samples, sample{plain, Options{Outputter: "nested", Colour: colour}})
		for _, mode := range []string{"", "terse", "mixed_id", "changes"} {
			samples = append(samples, sample{state, Options{Outputter: "highstate", Colour: colour, StateOutput: mode}})
		}
	}
	for _, outputter := range []string{"json", "yaml", "txt", "raw"} {
		samples = append(samples, sample{plain, Options{Outputter: outputter}})
	}
	input, _ := json.Marshal(samples)
	cmd := exec.Command(judge.Salt3008.Python(t), "-c", saltsOutput)
	cmd.Stdin, cmd.Stderr = strings.NewReader(string(input)), t.Output()
	answer, err := cmd.Output()
	var want []string
	if err != nil || json.Unmarshal(answer, &want) != nil {
		t.Fatalf("%v: %s", err, answer)
	}
	for i, s := range samples {
		returns, err := pyjson.Loads(s.Returns)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Format(returns.(*value.Dict), s.Options)
		if diff := cmp.Diff(want[i], got); err != nil || diff != "" {
			t.Errorf("%+v: %v\n%s", s.Options, err, diff)
		}
	}
}
