package msgpack

import (
	"bytes"
	"strings"
	"testing"

	"saltgate/internal/value"
)

var samples = map[string]string{
	"\x83\xa1b\x01\x0a\xc0\xc3\xd0\x80":    `{'b': 1, 10: None, True: -128}`,
	"\x92\xa2é\xc4\x01\xff":                `['é', b'\xff']`,
	"\xcf\xff\xff\xff\xff\xff\xff\xff\xff": `18446744073709551615`,
	"\xcb\x3f\xf0\x00\x00\x00\x00\x00\x00": `1.0`,
	"\xc7\x18\x4e20270102T17:08:00.000000": `datetime.datetime(2027, 1, 2, 17, 8)`,
	"\xc7\x0a\x4f\x92\xa7NOT_SET\xc0":      `<Constant.NOT_SET>`,
}

func TestRoundTrip(t *testing.T) {
	for packed, want := range samples {
		v, err := Unmarshal([]byte(packed))
		if err != nil || value.Repr(v) != want {
			t.Errorf("Unmarshal(%q) = %s, %v; want %s", packed, value.Repr(v), err, want)
		}
		if again, err := Marshal(v); err != nil || string(again) != packed {
			t.Errorf("Marshal(%s) = %q, %v; want %q", want, again, err, packed)
		}
	}
}

func TestBinaryStrBecomesBytes(t *testing.T) {
	if v, err := Unmarshal([]byte("\xa2\xff\x00")); v != value.Bytes("\xff\x00") {
		t.Errorf("got %#v, %v", v, err)
	}
}

func TestBadMessages(t *testing.T) {
	for packed, want := range map[string]string{
		"":                          "ends early",
		"\xdd\xff\xff\xff\xff":      "ends early",
		"\xdf\xff\xff\xff\xff":      "ends early",
		"\xdb\xff\xff\xff\xff":      "ends early",
		"\x01\x02":                  "1 bytes follow",
		"\x81\x90\x01":              "cannot be a key",
		"\xc1":                      "invalid code",
		"\xd4\x4ex":                 "malformed datetime",
		strings.Repeat("\x91", 600): "limit of 500 levels",
	} {
		if _, err := Unmarshal([]byte(packed)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Unmarshal(%.20q): %v; want %q", packed, err, want)
		}
	}
}

func TestMarshalRefusesACycle(t *testing.T) {
	list := value.NewList()
	list.Append(list)
	if _, err := Marshal(list); err == nil || !strings.Contains(err.Error(), "limit of 500 levels") {
		t.Errorf("got %v", err)
	}
}

func FuzzUnmarshal(f *testing.F) {
	for packed := range samples {
		f.Add([]byte(packed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := Unmarshal(data)
		if err != nil {
			return
		}
		packed, err := Marshal(v)
		if err != nil {
			t.Fatal(err)
		}
		if v, err = Unmarshal(packed); err != nil {
			t.Fatal(err)
		}
		if again, _ := Marshal(v); !bytes.Equal(again, packed) {
			t.Fatalf("%q became %q", packed, again)
		}
	})
}

func BenchmarkRoundTrip(b *testing.B) {
	load := value.DictOf("fun", "test.ping", "arg", value.NewList(), "tgt", "sw-*", "tgt_type", "glob",
		"jid", "20270102170814000000", "ret", "", "user", "root", "serial", 1234)
	for b.Loop() {
		packed, _ := Marshal(load)
		if _, err := Unmarshal(packed); err != nil {
			b.Fatal(err)
		}
	}
}
