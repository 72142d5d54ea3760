package conftree

import (
	"fmt"
	"strings"
	"testing"
)

func parse(t testing.TB, text string) *Node {
	t.Helper()
	root, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestParse(t *testing.T) {
	root := parse(t, "\ufeff! top\r\ninterface e1\r\n   description café \r\n!\r\nrouter bgp 1\r\n  vrf a\r\n\t\t\trd 1:1\r\ninterface e1\r\n shutdown\r\nend\r\n")
	same(t, root.Format(" "), "interface e1\n description café\n shutdown\nrouter bgp 1\n vrf a\n  rd 1:1\n")
}

func TestBannerIsOneStatement(t *testing.T) {
	for _, banner := range []string{
		"banner motd ^C\n  ^ up\n\n! no comment\nend\n^C",
		"banner login #first\nlast#",
		"banner motd ^Caution\n^",
		"banner exec %one line%",
		"banner motd \x03\ntext\n\x03",
		"banner motd é\ntext\né",
		"banner login\n  EOF is not alone\n\nEOF",
	} {
		root := parse(t, banner+"\nhostname a\n")
		if root.Len() != 2 || root.Child(banner) == nil {
			t.Errorf("%q became %q", banner, root.Format(">"))
		}
	}
}

func TestParseRefuses(t *testing.T) {
	var deep strings.Builder
	for i := range 200 {
		deep.WriteString(strings.Repeat(" ", i) + "a\n")
	}
	for text, want := range map[string]string{"a\nbanner motd #\nb\n": `line 2: "banner motd #" is never closed with "#"`, deep.String(): "line 101 is nested"} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMerge(t *testing.T) {
	// Once among few siblings, and once among enough of them to be indexed.
	for _, padding := range []string{"", routes(40)} {
		root := parse(t, padding+"hostname a\nno ip routing\nntp server 1 prefer\nntp server 10\ninterface e1\n ip address 2 secondary\n ip address 1\n shutdown\nbanner motd\nold\nEOF\n")
		root.Merge(parse(t, "hostname b\nip routing\nno ntp server 1\ninterface e1\n no shutdown\n ip address 3\nbanner motd\nnew\nEOF\nvlan 5\n name five\n"))
		same(t, root.Format(" "), padding+"hostname b\nip routing\nntp server 10\ninterface e1\n ip address 2 secondary\n ip address 3\nbanner motd\nnew\nEOF\nvlan 5\n name five\n")
	}
}

func TestMissing(t *testing.T) {
	running := parse(t, "hostname a\nntp server 1 prefer\ninterface e1\n mtu 9000\ninterface e2\n mtu 9000\n")
	change := parse(t, "hostname a\nno ntp server 1\ninterface e1\n mtu 9000\ninterface e2\n mtu 1500\nvlan 5\n name five\n")
	same(t, running.Missing(change).Format(" "), "no ntp server 1\ninterface e2\n mtu 1500\nvlan 5\n name five\n")
}

func TestDiffAndPatch(t *testing.T) {
	before := parse(t, "hostname a\nvlan 5\n name five\ninterface e1\n mtu 9000\n shutdown\ninterface e2\n mtu 1\nbanner motd #\nhi\n#\n")
	after := parse(t, "hostname b\ninterface e1\n mtu 9000\ninterface e2\n mtu 1\nvlan 6\n name six\n")
	same(t, FormatDiff(Diff(before, after), " "), "-hostname a\n-vlan 5\n- name five\n-banner motd #\n-hi\n-#\n+hostname b\n interface e1\n- shutdown\n+vlan 6\n+ name six\n")
	patch := Patch(before, after)
	same(t, patch.Format(" "), "no hostname a\nno vlan 5\nno banner motd\nhostname b\ninterface e1\n no shutdown\nvlan 6\n name six\n")
	before.Merge(patch)
	same(t, FormatDiff(Diff(before, after), " "), "")
}

func routes(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "ip route 10.%d.%d.0/24 192.0.2.1\n", i/256, i%256)
	}
	return text.String()
}

// BenchmarkReplaceEveryLine negates each line by its first words, which a plain search would make quadratic.
func BenchmarkReplaceEveryLine(b *testing.B) {
	for _, lines := range []int{5_000, 50_000} {
		old := routes(lines)
		change := strings.NewReplacer("ip route", "no ip route", " 192.0.2.1", "").Replace(old) + strings.ReplaceAll(old, "192.0.2.1", "Null0")
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			for b.Loop() {
				before := parse(b, old)
				after := before.Clone()
				after.Merge(parse(b, change))
				if n := len(Diff(before, after)); n != 2*lines {
					b.Fatalf("%d changes", n)
				}
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add("interface e1\n description a\n no shutdown\nbanner motd ^C\nhi\n^C\nno interface e1\n")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse(text)
		if err != nil {
			return
		}
		if copied := root.Clone(); len(Diff(root, copied)) > 0 || copied.Missing(root).Len() > 0 {
			t.Errorf("%q differs from its copy", text)
		}
		root.Clone().Merge(root)
	})
}
