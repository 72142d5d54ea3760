package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// unknown stands for a figure that was not measured.
const unknown = "–"

// page is a Markdown file in which each section's table stands between two comments.
type page string

// around returns the text before and after a section's table.
func (p page) around(section string) (before, after string, err error) {
	text, err := os.ReadFile(string(p))
	if err != nil {
		return "", "", err
	}
	opening, closing := "<!-- bench:"+section+" -->\n", "<!-- /bench:"+section+" -->"
	before, rest, _ := strings.Cut(string(text), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		return "", "", fmt.Errorf("%s lacks the lines %q and %q", p, strings.TrimSpace(opening), closing)
	}
	return before + opening, closing + after, nil
}

// write replaces a section's table. The first row is its heading.
func (p page) write(section string, rows [][]string) error {
	before, after, err := p.around(section)
	if err != nil {
		return err
	}
	var table strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&table, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&table, "|%s\n", strings.Repeat("---|", len(row)))
		}
	}
	return os.WriteFile(string(p), fmt.Appendf(nil, "%s%s\nMeasured on %s, on %s.\n%s", before, &table, time.Now().Format(time.DateOnly), machine(), after), 0o644)
}

func machine() string {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); model != nil {
		processor = string(model[1])
	}
	return fmt.Sprintf("%d cores (%s)", runtime.NumCPU(), processor)
}

var english = message.NewPrinter(language.English)

func count(n int) string { return english.Sprint(n) }

// figure gives a number to two digits, or whole from 10 on, with its unit.
func figure(n float64, unit string) string {
	switch {
	case n == 0:
		return unknown
	case n >= 9.95:
		return english.Sprintf("%.0f", n) + unit
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + unit
}

func duration(d time.Duration) string {
	if d < time.Second {
		return figure(d.Seconds()*1000, " ms")
	}
	return figure(d.Seconds(), " s")
}

func megabytes(bytes int) string { return figure(float64(bytes)/1e6, " MB") }

// ratio is unknown if either side is.
func ratio[N ~int | ~int64](a, b N, unit string) string {
	if b == 0 {
		return unknown
	}
	return figure(float64(a)/float64(b), unit)
}
