package output

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"saltgate/internal/value"
)

// margin is the column at which a state's values start.
const margin = 14

// stateRun is one state's result.
type stateRun struct {
	*value.Dict
	module, id, name, function string
}

// tally counts one minion's states.
type tally struct {
	succeeded, failed, pending, changed, warned int
	milliseconds                                float64
}

func (p *printer) highstate(returns *value.Dict) error {
	for id, v := range returns.All() {
		faults, isList := value.Items(v)
		runs, areStates := stateRuns(v)
		switch {
		case isList:
			p.line(0, p.paint(brightRed, value.Str(id)+":"))
			p.line(4, p.paint(brightRed, "Data failed to compile:"))
			for _, fault := range faults {
				p.line(0, p.paint(brightRed, "----------\n    "+value.Str(fault)))
			}
		case areStates:
			p.states(value.Str(id), runs)
		default:
			p.nested(value.DictOf(id, v), 0, "")
		}
	}
	return nil
}

// stateRuns returns a state run's results in the order that they ran, if v is one.
func stateRuns(v value.Value) (runs []stateRun, ok bool) {
	results, ok := v.(*value.Dict)
	for tag, result := range results.All() {
		fields, _ := result.(*value.Dict)
		parts := strings.Split(value.Str(tag), "_|-")
		if len(parts) < 4 || !fields.Has("result") {
			return nil, false
		}
		runs = append(runs, stateRun{fields, parts[0], parts[1], strings.Join(parts[2:len(parts)-1], "_|-"), parts[len(parts)-1]})
	}
	slices.SortStableFunc(runs, func(a, b stateRun) int { return cmp.Compare(a.number("__run_num__"), b.number("__run_num__")) })
	return runs, ok
}

func (r stateRun) number(key string) float64 {
	n, _ := strconv.ParseFloat(value.Str(r.At(key)), 64)
	return n
}

func (r stateRun) changed() bool { return value.Truthy(r.At("changes")) }

// look returns the state's colour, and its word in terse output.
func (r stateRun) look() (colour, string) {
	switch result := r.At("result"); {
	case result == nil:
		return yellow, "Differs"
	case !value.Truthy(result):
		return red, "Failed"
	case r.changed():
		return cyan, "Changed"
	}
	return green, "Clean"
}

func (t *tally) add(r stateRun) {
	switch c, _ := r.look(); c {
	case yellow:
		t.pending++
	case red:
		t.failed++
	default:
		t.succeeded++
	}
	if r.changed() {
		t.changed++
	}
	if r.Has("warnings") {
		t.warned++
	}
	t.milliseconds += r.number("duration")
}

func (p *printer) states(id string, runs []stateRun) {
	var t tally
	heading := green
	for _, r := range runs {
		t.add(r)
		if c, _ := r.look(); c == red || c == yellow {
			heading = c
		}
	}
	p.line(0, p.paint(heading, id+":"))
	mode, byID := strings.CutSuffix(p.StateOutput, "_id")
	for _, r := range runs {
		if byID {
			r.name = r.id
		}
		switch c, word := r.look(); {
		case p.OnlyChanges && c == green:
		case mode == "terse", mode == "mixed" && c != red, mode == "changes" && c == green:
			p.terse(r, c, word)
		default:
			p.full(r, c)
		}
	}
	p.summary(id, t)
}

func (p *printer) terse(r stateRun, c colour, word string) {
	text := fmt.Sprintf(" Name: %s - Function: %s.%s - Result: %s", r.name, r.module, r.function, word)
	if r.Has("start_time") {
		text += fmt.Sprintf(" - Started: %s - Duration: %s ms", value.Str(r.At("start_time")), value.Str(r.At("duration")))
	}
	p.line(1, p.paint(c, text))
}

func (p *printer) full(r stateRun, c colour) {
	hanging := func(text string) string {
		return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+strings.Repeat(" ", margin))
	}
	field := func(label, text string) { p.line(4, p.paint(c, fmt.Sprintf("%8s: %s", label, text))) }
	p.line(0, p.paint(c, "----------"))
	field("ID", r.id)
	field("Function", r.module+"."+r.function)
	if r.name != r.id {
		field("Name", r.name)
	}
	field("Result", value.Str(r.At("result")))
	field("Comment", hanging(value.Str(r.At("comment"))))
	if r.Has("start_time") {
		field("Started", value.Str(r.At("start_time")))
		field("Duration", value.Str(r.At("duration"))+" ms")
	}
	changes := &printer{Options: Options{Colour: p.Colour}}
	if r.changed() {
		changes.WriteString("\n")
		changes.nested(r.At("changes"), margin, "")
	}
	p.line(0, p.wrap(c, "     Changes:   "+strings.TrimRight(changes.String(), " \n")))
	if warnings, ok := value.Items(r.At("warnings")); ok {
		var text string
		for _, warning := range warnings {
			text += value.Str(warning) + "\n"
		}
		p.line(3, p.paint(brightRed, " Warnings: "+hanging(text)))
	}
}

func (p *printer) summary(id string, t tally) {
	total := t.succeeded + t.failed + t.pending
	width := len("Succeeded: ")
	if total > 0 {
		width += len(strconv.Itoa(max(t.succeeded, t.failed, t.pending)))
	}
	rule := strings.Repeat("-", width)
	count := func(c colour, label string, n int) string {
		return p.paint(c, fmt.Sprintf("%s: %*d", label, width-len(label)-2, n))
	}
	var notes []string
	if t.pending > 0 {
		notes = append(notes, p.paint(yellow, fmt.Sprint("unchanged=", t.pending)))
	}
	if t.changed > 0 {
		notes = append(notes, p.paint(green, fmt.Sprint("changed=", t.changed)))
	}
	succeeded := count(green, "Succeeded", t.succeeded+t.pending)
	if notes != nil {
		succeeded += " (" + strings.Join(notes, ", ") + ")"
	}
	p.line(0, p.paint(cyan, "\nSummary for "+id+"\n"+rule))
	p.line(0, succeeded)
	if t.failed > 0 {
		p.line(0, count(red, "Failed", t.failed))
	} else {
		p.line(0, count(cyan, "Failed", 0))
	}
	if t.warned > 0 {
		p.line(0, count(brightRed, "Warnings", t.warned))
	}
	p.line(0, p.paint(cyan, fmt.Sprintf("%s\nTotal states run: %*d", rule, width-7, total)))
	took, unit := t.milliseconds, "ms"
	if took > 999 {
		took, unit = took/1000, "s"
	}
	p.line(0, p.paint(cyan, fmt.Sprintf("Total run time: %*.3f %s", width-5, took, unit)))
}
