package run

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

const slotPrefix = "__slot__:salt:"

// slot is "function(arguments).path ~ suffix". Its arguments are all text.
type slot struct {
	function   string
	positional []value.Value
	keywords   *value.Dict
	// rest is what follows the closing bracket.
	rest string
}

// SlotFunction returns the function that an argument's slot calls, or "" if it is no slot.
func SlotFunction(text string) string {
	if rest, ok := strings.CutPrefix(text, slotPrefix); ok {
		s, _ := parseSlot(rest)
		return s.function
	}
	return ""
}

// fillSlots replaces the slots in arguments, in place. As in Salt, it looks at
// each argument, at its elements, and at the values of a mapping in a list.
func fillSlots(ctx context.Context, j *call.Job, arguments *value.Dict) (err error) {
	fill := func(v value.Value) value.Value {
		if text, ok := v.(string); ok && err == nil && strings.HasPrefix(text, slotPrefix) {
			if s, ok := parseSlot(text[len(slotPrefix):]); ok {
				v, err = s.evaluate(ctx, j.Fork())
			}
		}
		return v
	}
	fillFlat := func(v value.Value) value.Value {
		d, ok := v.(*value.Dict)
		if !ok {
			return fill(v)
		}
		for key, item := range d.All() {
			d.Set(key, fill(item))
		}
		return d
	}
	for key, v := range arguments.All() {
		if list, ok := v.(*value.List); ok {
			for i, item := range list.Items {
				list.Items[i] = fillFlat(item)
			}
		} else {
			arguments.Set(key, fillFlat(v))
		}
	}
	return err
}

func (s slot) evaluate(ctx context.Context, j *call.Job) (value.Value, error) {
	v, err := j.Call(ctx, s.function, s.positional, s.keywords)
	if err != nil {
		return nil, fmt.Errorf("the slot that calls %s failed: %w", s.function, err)
	}
	selector, suffix, appended := strings.Cut(s.rest, "~")
	if _, path, ok := strings.Cut(selector, "."); ok {
		v, _ = value.Lookup(v, strings.TrimSpace(path), ".")
	}
	text, isText := v.(string)
	if !appended || !isText {
		return v, nil
	}
	suffix = strings.TrimSpace(suffix)
	if n := len(suffix); n >= 2 && suffix[0] == suffix[n-1] && (suffix[0] == '"' || suffix[0] == '\'') {
		suffix = suffix[1 : n-1]
	}
	return text + suffix, nil
}

// parseSlot reads a call. Quotes and backslashes work as in a shell, and
// unquoted spaces are dropped.
func parseSlot(text string) (slot, bool) {
	function, text, found := strings.Cut(text, "(")
	s := slot{function: strings.TrimSpace(function), keywords: value.NewDict(0)}
	var (
		word    strings.Builder
		key     string
		quote   rune
		depth   int
		begun   bool
		escaped bool
	)
	for i, c := range text {
		switch {
		case escaped:
			if escaped = false; quote != 0 && c != quote && c != '\\' {
				word.WriteByte('\\')
			}
			word.WriteRune(c)
		case c == '\\':
			escaped, begun = true, true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(c)
		case c == '"' || c == '\'':
			quote, begun = c, true
		case unicode.IsSpace(c):
		case depth == 0 && c == '=':
			key = word.String()
			word.Reset()
		case depth == 0 && (c == ',' || c == ')'):
			if key != "" {
				s.keywords.Set(key, word.String())
			} else if begun {
				s.positional = append(s.positional, word.String())
			}
			if c == ')' {
				s.rest = text[i+1:]
				return s, found && s.function != ""
			}
			key, begun = "", false
			word.Reset()
		default:
			depth += nesting(c)
			begun = true
			word.WriteRune(c)
		}
	}
	return s, false
}

func nesting(c rune) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}
