package textedit

import (
	"errors"
	"strings"
)

// Block is new content for the lines between two markers, as in file.blockreplace.
type Block struct {
	// Start and End are sought anywhere in a line.
	Start, End string
	Content    string
	// Newline puts a line break between Content and End.
	Newline bool
	Missing Missing
}

// Apply returns text with each marked block replaced.
func (b Block) Apply(text string) (string, error) {
	if b.Start == "" || b.End == "" {
		return "", errors.New("marker_start and marker_end must not be empty")
	}
	eol := lineEnding(text)
	content := strings.ReplaceAll(strings.ReplaceAll(b.Content, "\r\n", "\n"), "\n", eol)
	if b.Newline {
		content += eol
	}
	var out strings.Builder
	var inside, found bool
	for line := range strings.Lines(text) {
		if strings.Contains(line, b.Start) {
			inside = true
		} else if inside {
			end := strings.Index(line, b.End)
			if end < 0 {
				continue
			}
			inside, found = false, true
			line = content + strings.TrimRight(line[end:], "\r\n") + eol
		}
		out.WriteString(line)
	}
	switch {
	case inside:
		return "", errors.New("Unterminated marked block. End of file reached before marker_end.")
	case found:
		return out.String(), nil
	case b.Missing == Leave:
		return "", errors.New("Cannot edit marked block. Markers were not found in file.")
	}
	return b.Missing.add(text, b.Start+eol+content+b.End), nil
}
