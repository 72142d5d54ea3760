package builtin

import (
	"strings"
	"unicode/utf8"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func textFilters() filters {
	// method returns the filter that calls a method of str with its other arguments.
	method := func(name string) func(py.Args) value.Value {
		return func(a py.Args) value.Value { return py.CallMethod(soft(a.Pos[0]), name, a.Pos[1:]...) }
	}
	return filters{
		"string":     pure("value, /", func(a py.Args) value.Value { return soft(a.Pos[0]) }),
		"upper":      pure("s", method("upper")),
		"lower":      pure("s", method("lower")),
		"capitalize": pure("s", method("capitalize")),
		"center":     pure("value, width", method("center"), 80),
		"trim":       pure("value, chars", method("strip"), nil),
		"title":      pure("s", title),
		"indent":     pure("s, width, first, blank", indent, 4, false, false),
		"truncate":   pure("s, length, killwords, end, leeway", truncate, 255, false, "...", nil),
		"wordwrap":   define("s, width, break_long_words, wrapstring, break_on_hyphens", wordwrap, 79, true, nil, true),
		"format":     pure("value, *args, **kwargs", format),
		"pprint":     pure("value", func(a py.Args) value.Value { return py.Pretty(a.Pos[0]) }),
		"wordcount": pure("s", func(a py.Args) value.Value {
			count := 0
			for range strings.FieldsFuncSeq(a.Str(0), func(r rune) bool { return !py.IsWord(r) }) {
				count++
			}
			return count
		}),
		"replace": pure("s, old, new, count", func(a py.Args) value.Value {
			count := -1
			if a.Pos[3] != nil {
				count = a.Int(3)
			}
			return py.Replace(a.Str(0), a.Str(1), a.Str(2), count)
		}, nil),
	}
}

func format(a py.Args) value.Value {
	switch {
	case a.Kw.Len() == 0:
		return py.Binary(py.Mod, soft(a.Pos[0]), value.Tuple(a.Pos[1:]))
	case len(a.Pos) > 1:
		panic(py.Errorf("can't handle positional and keyword arguments at the same time"))
	}
	return py.Binary(py.Mod, soft(a.Pos[0]), a.Kw)
}

// title differs from str.title in where a word starts.
func title(a py.Args) value.Value {
	between := func(r rune) bool { return py.IsSpace(r) || strings.ContainsRune("-({[<", r) }
	var out strings.Builder
	for s := a.Str(0); s != ""; {
		word := strings.TrimLeftFunc(s, between)
		rest := strings.TrimLeftFunc(word, func(r rune) bool { return !between(r) })
		_, size := utf8.DecodeRuneInString(word)
		out.WriteString(s[:len(s)-len(word)] + py.Upper(word[:size]) + py.Lower(word[size:len(word)-len(rest)]))
		s = rest
	}
	return out.String()
}

func indent(a py.Args) value.Value {
	margin, ok := py.AsText(a.Pos[1])
	if !ok {
		margin = py.Repeat(" ", a.Int(1))
	}
	first, blank := a.Bool(2), a.Bool(3)
	var out strings.Builder
	for i, line := range py.Lines(a.Text(0)+"\n", false) {
		if i > 0 {
			out.WriteByte('\n')
		}
		if i == 0 && first || i > 0 && (blank || line != "") {
			out.WriteString(margin)
		}
		out.WriteString(line)
		py.CheckText(out.Len())
	}
	return py.Like(a.Pos[0], out.String())
}

func truncate(a py.Args) value.Value {
	s, length, end, leeway := a.Pos[0], a.Int(1), a.Pos[3], 5
	if a.Pos[4] != nil {
		leeway = a.Int(4)
	}
	if length < py.Len(end) || leeway < 0 {
		panic(py.Errorf("truncate expected length >= %d and leeway >= 0", py.Len(end)))
	}
	if py.Len(s)-leeway <= length {
		return s
	}
	if s = py.Slice(s, nil, length-py.Len(end), nil); !a.Bool(2) {
		s = py.Items(py.CallMethod(s, "rsplit", " ", 1))[0]
	}
	return py.Binary(py.Add, s, end)
}

func wordwrap(r *jinja.Runtime, a py.Args) value.Value {
	newline := a.Pos[3]
	if newline == nil {
		newline = r.Newline()
	}
	paragraphs := value.NewList()
	for _, line := range py.Lines(a.Text(0), false) {
		w := py.Wrapper{Width: a.Int(1), BreakLong: a.Bool(2), Hyphens: a.Bool(4)}
		paragraphs.Append(py.CallMethod(newline, "join", value.ListOf(w.Wrap(line))))
	}
	return py.CallMethod(newline, "join", paragraphs)
}
