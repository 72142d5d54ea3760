package render_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"saltgate/internal/judge"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
)

func TestRendererAgreesWithSalt(t *testing.T) {
	text, err := os.ReadFile("testdata/judged.yaml")
	if err != nil {
		t.Fatal(err)
	}
	inputs := miniontest.YAML(t, string(text))
	request, _ := pyjson.Dumps(inputs, pyjson.Options{})
	python := exec.CommandContext(t.Context(), judge.Salt3008.Python(t), "testdata/judge.py", t.TempDir())
	var log strings.Builder
	python.Stdin, python.Stderr = strings.NewReader(request), &log
	output, err := python.Output()
	if err != nil {
		t.Fatal(err, log.String())
	}
	answers, err := pyjson.Loads(string(output))
	if err != nil {
		t.Fatal(err)
	}
	for i, item := range inputs.At("cases").(*value.List).Items {
		c, want := item.(*value.Dict), answers.(*value.List).Items[i].(*value.Dict)
		m := miniontest.New(t, miniontest.Options{
			Grains: inputs.Sub("grains"), Pillar: inputs.Sub("pillar").Copy(), Files: served(inputs.Sub("files")), Config: c.Sub("config"),
		})
		got := m.Call("slsutil.renderer", nil, c.Sub("kwarg"))
		agrees := want.Has("return") && value.Repr(got.Value) == value.Repr(want.At("return"))
		if message, fails := c.At("error").(string); fails {
			agrees = got.Retcode != 0 && strings.Contains(value.Str(got.Value), message) && strings.Contains(value.Str(want.At("error")), message)
		}
		if !agrees {
			t.Errorf("%v\n got %s\nSalt %.400s", c, value.Repr(got.Value), want)
		}
	}
}

func served(files *value.Dict) map[string]string {
	texts := map[string]string{}
	for name, content := range files.All() {
		texts[name.(string)] = content.(string)
	}
	return texts
}
