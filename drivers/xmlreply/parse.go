package xmlreply

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tdewolff/parse/v2"
	xmllex "github.com/tdewolff/parse/v2/xml"

	"saltgate/internal/scratch"
)

const (
	// maxDepth is the deepest nesting of elements.
	maxDepth = 200
	// maxElements bounds memory, since an element takes forty times its shortest text.
	maxElements = 5_000_000
	// batch is how many nodes are allocated at once.
	batch = 128
)

var inputs scratch.Pool

// Parse reads a document that must be well-formed, such as one that we are to send, and returns its root.
// Bytes that XML does not allow are replaced.
func Parse(text string) (*Node, error) {
	text = legal(text)
	if err := checkSize(text); err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	// NETCONF is UTF-8, whatever is declared.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	for {
		if _, err := decoder.RawToken(); errors.Is(err, io.EOF) {
			return ParseReply(text)
		} else if err != nil {
			return nil, err
		}
	}
}

// ParseReply is Parse for what a device sends. It is several times as fast, and
// refuses only what would change the tree: tags that do not pair, and entities that it cannot read.
func ParseReply(text string) (*Node, error) {
	if err := checkSize(text); err != nil {
		return nil, err
	}
	b := &builder{document: &document{text: legal(text)}, expected: strings.Count(text, "<"), open: []opened{{Node: &Node{}}}}
	// The lexer writes to its input, and after it.
	own := inputs.Get()
	defer inputs.Put(own)
	own.Grow(len(b.text) + 1)
	own.WriteString(b.text)
	input := parse.NewInputBytes(own.Bytes())
	lexer := xmllex.NewLexer(input)
	for inTag := false; ; {
		from := input.Offset()
		if !inTag {
			input.Move(max(0, strings.IndexByte(b.text[from:], '<'))) // The lexer would walk through text a byte at a time.
		}
		kind, _ := lexer.Next()
		inTag = kind == xmllex.StartTagToken || kind == xmllex.StartTagPIToken || kind == xmllex.AttributeToken
		if kind == xmllex.ErrorToken {
			return b.root()
		}
		if err := b.take(lexer, kind, from, input.Offset()); err != nil {
			return nil, fmt.Errorf("the XML is broken on line %d: %w", 1+strings.Count(b.text[:from], "\n"), err)
		}
	}
}

func checkSize(text string) error {
	if len(text) > maxElements && strings.Count(text, "<")-strings.Count(text, "</") > maxElements {
		return fmt.Errorf("the XML is past the limit of %d million elements", maxElements/1_000_000)
	}
	return nil
}

// take adds the token between two offsets to the tree.
func (b *builder) take(lexer *xmllex.Lexer, kind xmllex.TokenType, from, to int) (err error) {
	token := b.text[from:to]
	switch kind {
	case xmllex.StartTagPIToken:
		b.tag, b.instruction = tag{}, true
	case xmllex.StartTagToken:
		if strings.HasPrefix(token, "<!") {
			return fmt.Errorf("%.20s is no element", token)
		}
		b.tag, b.instruction = tag{name: token[1:], from: from}, false
	case xmllex.AttributeToken:
		if b.instruction {
			// The lexer would read on to a closing quote, and XML does not.
			if strings.Contains(token, "?>") {
				return errors.New("a quote is left open in <?...?>")
			}
			return nil
		}
		attr := xml.Attr{Name: nameOf(string(lexer.Text()))}
		quoted := lexer.AttrVal()
		if len(quoted) < 2 || quoted[0] != '"' && quoted[0] != '\'' {
			return fmt.Errorf("the attribute %s has no value in quotes", attr.Name.Local)
		}
		attr.Value, err = unescape(string(quoted[1 : len(quoted)-1]))
		b.tag.attrs = append(b.tag.attrs, attr)
	case xmllex.StartTagCloseToken, xmllex.StartTagCloseVoidToken, xmllex.StartTagClosePIToken:
		if b.instruction != (kind == xmllex.StartTagClosePIToken) {
			return fmt.Errorf("a tag ends with %s", strings.TrimSpace(token))
		} else if b.instruction {
			return nil
		}
		if err = b.start(to); err == nil && kind == xmllex.StartTagCloseVoidToken {
			err = b.end(b.tag.name, to, to)
		}
	case xmllex.EndTagToken:
		if !strings.HasSuffix(token, ">") {
			return io.ErrUnexpectedEOF
		}
		err = b.end(token[2:2+len(lexer.Text())], from, to)
	case xmllex.TextToken:
		token, err = unescape(unixLines(token))
		b.add(token)
	case xmllex.CDATAToken:
		b.add(unixLines(string(lexer.Text())))
	case xmllex.DOCTYPEToken:
		err = errors.New("NETCONF allows no DOCTYPE")
	}
	return err
}

func nameOf(written string) xml.Name {
	if prefix, local, found := strings.Cut(written, ":"); found && prefix != "" && local != "" {
		return xml.Name{Space: prefix, Local: local}
	}
	return xml.Name{Local: written}
}
