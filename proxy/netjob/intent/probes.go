package intent

import (
	"cmp"
	"context"
	"fmt"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// ProbeTable holds tests by probe and test name.
type ProbeTable = drivers.Table[string, drivers.Table[string, drivers.ProbeTest]]

// ReadProbes reads tests by probe and test name. A key "defaults" in a probe or
// a test is laid over defaults, and under the test's own fields.
func ReadProbes(probes, defaults *value.Dict) (table ProbeTable, err error) {
	params := call.Params{
		call.Text("probe_type").Or(nil), call.Text("target").Or(nil), call.Text("source").Or(nil),
		call.Int("probe_count").Or(nil), call.Int("test_interval").Or(nil),
	}
	for probe, content := range probes.All() {
		tests, ok := content.(*value.Dict)
		if !ok && content != nil {
			return table, fmt.Errorf("the probe %s must be a mapping of tests", value.Str(probe))
		}
		for name, content := range tests.All() {
			own, ok := content.(*value.Dict)
			if !ok && content != nil {
				return table, fmt.Errorf("the test %s must be a mapping", value.Str(name))
			}
			if name == "defaults" {
				continue
			}
			details := Overlaid(defaults, tests.Sub("defaults"), own.Sub("defaults"), own)
			details.Delete("defaults")
			f, err := fields(details, "the test "+value.Str(name), params)
			if err != nil {
				return table, err
			}
			table.At(value.Str(probe)).Set(value.Str(name), drivers.ProbeTest{
				ProbeType: f.Text("probe_type"), Target: f.Text("target"), Source: f.Text("source"),
				ProbeCount: f.Int("probe_count"), TestInterval: f.Int("test_interval"),
			})
		}
	}
	return table, nil
}

// Probes is the plan of making a change as it is given.
func Probes(change drivers.ProbesChange) (Plan, error) {
	return func(_ context.Context, d drivers.Driver) (string, *value.Dict, error) {
		config, err := write(d, change, drivers.ProbesWriter.WriteProbes)
		return config, nil, err
	}, change.Check()
}

// ExactProbes is the plan of having these tests, running, and no others.
func ExactProbes(want ProbeTable) (Plan, error) {
	return func(ctx context.Context, d drivers.Driver) (string, *value.Dict, error) {
		have, err := read(ctx, d, "the probes", drivers.ProbesConfigGetter.ProbesConfig)
		if err != nil {
			return "", nil, err
		}
		change, changes := compareProbes(have, want)
		if change.Set.Len()+change.Remove.Len() == 0 {
			return "", nil, nil
		}
		config, err := write(d, change, drivers.ProbesWriter.WriteProbes)
		return config, changes, err
	}, drivers.ProbesChange{Set: want}.Check()
}

func compareProbes(have, want ProbeTable) (change drivers.ProbesChange, changes *value.Dict) {
	var added, updated ProbeTable
	for probe, tests := range want.All() {
		for name, test := range tests.All() {
			switch old := findTest(have, probe, name); {
			case old == nil:
				added.At(probe).Set(name, test)
			case completed(test, *old) != *old:
				updated.At(probe).Set(name, test)
			default:
				continue
			}
			change.Set.At(probe).Set(name, test)
		}
	}
	for probe, tests := range have.All() {
		for name, test := range tests.All() {
			if findTest(want, probe, name) == nil {
				change.Remove.At(probe).Set(name, test)
			}
		}
	}
	change.Start = change.Set
	return change, value.DictOf("added", value.Of(added), "updated", value.Of(updated), "removed", value.Of(change.Remove))
}

func findTest(probes ProbeTable, probe, name string) *drivers.ProbeTest {
	if tests := probes.Find(probe); tests != nil {
		return tests.Find(name)
	}
	return nil
}

// completed returns test with old's value in each field that it leaves out.
func completed(test, old drivers.ProbeTest) drivers.ProbeTest {
	return drivers.ProbeTest{
		ProbeType: cmp.Or(test.ProbeType, old.ProbeType), Target: test.Target, Source: cmp.Or(test.Source, old.Source),
		ProbeCount: cmp.Or(test.ProbeCount, old.ProbeCount), TestInterval: cmp.Or(test.TestInterval, old.TestInterval),
	}
}
