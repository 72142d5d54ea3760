package filters

import (
	"math/big"
	"path"
	"strings"
	"unicode"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func texts() table {
	number := filter(py.Sig("text"), func(a py.Args) value.Value { return toNumber(a.Pos[0]) })
	return table{
		"to_num": number, "str_to_num": number,
		"skip":           filter(py.Sig("data"), func(py.Args) value.Value { return "" }),
		"to_bool":        filter(py.Sig("val"), toBool),
		"quote":          filter(py.Sig("txt"), shellQuote),
		"to_snake_case":  filter(py.Sig("camel_input"), snakeCase),
		"to_camelcase":   filter(py.Sig("snake_input, uppercamel", false), camelCase),
		"human_to_bytes": filter(py.Sig("size, default_unit, handle_metric", "B", false), humanToBytes),
		"path_join":      filter(py.Sig("*args, **kwargs"), pathJoin),
		"to_bytes": filter(py.Sig("s, encoding, errors", nil, "strict"), func(a py.Args) value.Value {
			if _, done := a.Pos[0].(value.Bytes); done || a.Pos[1] == nil {
				return value.Bytes(octets(a.Pos[0]))
			}
			return py.CallMethod(a.Text(0), "encode", a.Pos[1:]...)
		}),
		"is_hex": filter(py.Sig("value"), func(a py.Args) value.Value {
			text, _ := py.AsText(a.Pos[0])
			_, ok := py.ParseInt(text, 16)
			return ok
		}),
		"contains_whitespace": filter(py.Sig("text"), func(a py.Args) value.Value { return strings.ContainsFunc(a.Text(0), py.IsSpace) }),
	}
}

// toNumber returns an int or a float, or else the text as it is.
func toNumber(v value.Value) value.Value {
	if n, ok := py.ToInt(v); ok {
		return n
	}
	if f, ok := py.ToFloat(v); ok {
		return f
	}
	return py.Text(v)
}

func toBool(a py.Args) value.Value {
	if text, ok := py.AsText(a.Pos[0]); ok {
		text = strings.ToLower(text)
		return text == "yes" || text == "1" || text == "true"
	}
	if n, ok := py.AsBig(a.Pos[0]); ok {
		return n.Sign() > 0
	}
	return isMutable(a.Pos[0]) && a.Bool(0)
}

func shellQuote(a py.Args) value.Value {
	if !a.Bool(0) {
		return "''"
	}
	unsafe := func(r rune) bool {
		return r > unicode.MaxASCII || !py.IsWord(r) && !strings.ContainsRune("@%+=:,./-", r)
	}
	if !strings.ContainsFunc(a.Text(0), unsafe) {
		return a.Pos[0]
	}
	return "'" + py.Replace(a.Text(0), "'", `'"'"'`, -1) + "'"
}

func snakeCase(a py.Args) value.Value {
	letters := []rune(a.Text(0))
	var out strings.Builder
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

func camelCase(a py.Args) value.Value {
	words := strings.Split(a.Text(0), "_")
	for i, word := range words {
		if i > 0 || a.Bool(1) {
			words[i] = py.Text(py.CallMethod(word, "capitalize"))
		}
	}
	return strings.Join(words, "")
}

// humanToBytes reads "10 GiB". As in Salt, what it cannot read is 0.
func humanToBytes(a py.Args) value.Value {
	size := strings.TrimSpace(a.Str(0))
	unit := strings.TrimLeft(size, "0123456789.")
	amount := toNumber(strings.TrimSuffix(size, unit))
	if unit = strings.TrimSpace(unit); unit == "" {
		unit = a.Text(1)
	}
	unit = strings.ToLower(unit)
	if unit == "" || !py.IsNumber(amount) {
		return 0
	}
	exponent, suffix := strings.IndexByte("bkmgtpezy", unit[0]), unit[1:]
	if exponent < 0 || suffix != "" && (exponent == 0 || suffix != "b" && suffix != "ib") {
		return 0
	}
	base := big.NewInt(1024)
	if suffix == "b" && a.Bool(2) {
		base.SetInt64(1000)
	}
	scale := value.FromBig(base.Exp(base, big.NewInt(int64(exponent)), nil))
	return toNumber(py.Binary(py.OpOf("*"), amount, scale))
}

// pathJoin keeps every part after the first from leading out of it.
func pathJoin(a py.Args) value.Value {
	keyword(a, "use_posixpath", false)
	joined := path.Clean(octets(a.Pos[0]))
	for _, part := range a.Pos[1:] {
		joined = path.Join(joined, path.Clean("/"+strings.ReplaceAll(octets(part), `\`, "/")))
	}
	return joined
}
