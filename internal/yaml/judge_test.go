package yaml

import (
	"testing"

	"saltgate/internal/judge/oracle"
	"saltgate/internal/value"
)

func TestAgainstSalt(t *testing.T) {
	var cases []value.Tuple
	for s := oracle.NewSource(); len(cases) < 4000; {
		scalar := s.Text(4, "0", "1", "7", "9", "59", "0x", "0b", "f", "_", ":", ".", "-", "+", "e", "e+", "inf", "on", "No", "~")
		v := s.Value(3)
		dumped, _ := Dump(v, DumpOptions{Layout: Layout(s.IntN(3))})
		cases = append(cases,
			value.Tuple{"load", "k: " + scalar, nil},
			value.Tuple{"load", dumped, nil},
			value.Tuple{"load", "a: &a {x: 1, y: 2}\nb: &b {z: 3}\nc:\n" + s.Text(3, "  <<: *a\n", "  <<: [*b, *a]\n", "  x: *b\n", "  w: |\r\n   t\r\n", "  # c\n"), nil},
			value.Tuple{"arg", oracle.Pick(s, scalar, s.Text(3, "a", "1", " ", "#", ": ", "- ", "[1]", "{a: 1}", "'", "None", "|", "_")), nil},
			value.Tuple{"dump", v, oracle.Pick[value.Value](s, nil, true, false)})
	}
	cases = append(cases, value.Tuple{"dump", value.DictOf(10, value.Bytes("\xff\x00"), 2, value.Tuple{1, "a"}), false})
	oracle.Compare(t, `
import salt.utils.yaml as y, salt.utils.args
def answer(op, v, style):
    if op == "dump": return y.safe_dump(v, default_flow_style=style)
    return y.safe_load(v) if op == "load" else salt.utils.args.yamlify_arg(v)
`, cases, func(args value.Tuple) (value.Value, error) {
		switch args[0] {
		case "dump":
			return Dump(args[1], DumpOptions{Layout: LayoutOf(args[2])})
		case "load":
			return Load(args[1].(string))
		}
		return ParseArg(args[1].(string)), nil
	})
}

func TestDumpAnchorsWhatOccursTwice(t *testing.T) {
	shared := value.NewList(1)
	got, err := Dump(value.DictOf("a", shared, "b", shared), DumpOptions{Layout: Block})
	if want := "a: &id001\n- 1\nb: *id001\n"; got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("a: &a {x: 010, 1:30: [on, 1.5]}\nb:\n  <<: *a\n  t: |\n    é\n  u: !!binary aGk=\n", uint8(0))
	f.Fuzz(func(t *testing.T, text string, layout uint8) {
		v, err := Load(text)
		if err != nil {
			return
		}
		dumped, err := Dump(v, DumpOptions{Layout: Layout(layout % 3), KeepOrder: true})
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Load(dumped); err != nil || value.Repr(again) != value.Repr(v) {
			t.Fatalf("%q became %q: %v", text, dumped, err)
		}
	})
}
