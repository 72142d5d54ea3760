//go:build full

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"saltgate/internal/value"
)

// olderFiles is what the trees find on the host.
const olderFiles = `mkdir -p /old/below/dir /old/gone /old/site
touch /old/below/dir/file /old/gone/file /old/blocked /old/forced /old/site/stray /old/site/own.tmp
ln -s /etc/hosts /old/link
printf '%s\n' 'name web' 'port 80' 'debug on' '#verbose on' >/old/conf
dpkg -i /srv/repo/probe_1.0.deb`

// hostState lists what the trees may have changed.
const hostState = `
find /old /srv /home /etc/owned /etc/empty /etc/issue.net -path /srv/repo -prune -o -printf '%p %y %m %u:%g %l\n' | sort
find /old /srv /etc/owned /etc/issue.net -path /srv/repo -prune -o -type f -exec md5sum {} + | sort
cat /etc/passwd /etc/group; grep deploy /etc/shadow`

func TestFullReturnsAgreeWithSaltSSH(t *testing.T) {
	t.Parallel()
	ours, theirs := startLinux(t), startLinux(t)
	ourSite := newSSHSite(t, saltgate(t), value.DictOf("web1", ours.entry()))
	theirSite := newSSHSite(t, saltSSH(t), value.DictOf("web1", theirs.entry()))
	ours.sh(t, olderFiles)
	theirs.sh(t, olderFiles)
	const trees = "nginx.site,files,system"
	for _, args := range [][]string{{trees, "test=True"}, {trees}, {trees + ",calls"}} {
		args = append([]string{"-i", "web1", "state.apply"}, args...)
		got, _ := ourSite.returns(t, args...)
		want, _ := theirSite.returns(t, args...)
		got, want = got.Sub("web1"), want.Sub("web1")
		if got.Len() != want.Len() || want.Len() == 0 {
			t.Fatalf("%s:\nours: %v\nSalt: %v", args, got, want)
		}
		for _, key := range want.Keys() {
			if ours, theirs := steadyState(got.Sub(value.Str(key))), steadyState(want.Sub(value.Str(key))); !value.Equal(ours, theirs) {
				t.Errorf("%s: %s\nours: %v\nSalt: %v", args[3:], key, ours, theirs)
			}
		}
	}
	if got, want := ours.sh(t, hostState), theirs.sh(t, hostState); got != want {
		t.Errorf("the hosts differ (-Salt +ours):\n%s", cmp.Diff(want, got))
	}
}

// steadyState is a state's return, less its times and process ids.
func steadyState(state *value.Dict) *value.Dict {
	changes := state.Sub("changes").Copy()
	changes.Delete("pid")
	if command := changes.Sub("cmd.run_all"); command != nil {
		command.Delete("pid")
	}
	// file.recurse has a section for each file, which Salt puts in no fixed order.
	sections := strings.Split("\n\n"+strings.TrimSuffix(value.Str(state.At("comment")), " "), "\n\n#### ")
	slices.Sort(sections)
	return value.DictOf("result", state.At("result"), "comment", value.ListOf(sections), "changes", changes)
}

// BenchmarkBesideSaltSSH runs each program in turn on the same host, from its
// start to its exit, after one run of each that copies Salt there and makes the files.
func BenchmarkBesideSaltSSH(b *testing.B) {
	h := startLinux(b)
	ours := newSSHSite(b, saltgateRelease(b), value.DictOf("web1", h.entry()))
	theirs := newSSHSite(b, saltSSH(b), value.DictOf("web1", h.entry()))
	for _, job := range []struct {
		name, before string
		args         []string
	}{
		{"ping", "", []string{"test.ping"}},
		{"ten-files-unchanged", "", []string{"state.apply", "ten"}},
		{"ten-files-written", "rm -rf /srv/ten", []string{"state.apply", "ten"}},
	} {
		b.Run(job.name, func(b *testing.B) {
			timed := func(site sshSite) time.Duration {
				h.sh(b, job.before)
				began := time.Now()
				if printed, status := site.run(b, append([]string{"-i", "web1"}, job.args...)...); status != 0 {
					b.Fatal(printed)
				}
				return time.Since(began)
			}
			timed(theirs)
			timed(ours)
			var ourTime, theirTime time.Duration
			for b.Loop() {
				theirTime += timed(theirs)
				ourTime += timed(ours)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ourTime.Seconds()/float64(b.N), "saltgate-s/op")
			b.ReportMetric(theirTime.Seconds()/float64(b.N), "salt-ssh-s/op")
			b.ReportMetric(float64(theirTime)/float64(ourTime), "times-faster")
		})
	}
}
