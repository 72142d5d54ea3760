package junos

import (
	"fmt"
	"strings"

	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

// decodeJSON reads JSON as Junos writes it and PyEZ takes it: with bare line
// breaks in strings, and with empty objects before or after the answer.
// It also returns the text that Salt saves.
func decodeJSON(text string) (value.Value, string, error) {
	decoded, err := pyjson.Loads(escapeControls(withoutEmptyObjects(text)))
	if err != nil {
		return nil, "", err
	}
	indent := " "
	text, err = pyjson.Dumps(decoded, pyjson.Options{Indent: &indent})
	return decoded, text, err
}

func withoutEmptyObjects(text string) string {
	const space = " \t\r\n"
	text = strings.Trim(text, space)
	for {
		head, opens := strings.CutPrefix(text, "{")
		head, closes := strings.CutPrefix(strings.TrimLeft(head, space), "}")
		if head = strings.TrimLeft(head, space); !opens || !closes || head == "" {
			break
		}
		text = head
	}
	for {
		tail, closes := strings.CutSuffix(text, "}")
		tail, opens := strings.CutSuffix(strings.TrimRight(tail, space), "{")
		if tail = strings.TrimRight(tail, space); !opens || !closes || tail == "" {
			return text
		}
		text = tail
	}
}

func escapeControls(text string) string {
	var out strings.Builder
	quoted, escaped := false, false
	for _, c := range []byte(text) {
		if quoted && c < ' ' {
			fmt.Fprintf(&out, `\u%04x`, c)
		} else {
			out.WriteByte(c)
		}
		if c == '"' && !escaped {
			quoted = !quoted
		}
		escaped = c == '\\' && !escaped
	}
	return out.String()
}
