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
			if got, err := f.Read(); err != nil || string(got) != want {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
			f.Chunked = true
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

func TestNodes(t *testing.T) {
	root, err := Parse(`<?xml version="1.0" encoding="us-ascii"?><!-- hi --><j:r xmlns:j="u" j:s="7"><a><b> 1 &amp; <![CDATA[<]]> </b></a><a><b>caf` + "\xe9\x1b" + `</b><c><b/></c></a></j:r>`)
	if err != nil {
		t.Fatal(err)
	}
	got := []any{root.Attr("s"), root.Text("a/b"), root.All("*/b")[1].Content, len(root.All("//b")), len(root.All("a//b")), root.Find("a/c").Inner, root.Find("x").Text("y")}
	for i, want := range []any{"7", "1 & <", "caf\ufffd\ufffd", 3, 3, "<b/>", ""} {
		if got[i] != want {
			t.Errorf("%d: got %q, want %q", i, got[i], want)
		}
	}
	for _, broken := range []string{"", "<a>", "<a></b>", "<a/><b/>", "<a/></rpc><rpc>", strings.Repeat("<a>", 300)} {
		if _, err := Parse(broken); err == nil {
			t.Errorf("%.20q parses", broken)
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
		if root, err := Parse(string(message)); err == nil && root.Name == "" {
			t.Errorf("%q has a root with no name", message)
		}
	})
}
