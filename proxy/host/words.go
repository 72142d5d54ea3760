package host

import (
	"errors"
	"strings"
)

// SplitWords is Python's shlex.split. Go's libraries take # for a comment, or drop
// backslashes between double quotes, and would so run another command than Salt.
func SplitWords(line string) (words []string, _ error) {
	var word strings.Builder
	var quote byte
	begun := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			if i++; i == len(line) {
				return nil, errors.New("it ends in a backslash")
			}
			if quote != 0 && line[i] != quote && line[i] != c {
				word.WriteByte(c)
			}
			word.WriteByte(line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if begun {
				words = append(words, word.String())
			}
			word.Reset()
			begun = false
			continue
		default:
			word.WriteByte(c)
		}
		begun = true
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	if begun {
		words = append(words, word.String())
	}
	return words, nil
}
