package main

import (
	"fmt"
	"strings"
)

// picture draws a panel of bars for each of four measures. It has a background of its own, for dark pages.
func picture(results []*result) string {
	const (
		margin, top             = 20, 50
		panelWidth, panelHeight = 400, 120
		labelWidth, longestBar  = 85, 220
		lineHeight              = 24
	)
	var svg strings.Builder
	text := func(x, y int, attributes, words string) {
		fmt.Fprintf(&svg, "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, strings.ReplaceAll(words, "`", ""))
	}
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="14" fill="#1f2328">
<rect width="100%%" height="100%%" rx="6" fill="#ffffff"/>
`, margin+2*panelWidth, top+2*panelHeight)
	text(margin, 30, ` fill="#59636e"`, count(results[0].size)+" simulated switches under one Salt master. Shorter is better.")
	state := jobs[len(jobs)-1]
	for i, m := range []measure{memory, ready, state.wall(), state.cpu()} {
		x, y := margin+i%2*panelWidth, top+i/2*panelHeight+lineHeight/2
		text(x, y, ` font-weight="bold"`, m.title)
		most := int64(1)
		for _, r := range results {
			most = max(most, m.of(r))
		}
		for _, r := range results {
			y += lineHeight
			colour, length := "#9aa4af", int((longestBar*m.of(r)+most-1)/most)
			if r.who == saltgate {
				colour = "#0969da"
			}
			text(x, y, "", string(r.who))
			fmt.Fprintf(&svg, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\" fill=\"%s\"/>\n", x+labelWidth, y-13, length, colour)
			text(x+labelWidth+length+6, y, "", m.show(m.of(r)))
		}
	}
	return svg.String() + "</svg>\n"
}
