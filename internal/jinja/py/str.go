package py

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"saltgate/internal/value"
)

func strMethods() methods {
	ms := methods{
		"center": padding('^'), "ljust": padding('<'), "rjust": padding('>'),
		"strip":  stripping(strings.TrimFunc),
		"lstrip": stripping(strings.TrimLeftFunc),
		"rstrip": stripping(strings.TrimRightFunc),
		"find":   finding(strings.Index, false), "rfind": finding(strings.LastIndex, false),
		"index": finding(strings.Index, true), "rindex": finding(strings.LastIndex, true),
		"startswith": affix(strings.HasPrefix), "endswith": affix(strings.HasSuffix),
		"partition": partitioning(false), "rpartition": partitioning(true),
		"split": splitting(false), "rsplit": splitting(true),

		"removeprefix": on("prefix, /", func(s string, a Args) Value { return strings.TrimPrefix(s, a.Text(0)) }),
		"removesuffix": on("suffix, /", func(s string, a Args) Value { return strings.TrimSuffix(s, a.Text(0)) }),
		"splitlines":   on("keepends", func(s string, a Args) Value { return value.ListOf(Lines(s, a.Int(0) != 0)) }, false),
		"replace":      on("old, new, count, /", func(s string, a Args) Value { return Replace(s, a.Text(0), a.Text(1), a.Int(2)) }, -1),
		"join":         on("items, /", func(s string, a Args) Value { return Join(s, a.Items(0), Text) }),
		"expandtabs":   on("tabsize", func(s string, a Args) Value { return expandTabs(s, a.Int(0)) }, 8),
		"encode":       on("encoding, errors", encode, "utf-8", "strict"),
		"translate":    on("table, /", translate),
		"maketrans":    on("x, y, z, /", makeTranslation, nil, ""),
		"format":       on("*args, **kwargs", func(s Value, a Args) Value { return formatFields(s, a.Pos, a.Kw) }),
		"format_map":   on("mapping, /", func(s Value, a Args) Value { return formatFields(s, nil, a.Pos[0]) }),
		"zfill": on("width, /", func(s string, a Args) Value {
			digits := s
			if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
				digits = s[1:]
			}
			return spec{fill: "0", align: '=', width: a.Int(0)}.pad(s[:len(s)-len(digits)], digits)
		}),
		"count": on("sub, start, end, /", func(s string, a Args) Value {
			sub := a.Text(0)
			if part, _, ok := window(s, a); ok {
				return strings.Count(part, sub)
			}
			return 0
		}, nil, nil),
	}
	for name, convert := range map[string]func(string) string{
		"lower": Lower, "upper": Upper, "capitalize": capitalize, "title": title, "swapcase": swapCase,
		"casefold": func(s string) string { return cases.Fold().String(s) },
	} {
		ms[name] = on("", func(s string, _ Args) Value { return convert(s) })
	}
	all := func(is func(rune) bool) func(string) bool {
		return func(s string) bool { return s != "" && every(s, is) }
	}
	for name, is := range map[string]func(string) bool{
		"isalnum": all(isAlnum), "isalpha": all(unicode.IsLetter), "isspace": all(IsSpace),
		"isdecimal": all(unicode.IsDigit), "isdigit": all(isDigit), "isnumeric": all(unicode.IsNumber),
		"isascii": isASCII, "istitle": isTitle,
		"isprintable": func(s string) bool { return every(s, unicode.IsPrint) },
		"islower":     func(s string) bool { return hasOnlyCase(s, isLower) },
		"isupper":     func(s string) bool { return hasOnlyCase(s, isUpper) },
		"isidentifier": func(s string) bool {
			return strings.IndexFunc(s, StartsName) == 0 && every(s, ContinuesName)
		},
	} {
		ms[name] = on("", func(s string, _ Args) Value { return is(s) })
	}
	return ms
}

func padding(align byte) *method {
	return on("width, fillchar, /", func(s string, a Args) Value {
		layout := spec{fill: a.Text(1), align: align, width: a.Int(0)}
		if Len(layout.fill) != 1 {
			panic(Errorf("The fill character must be exactly one character long"))
		}
		// Unlike format, center puts the odd space on the left if the width is odd.
		if length := Len(s); align == '^' && layout.width > length && layout.width%2 == 1 && length%2 == 0 {
			s = layout.fill + s
		}
		return layout.pad("", s)
	}, " ")
}

