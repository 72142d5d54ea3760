package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"saltgate/drivers/xmlreply"
)

// loader applies configuration to a candidate. Like Junos, it keeps what came before an error.
type loader struct {
	config *statement
	// obeyReplace is true unless the load is a plain merge.
	obeyReplace bool
	// missing counts what was to be deleted and was not there.
	missing int
}

// apply takes a statement with the tag that stood before it, if any.
func (l *loader) apply(tag string, words []string) error {
	if tag == "delete:" || tag == "replace:" && l.obeyReplace {
		found, err := l.config.delete(words)
		if tag == "delete:" && !found {
			l.missing++
		}
		if err != nil || tag == "delete:" {
			return err
		}
	}
	return l.config.set(words)
}

// token is a word, or one of the marks { } ; and a line end.
type token struct {
	word string
	mark byte
}

func tokens(text string) (all []token, _ error) {
	for text != "" {
		length := 1
		switch c := text[0]; {
		case strings.IndexByte("{};\n", c) >= 0:
			all = append(all, token{mark: c})
		case strings.IndexByte(" \t\r[]", c) >= 0:
		case c == '#':
			comment, _, _ := strings.Cut(text, "\n")
			length = len(comment)
		case strings.HasPrefix(text, "/*"):
			comment, _, _ := strings.Cut(text, "*/")
			length = min(len(comment)+2, len(text))
		case c == '"':
			var word []byte
			for ; length < len(text) && text[length] != '"'; length++ {
				if text[length] == '\\' && length+1 < len(text) {
					length++
				}
				word = append(word, text[length])
			}
			if length++; length > len(text) {
				return nil, syntaxError(`"`)
			}
			all = append(all, token{word: string(word)})
		default:
			if length = strings.IndexAny(text, "{};\n \t\r[]"); length < 0 {
				length = len(text)
			}
			all = append(all, token{word: text[:length]})
		}
		text = text[length:]
	}
	return all, nil
}

func (l *loader) setCommands(text string) error {
	all, err := tokens(text + "\n")
	var level, words []string
	for _, t := range all {
		if t.mark == 0 {
			words = append(words, t.word)
			continue
		}
		if len(words) == 0 || err != nil {
			continue
		}
		switch path := slices.Concat(level, words[1:]); words[0] {
		case "set":
			err = l.apply("", path)
		case "delete":
			err = l.apply("delete:", path)
		case "edit":
			level = path
		case "top":
			level = nil
		default:
			err = syntaxError(words[0])
		}
		words = nil
	}
	return err
}

func (l *loader) text(text string) error {
	all, err := tokens(text)
	var words []string
	// starts are where each open block's words begin, and the last where the present statement's do.
	starts, tag, deletedAt := []int{0}, "", 0
	for _, t := range all {
		switch {
		case err != nil:
			return err
		case t.word == "replace:" || t.word == "delete:":
			tag = t.word
		case t.mark == 0:
			words = append(words, t.word)
		case t.mark == '}':
			if len(starts) == 1 || len(words) > starts[len(starts)-1] {
				return syntaxError("}")
			}
			if deletedAt == len(starts) {
				deletedAt = 0
			}
			starts = starts[:len(starts)-1]
			words = words[:starts[len(starts)-1]]
		case t.mark != '\n':
			if deletedAt == 0 {
				err = l.apply(tag, words)
			}
			if t.mark == ';' {
				words = words[:starts[len(starts)-1]]
			} else if starts = append(starts, len(words)); tag == "delete:" && deletedAt == 0 {
				deletedAt = len(starts)
			}
			tag = ""
		}
	}
	if err == nil && len(words) > 0 {
		return syntaxError(words[len(words)-1])
	}
	return err
}

func (l *loader) xml(parent *xmlreply.Node, under *rule, path []string) error {
	for _, n := range parent.Children {
		r := under.tagged(n.Name)
		if r == nil && n.Name == "name" && under.named() {
			continue
		} else if r == nil {
			return syntaxError(n.Name)
		}
		words := slices.Clone(path)
		if r.kind != bareList {
			words = append(words, r.name)
		}
		if v := n.Text(map[kind]string{list: "name", bareList: "name", asNumber: "as-number"}[r.kind]); v != "" {
			words = append(words, v)
		}
		tag := n.Attr("delete") + n.Attr("replace") + n.Attr("operation") + ":"
		err := l.apply(tag, words)
		if err == nil && tag != "delete:" && len(r.children) > 0 {
			err = l.xml(n, r, words)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) json(text string) error {
	var document map[string]any
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return errors.New("syntax error in the JSON")
	}
	var xml strings.Builder
	jsonToXML(&xml, "configuration", document["configuration"])
	root, err := xmlreply.Parse(xml.String())
	if err != nil {
		return err
	}
	return l.xml(root, schema(), nil)
}

func jsonToXML(out *strings.Builder, name string, v any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			jsonToXML(out, name, item)
		}
	case map[string]any:
		out.WriteString("<" + name + ">")
		for _, key := range slices.Sorted(maps.Keys(v)) {
			jsonToXML(out, key, v[key])
		}
		out.WriteString("</" + name + ">")
	case nil:
		out.WriteString("<" + name + "/>")
	default:
		out.WriteString(xmlreply.Element(name, fmt.Sprint(v)))
	}
}
