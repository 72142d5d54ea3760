package py

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"saltgate/internal/value"
)

// Markup is a str that is safe as HTML. A plain str that is added to it or
// formatted into it gets escaped.
type Markup string

// TypeName implements value.Object.
func (Markup) TypeName() string { return "Markup" }

// Repr implements value.Object.
func (m Markup) Repr() string { return "Markup(" + value.Repr(string(m)) + ")" }

// String implements fmt.Stringer.
func (m Markup) String() string { return string(m) }

// Plain implements value.Wrapper.
func (m Markup) Plain() Value { return string(m) }

// Escape is markupsafe's escape(v).
func Escape(v Value) Markup {
	if m, ok := v.(Markup); ok {
		return m
	}
	s := value.Str(v)
	for _, e := range [...][2]string{{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {`"`, "&#34;"}} {
		s = Replace(s, e[0], e[1], -1)
	}
	return Markup(s)
}

// JSONMarkup returns JSON with the characters that mean something in HTML spelt as escapes.
func JSONMarkup(json string) Markup {
	for _, c := range "<>&'" {
		json = Replace(json, string(c), fmt.Sprintf(`\u%04x`, c), -1)
	}
	return Markup(json)
}

// Like returns s as a Markup if model is one.
func Like(model Value, s string) Value {
	if _, ok := model.(Markup); ok {
		return Markup(s)
	}
	return s
}

// Replace is str.replace, within the limit on text.
func Replace(s, old, replacement string, count int) string {
	if growth := len(replacement) - len(old); growth > 0 {
		found := strings.Count(s, old)
		if count >= 0 {
			found = min(found, count)
		}
		CheckText(len(s) + found*growth)
	}
	return strings.Replace(s, old, replacement, count)
}

// markupMethods are those of str, with Markup for results and the text that they add escaped.
func markupMethods(str methods) methods {
	ms := methods{
		"escape":    on("s, /", func(_ Markup, a Args) Value { return Escape(a.Pos[0]) }),
		"unescape":  on("", func(m Markup, _ Args) Value { return html.UnescapeString(string(m)) }),
		"striptags": on("", func(m Markup, _ Args) Value { return stripTags(string(m)) }),
		"join": on("items, /", func(m Markup, a Args) Value {
			return Markup(Join(string(m), a.Items(0), func(v Value) string { return string(Escape(v)) }))
		}),
		"format": str["format"], "format_map": str["format_map"],
	}
	for name, plain := range str {
		if ms[name] != nil {
			continue
		}
		addsText := slices.Contains([]string{"replace", "center", "ljust", "rjust"}, name)
		ms[name] = &method{sig: plain.sig, run: func(self Value, a Args) Value {
			if addsText {
				a.Pos = slices.Clone(a.Pos)
				a.Pos[1] = Escape(a.Pos[1])
			}
			result := plain.run(Text(self), a)
			if s, ok := result.(string); ok {
				return Markup(s)
			}
			parts, _ := value.Items(result)
			for i, part := range parts {
				parts[i] = Markup(Text(part))
			}
			return result
		}}
	}
	return ms
}

func stripTags(s string) string {
	var out strings.Builder
	for {
		before, tag, _ := strings.Cut(s, "<")
		closing := ">"
		if rest, ok := strings.CutPrefix(tag, "!--"); ok {
			tag, closing = rest, "-->"
		}
		_, after, closed := strings.Cut(tag, closing)
		if !closed {
			return html.UnescapeString(strings.Join(strings.FieldsFunc(out.String()+s, IsSpace), " "))
		}
		out.WriteString(before)
		s = after
	}
}
