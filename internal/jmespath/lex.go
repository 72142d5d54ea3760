package jmespath

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

// The kinds of token that are not their own text.
const (
	endToken     = "the end"
	nameToken    = "a name"
	quotedToken  = "a quoted name"
	numberToken  = "a number"
	literalToken = "a literal"
)

type token struct {
	kind  string
	value value.Value
}

var tokenForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:[A-Za-z_]\w*|-?\d{1,18}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`(?:\\\\.|[^`\\\\])*`" +
		`|\[[\]?]?|\|\|?|&&?|[<>!]=?|==|[.*\],:@(){}])`)
})

func lex(rest string) []token {
	var tokens []token
	for {
		if rest = strings.TrimLeft(rest, " \t\r\n"); rest == "" {
			return append(tokens, token{kind: endToken})
		}
		text := tokenForm().FindString(rest)
		if text == "" {
			fail("invalid expression at %s", value.Repr(rest))
		}
		if tokens = append(tokens, readToken(text)); len(tokens) > maxTokens {
			fail("the expression is longer than the limit of %d tokens", maxTokens)
		}
		rest = rest[len(text):]
	}
}

func readToken(text string) token {
	switch c := text[0]; {
	case c == '"':
		return token{quotedToken, decode(text)}
	case c == '\'':
		return token{literalToken, strings.ReplaceAll(text[1:len(text)-1], `\'`, "'")}
	case c == '`':
		inner := strings.ReplaceAll(text[1:len(text)-1], "\\`", "`")
		v, err := pyjson.Loads(inner)
		if err != nil {
			v = decode(`"` + strings.TrimLeft(inner, " ") + `"`) // the old form of a string
		}
		return token{literalToken, v}
	case c == '-' || '0' <= c && c <= '9':
		n, _ := strconv.Atoi(text)
		return token{numberToken, n}
	case c == '_' || unicode.IsLetter(rune(c)):
		return token{nameToken, text}
	}
	return token{kind: text}
}

func decode(text string) value.Value {
	v, err := pyjson.Loads(text)
	if err != nil {
		fail("invalid string %s", text)
	}
	return v
}
