package grains

import (
	"os/exec"
	"testing"

	"saltgate/internal/judge"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

const saltsReleases = `
import json, sys, salt.grains.core as core
def grains(release):
    g = core._os_release_to_grains(release)
    g["os_family"] = core._OS_FAMILY_MAP.get(g["os"], g["os_family"])
    return dict(g, **core._osrelease_data(g["os"], g["osfullname"], g["osrelease"]))
print(json.dumps([grains(r) for r in json.loads(sys.argv[1])]))`

func TestTheSystemsNamesAreSalts(t *testing.T) {
	var releases []map[string]string
	for _, r := range [][4]string{
		{"debian", "", "Debian GNU/Linux", "12"}, {"ubuntu", "debian", "Ubuntu", "24.04"}, {"cumulus-linux", "debian", "Cumulus Linux", "5.9.1"},
		{"rhel", "fedora", "Red Hat Enterprise Linux", "9.4"}, {"rocky", "rhel centos fedora", "Rocky Linux", "9.4"}, {"fedora", "", "Fedora Linux", "41"},
		{"almalinux", "rhel centos fedora", "AlmaLinux", "9.4"}, {"centos", "rhel fedora", "CentOS Stream", "9"}, {"amzn", "fedora", "Amazon Linux", "2023"},
		{"ol", "fedora", "Oracle Linux Server", "8.9"}, {"sles", "suse", "SLES", "15.5"}, {"alpine", "", "Alpine Linux", "3.20.1"},
	} {
		releases = append(releases, map[string]string{"ID": r[0], "ID_LIKE": r[1], "NAME": r[2], "VERSION_ID": r[3], "VERSION_CODENAME": "name"})
	}
	input, _ := pyjson.Dumps(value.Of(releases), pyjson.Options{})
	cmd := exec.Command(judge.Salt3008.Python(t), "-c", saltsReleases, input)
	cmd.Stderr = t.Output()
	answer, err := cmd.Output()
	parsed, _ := pyjson.Loads(string(answer))
	want, _ := value.Items(parsed)
	if len(want) != len(releases) {
		t.Fatalf("%v: %s", err, answer)
	}
	for i, release := range releases {
		if got := ofRelease(release); !value.Equal(got, want[i]) {
			t.Errorf("ours: %v\nSalt: %v", got, want[i])
		}
	}
}
