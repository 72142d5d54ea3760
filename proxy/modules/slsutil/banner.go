package slsutil

import (
	"strings"
	"unicode/utf8"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

func banner() call.Func {
	return call.Func{
		Name: "slsutil.banner", Doc: "Return a boxed comment that says a file is managed by Salt.",
		Params: call.Params{call.Int("width").Or(72), call.Text("commentchar").Or("#"), call.Text("borderchar").Or("#"),
			call.Text("blockstart").Or(nil), call.Text("blockend").Or(nil), call.Text("title").Or(nil), call.Text("text").Or(nil),
			call.Flag("newline", false)},
		Run: call.Pure(drawBanner),
	}
}

func drawBanner(a call.Args) (value.Value, error) {
	length := utf8.RuneCountInString
	width, comment := a.Int("width"), a.Text("commentchar")
	left, right := strings.TrimRightFunc(comment, py.IsSpace), strings.TrimSpace(comment)
	room := width - length(left+right) - 2
	if room <= 0 {
		return nil, call.Invalid("Width is too small to render banner")
	}
	var lines []value.Value
	given := func(name string) {
		if a.Value(name) != nil {
			lines = append(lines, a.Value(name))
		}
	}
	// The default texts are Salt's: another wording would change every managed file.
	paragraph := func(name, byDefault, align string) {
		lines = append(lines, comment+py.Repeat(" ", width-2*length(comment))+comment)
		if a.Value(name) != nil {
			byDefault = a.Text(name)
		}
		oneLine := strings.NewReplacer("\n", " ", "\r", " ", "\v", " ", "\f", " ").Replace(py.Text(py.CallMethod(byDefault, "expandtabs")))
		for _, line := range (py.Wrapper{Width: room, BreakLong: true, Hyphens: true}).Wrap(oneLine) {
			lines = append(lines, left+" "+py.Text(py.CallMethod(line, align, room))+" "+right)
			py.CheckText(len(lines) * width)
		}
	}
	border := comment + py.Repeat(py.Substring(a.Text("borderchar"), 0, min(1, length(a.Text("borderchar")))), room+2) + right
	given("blockstart")
	lines = append(lines, border)
	paragraph("title", "THIS FILE IS MANAGED BY SALT - DO NOT EDIT", "center")
	paragraph("text", "The contents of this file are managed by Salt. Any changes to this file may be overwritten automatically and without warning.", "ljust")
	lines = append(lines, border)
	given("blockend")
	if a.Flag("newline") {
		lines = append(lines, "")
	}
	return py.Join("\n", lines, py.Text), nil
}
