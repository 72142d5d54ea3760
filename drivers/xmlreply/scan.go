package xmlreply

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"unicode/utf8"
)

// Nearly all of a reply is bare tags and plain text, which are cut from the
// string as they stand. encoding/xml, which takes several times as long, reads and judges all the rest.

const (
	plainByte = 1 << iota
	nameByte
	firstByte
)

var classes = func() (table [256]uint8) {
	for c := range rune(utf8.RuneSelf) {
		switch {
		case c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z':
			table[c] = plainByte | nameByte | firstByte
		case c == '-' || c == '.' || '0' <= c && c <= '9':
			table[c] = plainByte | nameByte
		case Allows(c):
			table[c] = plainByte
		}
	}
	return table
}()

// legal replaces the bytes that XML does not allow.
func legal(text string) string {
	rest := text
	for len(rest) >= 8 && classes[rest[0]]&classes[rest[1]]&classes[rest[2]]&classes[rest[3]]&
		classes[rest[4]]&classes[rest[5]]&classes[rest[6]]&classes[rest[7]] != 0 {
		rest = rest[8:]
	}
	mended := strings.Map(func(r rune) rune {
		if !Allows(r) {
			return utf8.RuneError
		}
		return r
	}, rest)
	if mended == rest {
		return text
	}
	return text[:len(text)-len(rest)] + mended
}

// bare reads the text or tag at an offset if it is that simple, and returns where it ends. Otherwise it returns from.
func (b *builder) bare(from int) (to int, err error) {
	rest := b.text[from:]
	if rest[0] != '<' {
		text := rest
		if end := strings.IndexByte(rest, '<'); end >= 0 {
			text = rest[:end]
		}
		plain, ok := unescape(text)
		if !ok || strings.IndexByte(text, '\r') >= 0 || strings.Contains(text, "]]>") {
			return from, nil
		}
		b.add(plain)
		return from + len(text), nil
	}
	rest, closes := strings.CutPrefix(rest[1:], "/")
	var name xml.Name
	if name.Local, rest = cutName(rest); name.Local != "" && strings.HasPrefix(rest, ":") {
		name.Space = name.Local
		name.Local, rest = cutName(rest[1:])
	}
	rest, empty := strings.CutPrefix(rest, "/")
	if name.Local == "" || !strings.HasPrefix(rest, ">") || closes && empty {
		return from, nil
	}
	if to = len(b.text) - len(rest) + 1; closes {
		return to, b.end(name, from, to)
	}
	if err = b.start(name, nil, from, to); err == nil && empty {
		err = b.end(name, to, to)
	}
	return to, err
}

var entities = map[string]byte{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// unescape knows only the five named entities.
func unescape(text string) (plain string, ok bool) {
	before, rest, found := strings.Cut(text, "&")
	if !found {
		return text, true
	}
	var out strings.Builder
	for out.Grow(len(text)); found; before, rest, found = strings.Cut(rest, "&") {
		var name string
		if name, rest, ok = strings.Cut(rest, ";"); !ok || entities[name] == 0 {
			return "", false
		}
		out.WriteString(before)
		out.WriteByte(entities[name])
	}
	out.WriteString(before)
	return out.String(), true
}

func cutName(text string) (name, rest string) {
	end := 0
	for class := uint8(firstByte); end < len(text) && classes[text[end]]&class != 0; class = nameByte {
		end++
	}
	return text[:end], text[end:]
}

// decode has the library read from an offset up to the end of the next markup, where it has not read ahead.
func (b *builder) decode(from int) (to int, err error) {
	if b.decoder == nil {
		b.reader = strings.NewReader(b.text)
		b.decoder = xml.NewDecoder(b.reader)
		// NETCONF is UTF-8, whatever a device declares.
		b.decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	}
	_, _ = b.reader.Seek(int64(from), io.SeekStart)
	skipped := from - int(b.decoder.InputOffset())
	for more := true; more && err == nil; from = to {
		var token xml.Token
		token, err = b.decoder.RawToken()
		to, more = skipped+int(b.decoder.InputOffset()), false
		switch token := token.(type) {
		case xml.StartElement:
			err, more = b.start(token.Name, token.Attr, from, to), b.text[to-2] == '/'
		case xml.CharData:
			b.add(string(token))
			more = b.text[from] != '<' && to < len(b.text)
		case xml.EndElement:
			err = b.end(token.Name, from, to)
		}
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		syntax.Line = 1 + strings.Count(b.text[:to], "\n")
	}
	return to, err
}
