// Package output prints minions' returns as Salt's outputters do.
package output

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

// Options say how to print.
type Options struct {
	// Outputter is nested if empty.
	Outputter string
	Colour    bool
	// Failed prints nested keys in red.
	Failed bool
	// Indent is --out-indent: nil for the outputter's own, and negative for one line.
	Indent *int
	// StateOutput is full (the default), terse, mixed or changes. OnlyChanges hides states that did nothing.
	StateOutput string
	OnlyChanges bool
}

// An outputter writes returns, which maps each minion's id to what it returned.
type outputter func(p *printer, returns *value.Dict) error

func outputters() map[string]outputter {
	return map[string]outputter{
		"nested": (*printer).nestedReturns, "highstate": (*printer).highstate,
		"json": (*printer).json, "yaml": (*printer).yaml, "txt": (*printer).txt,
		"raw":   func(p *printer, returns *value.Dict) error { p.WriteString(value.Repr(returns)); return nil },
		"quiet": func(*printer, *value.Dict) error { return nil },
	}
}

// Check reports options that Format would refuse.
func (o Options) Check() error {
	if all := outputters(); o.Outputter != "" && all[o.Outputter] == nil {
		return fmt.Errorf("%q is no outputter; there are %s", o.Outputter, strings.Join(slices.Sorted(maps.Keys(all)), ", "))
	}
	if !slices.Contains([]string{"", "full", "terse", "mixed", "changes"}, strings.TrimSuffix(o.StateOutput, "_id")) {
		return fmt.Errorf("%q is no state output; there are full, terse, mixed and changes", o.StateOutput)
	}
	return nil
}

// Format returns the text, with its final newline, for a mapping from minions' ids to their returns.
func Format(returns *value.Dict, opts Options) (text string, err error) {
	defer value.Recover(&err)
	if err := opts.Check(); err != nil {
		return "", err
	}
	write := outputters()[opts.Outputter]
	if write == nil {
		write = (*printer).nestedReturns
	}
	p := &printer{Options: opts}
	if err := write(p, returns); err != nil || p.Len() == 0 {
		return "", err
	}
	return strings.TrimRight(p.String(), " \t\r\n") + "\n", nil
}

type printer struct {
	strings.Builder
	Options
}

// colour is the parameters of a terminal's escape sequence.
type colour string

const (
	red       colour = "0;31"
	green     colour = "0;32"
	cyan      colour = "0;36"
	brightRed colour = "0;1;31"
	yellow    colour = "0;1;33"
)

// paint colours text. A device's own escape characters never reach the terminal.
func (p *printer) paint(c colour, text string) string {
	return p.wrap(c, strings.ReplaceAll(text, "\x1b", "?"))
}

func (p *printer) wrap(c colour, painted string) string {
	if !p.Colour {
		return painted
	}
	return "\x1b[" + string(c) + "m" + painted + "\x1b[0;0m"
}

func (p *printer) line(indent int, painted string) {
	p.WriteString(strings.Repeat(" ", indent) + painted + "\n")
}

func (p *printer) json(returns *value.Dict) error {
	opts := pyjson.Options{Indent: new("    ")}
	if p.Indent != nil && *p.Indent < 0 {
		opts.Indent = nil
	} else if p.Indent != nil {
		opts.Indent = new(strings.Repeat(" ", *p.Indent))
	}
	text, err := pyjson.Dumps(returns, opts)
	p.WriteString(text)
	return err
}

func (p *printer) yaml(returns *value.Dict) error {
	opts := yaml.DumpOptions{Layout: yaml.Block}
	if p.Indent != nil && *p.Indent < 0 {
		opts.Layout = yaml.LayoutOf(true)
	} else if p.Indent != nil {
		opts.Indent = *p.Indent
	}
	text, err := yaml.Dump(returns, opts)
	p.WriteString(text)
	return err
}

func (p *printer) txt(returns *value.Dict) error {
	for id, v := range returns.All() {
		for _, line := range lines(value.Str(v)) {
			p.line(0, value.Str(id)+": "+strings.ReplaceAll(line, "\x1b", "?"))
		}
	}
	return nil
}

func lines(text string) []string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
