// Package textfsm turns a command's output into rows, with TextFSM templates and their index.
package textfsm

import (
	"bufio"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sirikothe/gotextfsm"

	"saltgate/internal/value"
)

// Template is a parsed template. It is for one Parse: the library keeps the row being built inside it.
type Template struct {
	fsm gotextfsm.TextFSM
	// columns are the names of the values, in the order declared.
	columns []string
}

var valueLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^Value +(?:[\w,]+ +)?(\w+) +(\(.*\))\s*$`)
})

// Compile parses a template.
func Compile(source string) (*Template, error) {
	t := &Template{}
	lines := strings.Split(strings.TrimPrefix(source, "\uFEFF"), "\n")
	for i, line := range lines {
		if m := valueLine().FindStringSubmatch(line); m != nil {
			t.columns = append(t.columns, m[1])
			// The library would fold a run of spaces in the expression into one.
			lines[i] = strings.Replace(line, m[2], strings.ReplaceAll(m[2], "  ", ` \x20`), 1)
		}
	}
	if err := t.fsm.ParseScanner(scanner(strings.Join(lines, "\n"))); err != nil {
		return nil, err
	}
	if len(t.columns) != len(t.fsm.Values) {
		return nil, fmt.Errorf("each Value needs a name of its own, made of letters, digits and underscores")
	}
	for _, name := range t.columns {
		// The library would lose the text of such a value.
		if v := t.fsm.Values[name]; strings.Contains(v.Regex, "(?P") && !slices.Contains(v.Options, "List") {
			return nil, fmt.Errorf("Value %s has a named group, which is only supported with the option List", name)
		}
	}
	return t, nil
}

// scanner reads lines of any length.
func scanner(text string) *bufio.Scanner {
	s := bufio.NewScanner(strings.NewReader(text))
	s.Buffer(nil, len(text)+bufio.MaxScanTokenSize)
	return s
}

// Parse returns the rows of text, each a dict by lower-case column name.
func (t *Template) Parse(text string) ([]*value.Dict, error) {
	var output gotextfsm.ParserOutput
	if err := output.ParseTextScanner(scanner(text), t.fsm, true); err != nil {
		return nil, err
	}
	names := make([]value.Value, len(t.columns))
	for i, column := range t.columns {
		names[i] = strings.ToLower(column)
	}
	rows := make([]*value.Dict, len(output.Dict))
	for i, record := range output.Dict {
		rows[i] = value.NewDict(len(names))
		for c, column := range t.columns {
			rows[i].Set(names[c], value.Of(record[column]))
		}
	}
	return rows, nil
}

// ParseAll parses text with each template. The first gives the rows. The others
// add their columns to the row with the same Key values, or else the same position.
func ParseAll(templates []*Template, text string) ([]*value.Dict, error) {
	rows, err := templates[0].Parse(text)
	if err != nil {
		return nil, err
	}
	keys := slices.DeleteFunc(slices.Clone(templates[0].columns), func(name string) bool {
		return !slices.Contains(templates[0].fsm.Values[name].Options, "Key")
	})
	for _, t := range templates[1:] {
		more, err := t.Parse(text)
		if err != nil {
			return nil, err
		}
		byKey := make(map[string]*value.Dict, len(more))
		for i, row := range slices.Backward(more) {
			byKey[rowKey(row, i, keys)] = row
		}
		for i, row := range rows {
			t.extend(row, byKey[rowKey(row, i, keys)])
		}
	}
	return rows, nil
}

// extend gives row the template's columns that it lacks, from partner, which may be nil.
func (t *Template) extend(row, partner *value.Dict) {
	for _, column := range t.columns {
		if name := strings.ToLower(column); !row.Has(name) {
			cell, found := partner.Field(name)
			if !found {
				cell = ""
			}
			row.Set(name, value.Copy(cell))
		}
	}
}

func rowKey(row *value.Dict, position int, keys []string) string {
	if len(keys) == 0 {
		return value.Repr(position)
	}
	cells := make(value.Tuple, len(keys))
	for i, key := range keys {
		cells[i] = row.At(strings.ToLower(key))
	}
	return value.Repr(cells)
}
