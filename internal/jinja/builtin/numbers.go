package builtin

import (
	"fmt"
	"math"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func numberFilters() filters {
	return filters{
		"int":            pure("value, default, base", toInt, 0, 10),
		"round":          pure("value, precision, method", round, 0, "common"),
		"filesizeformat": pure("value, binary", fileSize, false),
		"float": pure("value, default", func(a py.Args) value.Value {
			if f, ok := py.ToFloat(a.Pos[0]); ok {
				return f
			}
			return a.Pos[1]
		}, 0.0),
		"abs": pure("x, /", func(a py.Args) value.Value {
			if f, ok := a.Pos[0].(float64); ok {
				return math.Abs(f)
			}
			return py.Signed(a.Pos[0], py.Less(a.Pos[0], 0))
		}),
	}
}

func toInt(a py.Args) value.Value {
	if text, ok := py.AsText(a.Pos[0]); !ok {
		if n, ok := py.ToInt(a.Pos[0]); ok {
			return n
		}
	} else if base, ok := py.AsInt(a.Pos[2]); ok {
		if n, ok := py.ParseInt(text, base); ok {
			return n
		}
	}
	if f, ok := py.ToFloat(a.Pos[0]); ok && !math.IsInf(f, 0) && !math.IsNaN(f) {
		return py.Whole(f)
	}
	return a.Pos[1]
}

func round(a py.Args) value.Value {
	toward := math.Floor
	switch a.Text(2) {
	case "common":
		return py.Round(a.Pos[0], a.Pos[1])
	case "ceil":
		toward = math.Ceil
	case "floor":
	default:
		panic(py.Errorf("method must be common, ceil or floor"))
	}
	scale := py.Binary(py.Pow, 10, a.Pos[1])
	scaled := py.Binary(py.Mul, py.Signed(a.Pos[0], false), scale)
	if f, ok := scaled.(float64); ok {
		scaled = py.Whole(toward(f))
	}
	return py.Binary(py.Div, scaled, scale)
}

func fileSize(a py.Args) value.Value {
	size, ok := py.ToFloat(a.Pos[0])
	if !ok {
		panic(py.Mismatch(a.Pos[0], "could not convert this %s to float"))
	}
	base, prefixes, suffix := 1000, "kMGTPEZY", "B"
	if a.Bool(1) {
		base, prefixes, suffix = 1024, "KMGTPEZY", "iB"
	}
	switch {
	case size == 1:
		return "1 Byte"
	case size < float64(base):
		return value.Str(py.Whole(size)) + " Bytes"
	}
	i, limit := 0, value.Value(base*base)
	for ; i < len(prefixes)-1 && !py.Less(size, limit); i++ {
		limit = py.Binary(py.Mul, limit, base)
	}
	return fmt.Sprintf("%s %c%s", py.Format(py.Binary(py.Div, float64(base)*size, limit), ".1f"), prefixes[i], suffix)
}
