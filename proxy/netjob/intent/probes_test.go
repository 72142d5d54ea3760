package intent

import (
	"testing"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

func probeTable(t *testing.T, text string, defaults *value.Dict) ProbeTable {
	t.Helper()
	probes, err := yaml.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	table, err := ReadProbes(probes.(*value.Dict), defaults)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestProbesDifferOnlyInWhatIsGiven(t *testing.T) {
	have := probeTable(t, "{p: {same: {target: a, probe_count: 5, source: s}, slower: {target: b, probe_count: 5}, gone: {target: c}}}", nil)
	want := probeTable(t, "{p: {defaults: {probe_count: 5}, same: {target: a}, slower: {target: b, probe_count: 9}}, q: {new: {target: d}}}",
		value.DictOf("probe_count", 1))
	change, changes := compareProbes(have, want)
	for path, count := range map[string]int{"added:q:new": 1, "updated:p:slower": 9, "removed:p:gone": 0} {
		if got, _ := value.Lookup(changes, path+":probe_count", ":"); got != count {
			t.Errorf("%s has the count %v in %s", path, got, value.Repr(changes))
		}
	}
	if findTest(change.Set, "p", "same") != nil || findTest(change.Set, "p", "slower") == nil || findTest(change.Remove, "p", "gone") == nil {
		t.Errorf("the change is %s", value.Repr(value.Of(change)))
	}
}
