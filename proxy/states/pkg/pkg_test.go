package pkg

import (
	"testing"

	"saltgate/drivers"
	"saltgate/proxy/host"
)

func TestAVersionMayLeaveOutTheEpochAndAnRPMsRelease(t *testing.T) {
	installed := host.Versions([]drivers.Package{{Name: "a", Version: "1:2.0-3"}, {Name: "a", Version: "1:2.1-1"}})
	for version, want := range map[string][2]bool{
		"": {true, true}, "1:2.0-3": {true, true}, "2.1-1": {true, true}, "2.*": {true, true},
		"2.0": {false, true}, "2:2.0-3": {false, false}, "2.0-4": {false, false}, "2": {false, false},
	} {
		p := drivers.Package{Name: "a", Version: version}
		if got := [2]bool{survey{}.has(installed, p), survey{rpm: true}.has(installed, p)}; got != want {
			t.Errorf("%q with apt and with dnf: got %v", version, got)
		}
	}
}
