package textfsm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"saltgate/internal/pyre"
)

// ErrNoTemplate means that no row of an index fits.
var ErrNoTemplate = errors.New("No template found")

// Lookup returns the names of the templates in the first row of an index whose
// patterns match the platform and the command.
func Lookup(index, platformColumn, platform, command string) ([]string, error) {
	var header []string
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(index, "\uFEFF")) {
		if number++; header == nil {
			line, _, _ = strings.Cut(line, "#")
		}
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		cells := strings.Split(line, ",")
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if header == nil {
			if header = cells; !slices.Contains(header, "Template") {
				return nil, errors.New("Index file does not have 'Template' column.")
			}
			continue
		}
		// TextFSM skips such a row too, and published indexes have some.
		if len(cells) != len(header) {
			continue
		}
		cell := func(column string) string {
			if i := slices.Index(header, column); i >= 0 {
				return cells[i]
			}
			return ""
		}
		fits, err := matches(cell(platformColumn), platform)
		if fits {
			fits, err = matches(expandAbbreviations(cell("Command")), command)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the index: %w", number, err)
		}
		if fits {
			return strings.Split(cell("Template"), ":"), nil
		}
	}
	return nil, ErrNoTemplate
}

func matches(pattern, text string) (bool, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, err
	}
	m, err := re.Match(text)
	return m != nil, err
}

var abbreviation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\[.+?\]\]`) })

// expandAbbreviations makes sh[[ow]] the pattern sh(o(w)?)?.
func expandAbbreviations(pattern string) string {
	return abbreviation().ReplaceAllStringFunc(pattern, func(marked string) string {
		letters := strings.Split(marked[2:len(marked)-2], "")
		return "(" + strings.Join(letters, "(") + strings.Repeat(")?", len(letters))
	})
}
