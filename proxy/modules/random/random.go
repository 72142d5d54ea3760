// Package random is Salt's random module. A seed gives what it gives in Python.
package random

import (
	"cmp"
	"context"
	secure "crypto/rand"
	"math/rand/v2"
	"strings"

	"saltgate/internal/digest"
	"saltgate/internal/jinja/py"
	"saltgate/internal/pyrandom"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	seed := call.Any("seed").Or(nil)
	return []call.Func{{
		Name: "random.hash", Doc: "Return the digest of value.",
		Params: call.Params{call.Text("value"), call.Text("algorithm").Or("sha512")},
		Run:    call.Pure(func(a call.Args) (value.Value, error) { return digest.Hex(a.Text("algorithm"), a.Text("value")) }),
	}, {
		Name: "random.str_encode", Doc: "Return value in base64, the only encoder.",
		Params: call.Params{call.Text("value"), call.Text("encoder").Or("base64")},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			if a.Text("encoder") != "base64" {
				return nil, call.Invalid("You must specify a valid encoder")
			}
			return digest.Base64(a.Text("value")), nil
		}),
	}, {
		Name: "random.get_str", Doc: "Return a random text, fit for a password.",
		Params: call.Params{call.Int("length").Or(20), call.Text("chars").Or(nil), call.Flag("lowercase", true), call.Flag("uppercase", true),
			call.Flag("digits", true), call.Flag("punctuation", true), call.Flag("whitespace", false), call.Flag("printable", false)},
		Run: call.Pure(password),
	}, {
		Name: "random.rand_int", Doc: "Return a whole number from start to end.",
		Params: call.Params{call.Int("start").Or(1), call.Int("end").Or(10), seed},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			return draw(a.Int("start"), a.Int("end")-a.Int("start")+1, a.Value("seed"))
		}),
	}, {
		Name: "random.seed", Doc: "Return a number below range that depends only on hash, by default the minion's id.",
		Params: call.Params{call.Int("range").Or(10), call.Any("hash").Or(nil)},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			return draw(0, a.Int("range"), cmp.Or[value.Value](a.Value("hash"), j.Minion.ID()))
		},
	}, {
		Name: "random.sample", Doc: "Return size elements of a list, in random order.",
		Params: call.Params{call.Any("value"), call.Int("size"), seed},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			return pyrandom.Sample(py.Items(a.Value("value")), a.Int("size"), a.Value("seed"))
		}),
	}, {
		Name: "random.shuffle", Doc: "Return a list in random order.",
		Params: call.Params{call.Any("value"), seed},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			return pyrandom.Sample(py.Items(a.Value("value")), py.Len(a.Value("value")), a.Value("seed"))
		}),
	}}
}

func draw(first, count int, seed value.Value) (value.Value, error) {
	if count <= 0 {
		return nil, call.Invalid("the range is empty")
	}
	r, err := pyrandom.New(seed)
	if err != nil {
		return nil, err
	}
	return first + r.Below(count), nil
}

func password(a call.Args) (value.Value, error) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	var classes string
	for class, members := range map[string]string{"lowercase": letters, "uppercase": strings.ToUpper(letters), "digits": "0123456789",
		"punctuation": "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", "whitespace": " \t\n\r\v\f"} {
		if a.Flag(class) || a.Flag("printable") {
			classes += members
		}
	}
	if !a.Flag("printable") {
		classes = cmp.Or(a.Text("chars"), classes)
	}
	alphabet := []rune(classes)
	if len(alphabet) == 0 {
		return nil, call.Invalid("there are no characters to choose from")
	}
	py.CheckItems(a.Int("length"))
	var seed [32]byte
	secure.Read(seed[:])
	source, text := rand.New(rand.NewChaCha8(seed)), make([]rune, max(a.Int("length"), 0))
	for i := range text {
		text[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(text), nil
}
