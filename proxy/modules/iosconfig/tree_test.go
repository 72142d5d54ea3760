package iosconfig

import (
	"testing"

	"saltgate/internal/value"
)

const sample = "!\ninterface e1\n   mtu 9000\n     deeper\n  shutdown\n\n  ! note\nip routing\ninterface e1\n description x\n"

func TestTreeFollowsIndentation(t *testing.T) {
	want := "{'interface e1': {'mtu 9000': {'deeper': {}}, 'shutdown': {}, 'description x': {}}, 'ip routing': {}}"
	if got := value.Repr(parse(sample, false)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestDiffTreeKeepsTheParentsOfWhatDiffers(t *testing.T) {
	got := diffTree(parse("a\n b\n c\nd\n", false), parse("a\n b\ne\n f\n", false))
	if want := "{'old': {'a': {}, 'e': {'f': {}}}, 'new': {'a': {'c': {}}, 'd': {}}}"; value.Repr(got) != want {
		t.Errorf("got %s", value.Repr(got))
	}
}

func FuzzFormatKeepsTheTree(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, config string) {
		clean := format(parse(config, false))
		if again := format(parse(clean, false)); again != clean {
			t.Errorf("%q became %q", clean, again)
		}
	})
}
