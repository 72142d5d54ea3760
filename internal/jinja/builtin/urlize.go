package builtin

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

// linkPatterns describe what Jinja takes for a link.
type linkPatterns struct{ web, mail, scheme, opening, closing *regexp.Regexp }

var links = sync.OnceValue(func() linkPatterns {
	const (
		word   = `\pL\pN_`
		label  = `[` + word + `%-]`
		named  = `(https?://|www\.)(` + label + `+\.)*([a-z]{2,63}|xn--[` + word + `%]{2,59})`
		bare   = `(` + label + `{2,63}\.)+(com|net|int|edu|gov|org|info|mil)`
		number = `https?://(\d{1,3}(\.\d{1,3}){3}|\[([\da-f]{0,4}:){2}([\da-f]{0,4}:?){1,6}\])`
	)
	return linkPatterns{
		web:     regexp.MustCompile(`(?i)^(` + named + `|` + bare + `|` + number + `)(:\d{1,5})?([/?#].*)?$`),
		mail:    regexp.MustCompile(`^.+@[` + word + `][` + word + `.-]*\.[` + word + `]+$`),
		scheme:  regexp.MustCompile(`^[` + word + `.+-]{2,}:/{0,2}$`),
		opening: regexp.MustCompile(`^(\(|&lt;)*`),
		closing: regexp.MustCompile(`([).,]|&gt;)*$`),
	}
})

type linker struct {
	// attributes go in each link but those for mail.
	attributes string
	// limit is None, or the length to which a web address is cut.
	limit   value.Value
	schemes []string
}

func urlize(a py.Args) value.Value {
	l := linker{limit: a.Pos[1]}
	rel := []string{"noopener"}
	if a.Bool(2) {
		rel = append(rel, "nofollow")
	}
	if a.Bool(4) {
		rel = append(rel, strings.Fields(a.Text(4))...)
	}
	slices.Sort(rel)
	l.attributes = string(` rel="` + py.Escape(strings.Join(slices.Compact(rel), " ")) + `"`)
	if a.Bool(3) {
		l.attributes += string(` target="` + py.Escape(a.Pos[3]) + `"`)
	}
	if a.Pos[5] != nil {
		for _, scheme := range a.Items(5) {
			if !links().scheme.MatchString(py.Text(scheme)) {
				panic(py.Errorf("%s is not a valid URI scheme prefix.", value.Repr(scheme)))
			}
			l.schemes = append(l.schemes, py.Text(scheme))
		}
	}
	var out strings.Builder
	for s := string(py.Escape(a.Pos[0])); s != ""; {
		word := strings.TrimLeftFunc(s, py.IsSpace)
		rest := strings.TrimLeftFunc(word, func(r rune) bool { return !py.IsSpace(r) })
		before, middle, after := trimPunctuation(word[:len(word)-len(rest)])
		out.WriteString(s[:len(s)-len(word)] + before + l.link(middle) + after)
		py.CheckText(out.Len())
		s = rest
	}
	return out.String()
}

// trimPunctuation splits off what is around a word, but for brackets that close ones inside it.
func trimPunctuation(word string) (before, middle, after string) {
	start := len(links().opening.FindString(word))
	end := len(word) - len(links().closing.FindString(word[start:]))
	for _, pair := range [...][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
		opened := strings.Count(word[start:end], pair[0])
		if opened <= strings.Count(word[start:end], pair[1]) {
			continue
		}
		for range min(opened, strings.Count(word[end:], pair[1])) {
			end += strings.Index(word[end:], pair[1]) + len(pair[1])
		}
	}
	return word[:start], word[start:end], word[end:]
}

func (l *linker) link(word string) string {
	anchor := func(target, attributes, text string) string {
		return `<a href="` + target + `"` + attributes + ">" + text + "</a>"
	}
	address, explicit := strings.CutPrefix(word, "mailto:")
	switch {
	case links().web.MatchString(word):
		text := word
		if l.limit != nil && py.Less(l.limit, py.Len(word)) {
			text = py.Text(py.Slice(word, nil, l.limit, nil)) + "..."
		}
		if !strings.HasPrefix(word, "http://") && !strings.HasPrefix(word, "https://") {
			word = "https://" + word
		}
		return anchor(word, l.attributes, text)
	case links().mail.MatchString(address) && (explicit || !strings.HasPrefix(word, "www.") && word[0] != '@' && !strings.Contains(word, ":")):
		return anchor("mailto:"+address, "", address)
	case slices.ContainsFunc(l.schemes, func(scheme string) bool { return word != scheme && strings.HasPrefix(word, scheme) }):
		return anchor(word, l.attributes, word)
	}
	return word
}
