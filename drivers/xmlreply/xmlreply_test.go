package xmlreply

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestNodes(t *testing.T) {
	root, err := Parse(`<?xml version="1.0" encoding="us-ascii"?><!-- hi --><j:r xmlns:j="u" j:s="7"><a><b> 1 &amp; <![CDATA[<]]> </b></a><a><b>caf` + "\xe9\x1b" + `</b><c><b/></c></a></j:r>`)
	if err != nil {
		t.Fatal(err)
	}
	got := []any{root.Attr("s"), root.Text("a/b"), root.All("*/b")[1].Content, len(root.All("//b")), len(root.All("a//b")), root.Find("a/c").Inner(), root.Find("x").Text("y")}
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

func TestValues(t *testing.T) {
	root, err := Parse(`<r xmlns="a" xmlns:p="b"><p:row><n> -7 </n><f>1.5</f><e/><mac>0011.2233.44AA</mac><ip>2001:DB8::0:1</ip><as>1.1</as></p:row></r>`)
	if err != nil {
		t.Fatal(err)
	}
	row := root.Find("row")
	got := []any{
		row.Int("n", 0), row.Int("f", 0), row.Int("e", 3), row.Find("x").Int("", 4), row.Float("f", 0), row.MAC("mac"), row.IP("ip"), row.ASN("as"),
		row.Has("e"), row.TextOr("e", "none"), row.Namespace(row.Prefix()), row.Namespace(""), row.Find("e").Outer(), row.Parent == root, root.Err(),
	}
	for i, want := range []any{-7, 1, 3, 4, 1.5, "00:11:22:33:44:AA", "2001:db8::1", 65537, true, "none", "b", "a", "<e/>", true, nil} {
		if got[i] != want {
			t.Errorf("%d: got %v, want %v", i, got[i], want)
		}
	}
}

func TestAValueThatCannotBeReadIsQuoted(t *testing.T) {
	for name, read := range map[string]func(*Node){
		"Int": func(n *Node) { n.Int("v", 0) }, "Float": func(n *Node) { n.Float("v", 0) }, "MAC": func(n *Node) { n.MAC("v") },
		"IP": func(n *Node) { n.IP("v") }, "ASN": func(n *Node) { n.ASN("v") }, "Need": func(n *Node) { n.Need("w") },
	} {
		root, _ := Parse("<r><row><v>NaN</v></row></r>")
		if read(root.Find("row")); root.Err() == nil || !strings.Contains(root.Err().Error(), "<row><v>NaN</v></row>") {
			t.Errorf("%s: got %v", name, root.Err())
		}
	}
}

func TestFormat(t *testing.T) {
	root, err := Parse(`<r id="1" xmlns:p="b" xmlns="a"><d> <!-- x --><p:e k="&quot;"/><t> 1 &lt; "2"
</t><m>a<b/></m></d></r>`)
	want := "<d xmlns=\"a\" xmlns:p=\"b\">\n  <p:e k=\"&quot;\"/>\n  <t> 1 &lt; \"2\"\n</t>\n  <m>a<b/></m>\n</d>\n"
	if got := FormatAll(root.All("d")); err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
	if got := Nest("u", "a/b", Nest("", "c"), Element("d", "<")); got != `<a xmlns="u"><b><c/><d>&lt;</d></b></a>` {
		t.Errorf("got %q", got)
	}
}

func TestTooManyElementsAreRefusedBeforeAnyIsBuilt(t *testing.T) {
	if _, err := Parse("<r>" + strings.Repeat("<a/>", maxElements)); err == nil || !strings.Contains(err.Error(), "limit of 5 million") {
		t.Errorf("got %v", err)
	}
}

func TestASyntaxErrorNamesItsLine(t *testing.T) {
	if _, err := Parse("<a k='1'>\n<b/>\n<b>R&D</b>\n</a>"); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("got %v", err)
	}
}

func TestABrokenReplyIsRefused(t *testing.T) {
	for _, broken := range []string{"", "<a>", "<a></b>", "<a></a", "</>", "<a/><b/>", "<a k=1/>", "<a>R&D</a>", "<a>&nbsp;</a>", "<!DOCTYPE a><a/>", "<a><![CDATA[</a>"} {
		if _, err := ParseReply(broken); err == nil {
			t.Errorf("%q parses", broken)
		}
	}
}

// outline lists the tags, and the text of each element that has no children. White space in attributes is made alike.
func outline(n *Node) string {
	text := fmt.Sprint("<", n.Prefix(), ":", n.Name, strings.Fields(fmt.Sprint(n.Attrs)), ">")
	for _, child := range n.Children {
		text += outline(child)
	}
	if len(n.Children) == 0 {
		text += n.Content
	}
	return text + "</>"
}

func outlineByLibrary(t *testing.T, text string) (all string) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	for content, leaf := "", false; ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			all += fmt.Sprint("<", token.Name.Space, ":", token.Name.Local, strings.Fields(fmt.Sprint(token.Attr)), ">")
			content, leaf = "", true
		case xml.CharData:
			content += string(token)
		case xml.EndElement:
			if leaf {
				all += content
			}
			all, leaf = all+"</>", false
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("<a x='1'>&lt;<p:b/><c>1</c></a>")
	for _, text := range []string{
		"<?xml version='1.0' encoding='x'?>\n<a>\n<b k='/'>1\r\n2</b><c k='1'/>x&amp;<![CDATA[]]>y<!-- z --><d /></a >&#10;", "<a>\n\n<b>]]></b></a>",
		"<a>\n<b>\n&nbsp;</b></a>", "<a><1/></a>", "<a:b:c/>", "<a:/>", "<:a/>", "<a:1/>", "<a></a/>", "<é>12345678\xff</é>", "<a>&lt;", "<a><",
		"<a>1&amp;lt;&quot;2&apos;&gt;3</a>", "<a>&lt</a>", "<!/>", "<a><!b/></a>", "<a>&lt;&#65;</a>",
		`<a><?p k="?><b/><?p "?></a>`, "<a><?p ><b/>?></a>", "<a k='&#x41;\n'>&#133;</a>",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseReply(text)
		root, err := Parse(text)
		if err != nil {
			return
		}
		if got, want := outline(root), outlineByLibrary(t, root.Outer()); got != want {
			t.Errorf("%q reads as %q, and by encoding/xml as %q", text, got, want)
		}
		if again, err := Parse(root.Outer()); err != nil || again.Name != root.Name || again.Inner() != root.Inner() {
			t.Errorf("%q does not read the same a second time: %v", text, err)
		}
	})
}