func stripping(trim func(string, func(rune) bool) string) *method {
	return on("chars, /", func(s string, a Args) Value {
		if a.Pos[0] == nil {
			return trim(s, IsSpace)
		}
		chars := a.Text(0)
		return trim(s, func(r rune) bool { return strings.ContainsRune(chars, r) })
	}, nil)
}

// window returns the part of s between arguments 1 and 2, and where it starts, unless that is past its end.
func window(s string, a Args) (part string, start int, ok bool) {
	if a.Pos[1] == nil && a.Pos[2] == nil {
		return s, 0, true
	}
	r := positions(Len(s), a.Pos[1], a.Pos[2], nil)
	return Substring(s, r.Start, r.Stop), r.Start, max(r.Start, bound(a.Pos[1], 0)) <= r.Stop
}

func finding(index func(s, sub string) int, required bool) *method {
	return on("sub, start, end, /", func(s string, a Args) Value {
		part, start, ok := window(s, a)
		if i := index(part, a.Text(0)); ok && i >= 0 {
			return start + utf8.RuneCountInString(part[:i])
		}
		if required {
			panic(Errorf("substring not found"))
		}
		return -1
	}, nil, nil)
}

func affix(has func(s, affix string) bool) *method {
	return on("affix, start, end, /", func(s string, a Args) Value {
		part, _, ok := window(s, a)
		choices, several := a.Pos[0].(value.Tuple)
		if !several {
			choices = a.Pos[:1]
		}
		for _, choice := range choices {
			if has(part, Text(choice)) && ok {
				return true
			}
		}
		return false
	}, nil, nil)
}

// Join is separator.join(items), each of which text converts, within the limit on text.
func Join(separator string, items []Value, text func(Value) string) string {
	var out strings.Builder
	for i, item := range items {
		if i > 0 {
			out.WriteString(separator)
		}
		out.WriteString(text(item))
		CheckText(out.Len())
	}
	return out.String()
}

func expandTabs(s string, size int) string {
	var out strings.Builder
	column := 0
	for _, r := range s {
		switch r {
		case '\t':
			if size > 0 {
				out.WriteString(Repeat(" ", size-column%size))
				CheckText(out.Len())
			}
			column = 0
			continue
		case '\n', '\r':
			column = -1
		}
		out.WriteRune(r)
		column++
	}
	return out.String()
}

func translate(s string, a Args) Value {
	var out strings.Builder
	for _, r := range s {
		if !CanIter(a.Pos[0]) {
			panic(Mismatch(a.Pos[0], "'%s' object is not subscriptable"))
		}
		to, ok := Item(a.Pos[0], int(r))
		text, isText := AsText(to)
		switch {
		case !ok:
			out.WriteRune(r)
		case isText:
			out.WriteString(text)
		case to != nil:
			out.WriteString(character(to))
		}
		CheckText(out.Len())
	}
	return out.String()
}

// character is Python's chr(v).
func character(v Value) string {
	code := Index(v)
	if code > unicode.MaxRune || code < 0 || !utf8.ValidRune(rune(code)) {
		panic(Errorf("the number is not that of a character"))
	}
	return string(rune(code))
}

func makeTranslation(_ string, a Args) Value {
	table := value.NewDict(0)
	if a.Pos[1] == nil {
		for key, to := range a.Dict(0).All() {
			if s, ok := AsText(key); ok && Len(s) == 1 {
				key = int([]rune(s)[0])
			}
			table.Set(Index(key), to)
		}
		return table
	}
	from, to := []rune(a.Text(0)), []rune(a.Text(1))
	if len(from) != len(to) {
		panic(Errorf("the first two maketrans arguments must have equal length"))
	}
	for i, r := range from {
		table.Set(int(r), int(to[i]))
	}
	for _, r := range a.Text(2) {
		table.Set(int(r), nil)
	}
	return table
}
