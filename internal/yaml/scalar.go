package yaml

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	syntax "go.yaml.in/yaml/v3"

	"saltgate/internal/value"
)

// maxDigits is Python's limit on the text of an integer.
const maxDigits = 4300

// The number forms of YAML 1.1.
var (
	intForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$`)
	})
	floatForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?` +
			`|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	})
)

// impliedTag returns the type of an unquoted scalar.
func impliedTag(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON",
		"no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return "!!bool"
	case "<<":
		return "!!merge"
	case "=":
		return "!!value"
	}
	switch {
	case !strings.ContainsAny(text[:1], "+-.0123456789"), strings.Count(text, ".") > 1:
	case intForm().MatchString(text):
		return "!!int"
	case floatForm().MatchString(text):
		return "!!float"
	}
	return "!!str"
}

func (l *loader) scalar(n *syntax.Node) (value.Value, error) {
	switch {
	case n.Style == 0:
		n.Tag = impliedTag(n.Value)
	case n.Style&syntax.TaggedStyle == 0:
		return n.Value, nil
	}
	var v value.Value
	ok := true
	switch n.Tag {
	case "!!str", "!!timestamp", "!!python/unicode":
		v = n.Value
	case "!!null":
	case "!!bool":
		word := strings.ToLower(n.Value)
		v, ok = word == "yes" || word == "true" || word == "on", impliedTag(word) == "!!bool"
	case "!!int":
		if len(n.Value) > maxDigits {
			return nil, errorAt(n, "an integer is longer than the limit of %d digits", maxDigits)
		}
		v, ok = l.parseInt(n.Value)
	case "!!float":
		v, ok = parseFloat(n.Value)
	case "!!binary":
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(n.Value), ""), "="))
		v, ok = value.Bytes(data), err == nil
	default:
		return nil, unknownTag(n)
	}
	if !ok {
		return nil, errorAt(n, "the value is not a valid %s", n.Tag)
	}
	return v, nil
}

func unknownTag(n *syntax.Node) error {
	if !strings.HasPrefix(n.Tag, "!!") {
		// Such a tag is often a password that starts with an exclamation mark.
		return errorAt(n, "could not determine a constructor for the tag: quote a value that starts with '!'")
	}
	return errorAt(n, "could not determine a constructor for the tag 'tag:yaml.org,2002:%s'", n.Tag[2:])
}

func cutSign(text string) (digits string, sign int) {
	text = strings.ReplaceAll(text, "_", "")
	if digits, negative := strings.CutPrefix(text, "-"); negative {
		return digits, -1
	}
	return strings.TrimPrefix(text, "+"), 1
}

func (l *loader) parseInt(text string) (value.Value, bool) {
	// Salt drops leading zeros so that a file mode reads as written. After a
	// sign or an underscore, a zero still means octal.
	if !l.standard && strings.HasPrefix(text, "0") && !strings.HasPrefix(text, "0b") && !strings.HasPrefix(text, "0x") {
		if text = strings.TrimLeft(text, "0"); text == "" {
			return 0, true
		}
	}
	digits, sign := cutSign(text)
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return sign * int(n), true
	}
	base := 0
	if strings.Contains(digits, ":") {
		base = 10
	}
	total := new(big.Int)
	for place := range strings.SplitSeq(digits, ":") {
		n, ok := new(big.Int).SetString(place, base)
		if !ok {
			return nil, false
		}
		total.Mul(total, big.NewInt(60)).Add(total, n)
	}
	return value.FromBig(total.Mul(total, big.NewInt(int64(sign)))), true
}

func parseFloat(text string) (float64, bool) {
	digits, sign := cutSign(strings.ToLower(text))
	switch digits {
	case ".inf":
		return math.Inf(sign), true
	case ".nan":
		return math.NaN(), true
	}
	total, weight := 0.0, 1.0
	for _, place := range slices.Backward(strings.Split(digits, ":")) {
		f, err := strconv.ParseFloat(place, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			return 0, false
		}
		total += float64(f * weight) // the conversion keeps it from being fused
		weight *= 60
	}
	return float64(sign) * total, true
}
