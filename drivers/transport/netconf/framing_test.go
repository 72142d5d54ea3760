package netconf

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

type duplex struct {
	io.Reader
	io.Writer
}

func TestMessagesAreReadWholeHoweverReadsAreSplit(t *testing.T) {
	const wire = "<hello/>]]]>]]>\n" + "\n#4\n<é>\n#9\n\n##\n</é>\n##\n" + "#1\nx\n##\n"
	for _, split := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		f := NewFramer(duplex{Reader: split(strings.NewReader(wire))})
		for _, want := range []string{"<hello/>]", "<é>\n##\n</é>", "x"} {
			if got, err := f.Read(); err != nil || got != want {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
			f.Chunked = true
		}
	}
}

func TestWhatIsReadPastALongMessageIsKept(t *testing.T) {
	var wire bytes.Buffer
	var messages []string
	f := NewFramer(&wire)
	for i, size := range []int{300_000, 0, 1, 2042, 2043, 2048, 5, 70_000, 9, 500_000, 3, 4096, 1} {
		messages = append(messages, strings.Repeat(string(rune('a'+i)), size))
		f.Chunked = i > 7
		if err := f.Write([]byte(messages[i])); err != nil {
			t.Fatal(err)
		}
	}
	for i, want := range messages {
		f.Chunked = i > 7
		if got, err := f.Read(); err != nil || got != want {
			t.Fatalf("message %d is %.20q, %d bytes, not %d: %v", i, got, len(got), len(want), err)
		}
	}
}

func TestChunkSizesAreInBytes(t *testing.T) {
	var wire bytes.Buffer
	f := NewFramer(&wire)
	for _, f.Chunked = range []bool{false, true} {
		if err := f.Write([]byte("é")); err != nil {
			t.Fatal(err)
		}
	}
	if got := wire.String(); got != "é]]>]]>\n#2\né\n##\n" {
		t.Errorf("wrote %q", got)
	}
}

func TestBrokenFramingIsAnError(t *testing.T) {
	for wire, want := range map[string]string{
		"\n#5\nabc":            "EOF",
		"\n#3\nabc":            "EOF",
		"\n#1\né\n##\n":        "framing is broken",
		"\n#-1\n":              "framing is broken",
		"\n#4000000000\nx":     "limit of 128 MiB",
		"<rpc-reply/>]]>]]>\n": "framing is broken",
	} {
		f := NewFramer(duplex{Reader: strings.NewReader(wire)})
		f.Chunked = true
		if _, err := f.Read(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", wire, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("\n#11\n<a>b<c/></a\n#1\n>\n##\n", true)
	f.Add("<a x='1'>&lt;</a>]]>]]>", false)
	f.Fuzz(func(t *testing.T, wire string, chunked bool) {
		framer := NewFramer(duplex{Reader: strings.NewReader(wire)})
		framer.Chunked = chunked
		message, err := framer.Read()
		if err == nil && len(message) >= len(wire) {
			t.Errorf("%q came out of %q", message, wire)
		}
	})
}
