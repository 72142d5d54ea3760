package builtin

import (
	"math/rand/v2"
	"slices"
	"strings"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func function(name, params string, run func(a py.Args) value.Value, defaults ...value.Value) *py.Func {
	return &py.Func{Name: name, Sig: py.Sig(params, defaults...), Run: func(a py.Args) (value.Value, error) { return run(a), nil }}
}

func globals() map[string]value.Value {
	all := map[string]value.Value{"dict": dictType{}}
	for _, fn := range []*py.Func{
		function("range", "first, /, *args", newRange),
		function("namespace", "*args, **kwargs", func(a py.Args) value.Value {
			return &py.Namespace{Attrs: py.Update(value.NewDict(0), a)}
		}),
		function("cycler", "first, /, *args", func(a py.Args) value.Value { return &cycler{items: a.Pos} }),
		function("joiner", "sep", newJoiner, ", "),
		function("lipsum", "n, html, min, max", lipsum, 5, true, 20, 100),
	} {
		all[fn.Name] = fn
	}
	return all
}

func newRange(a py.Args) value.Value {
	switch len(a.Pos) {
	case 1:
		return py.NewRange(0, a.Pos[0], 1)
	case 2:
		return py.NewRange(a.Pos[0], a.Pos[1], 1)
	case 3:
		return py.NewRange(a.Pos[0], a.Pos[1], a.Pos[2])
	}
	panic(py.Errorf("range expected at most 3 arguments, got %d", len(a.Pos)))
}

// dictType is the global "dict".
type dictType struct{}

func (dictType) TypeName() string { return "type" }

func (dictType) Repr() string { return "<class 'dict'>" }

func (dictType) Call(a py.Args) (value.Value, error) { return py.Update(value.NewDict(0), a), nil }

func (dictType) Attr(name string) (value.Value, bool) {
	if name != "fromkeys" {
		return nil, false
	}
	return py.Attr(value.NewDict(0), name)
}

func newJoiner(a py.Args) value.Value {
	next, separator := value.Value(""), a.Pos[0]
	return function("joiner", "", func(py.Args) (text value.Value) {
		text, next = next, separator
		return text
	})
}

type cycler struct {
	items []value.Value
	pos   int
}

func (*cycler) TypeName() string { return "Cycler" }

func (*cycler) Repr() string { return "<Cycler>" }

func (c *cycler) Attr(name string) (value.Value, bool) {
	switch name {
	case "items":
		return value.Tuple(c.items), true
	case "pos":
		return c.pos, true
	case "current":
		return c.items[c.pos], true
	case "reset":
		return function(name, "", func(py.Args) value.Value { c.pos = 0; return nil }), true
	case "next":
		return function(name, "", func(py.Args) value.Value {
			item := c.items[c.pos]
			c.pos = (c.pos + 1) % len(c.items)
			return item
		}), true
	}
	return nil, false
}

func lipsum(a py.Args) value.Value {
	count, least, most := a.Int(0), max(a.Int(2), 1), a.Int(3)
	if most <= least {
		panic(py.Errorf("lipsum needs a max above its min"))
	}
	py.CheckItems(min(max(count, 1), py.MaxItems+1) * min(most, py.MaxItems+1))
	words := strings.Fields("lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor ut labore et magna aliqua")
	var paragraphs []string
	for range count {
		chosen := slices.Repeat([]string{"Lorem"}, least+rand.IntN(most-least))
		for i := 1; i < len(chosen); i++ {
			chosen[i] = words[rand.IntN(len(words))]
		}
		paragraphs = append(paragraphs, strings.Join(chosen, " ")+".")
	}
	if a.Bool(1) && count > 0 {
		return py.Markup("<p>" + strings.Join(paragraphs, "</p>\n<p>") + "</p>")
	}
	return strings.Join(paragraphs, "\n\n")
}
