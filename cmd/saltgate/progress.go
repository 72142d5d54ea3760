package main

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

const barWidth = 30

// progress is a bar on the terminal's last line, below what has been printed.
type progress struct {
	done, total int
	shown       bool
}

func newProgress(total int) *progress {
	p := &progress{total: total, shown: term.IsTerminal(int(os.Stderr.Fd()))}
	p.draw()
	return p
}

// step counts one host, and takes the bar away while report prints.
func (p *progress) step(report func()) {
	if p.shown {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	report()
	p.done++
	p.draw()
}

func (p *progress) draw() {
	if p.shown && p.done < p.total {
		fmt.Fprintf(os.Stderr, "[%-*s] %d of %d", barWidth, strings.Repeat("#", barWidth*p.done/p.total), p.done, p.total)
	}
}
