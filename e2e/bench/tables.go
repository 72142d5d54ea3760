package main

import (
	"fmt"
	"strings"
	"time"
)

// row has a title, and a cell for each result.
func row(title string, results []*result, cell func(*result) string) []string {
	cells := []string{title}
	for _, r := range results {
		cells = append(cells, cell(r))
	}
	return cells
}

// verdict says whether the answers were right, and why the trial ended early if it did.
func (r *result) verdict() string {
	var parts []string
	if r.asked > 0 {
		parts = append(parts, fmt.Sprintf("%s of %s", count(r.wrong), count(r.asked)))
	}
	if r.failure != nil {
		cause, _, _ := strings.Cut(r.failure.Error(), "\n")
		parts = append(parts, fmt.Sprintf("failed: %.100s", strings.ReplaceAll(cause, "|", "/")))
	}
	if parts == nil {
		return unknown
	}
	return strings.Join(parts, "; ")
}

const verdictTitle = "Wrong or missing answers"

// measure is a figure in which contenders are compared. Less is better, and 0 is unknown.
type measure struct {
	title string
	of    func(*result) int64
	show  func(int64) string
}

func timeMeasure(title string, of func(*result) time.Duration) measure {
	return measure{title, func(r *result) int64 { return int64(of(r)) }, func(n int64) string { return duration(time.Duration(n)) }}
}

func memoryMeasure(title string, of func(*result) int) measure {
	return measure{title, func(r *result) int64 { return int64(of(r)) }, func(n int64) string { return megabytes(int(n)) }}
}

func (m measure) row(results []*result) []string {
	return row(m.title, results, func(r *result) string { return m.show(m.of(r)) })
}

var (
	memory = memoryMeasure("Memory after the jobs", func(r *result) int { return r.memory })
	data   = memoryMeasure("Of that, data", func(r *result) int { return r.data })
	ready  = timeMeasure("Ready in", func(r *result) time.Duration { return r.first.wall })
)

func (j job) wall() measure {
	return timeMeasure("`"+j.fun+"`", func(r *result) time.Duration { return r.jobs[j.fun].wall })
}

func (j job) cpu() measure {
	return timeMeasure("`"+j.fun+"`, CPU per device", func(r *result) time.Duration { return r.jobs[j.fun].cpu })
}

// peersTable takes saltgate's result last.
func peersTable(results []*result) [][]string {
	peers, ours := results[:len(results)-1], results[len(results)-1]
	measures := []measure{memory, data, ready}
	for _, j := range jobs {
		measures = append(measures, j.wall(), j.cpu())
	}
	rows := [][]string{append(row(count(ours.size)+" switches", results, func(r *result) string { return string(r.who) }), "Best peer ÷ saltgate")}
	for _, m := range measures {
		var best int64
		for _, peer := range peers {
			if n := m.of(peer); n > 0 && (best == 0 || n < best) {
				best = n
			}
		}
		rows = append(rows, append(m.row(results), ratio(best, m.of(ours), "")))
	}
	return append(rows, append(row(verdictTitle, results, (*result).verdict), ""))
}

func scaleTable(results []*result) [][]string {
	rows := [][]string{
		row("Switches", results, func(r *result) string { return count(r.size) }),
		memory.row(results),
		data.row(results),
		row("Data per device", results, func(r *result) string { return ratio(r.data, 1000*r.size, " kB") }),
		row("Memory at rest", results, func(r *result) string { return megabytes(r.restMemory) }),
		row("CPU at rest", results, func(r *result) string { return ratio(100*r.restCPU, r.idle, "% of a core") }),
	}
	step := func(title string, of func(*result) cost) {
		rows = append(rows,
			row(title+" (÷ the others' need)", results, func(r *result) string {
				if c := of(r); c.floor > 0 {
					return fmt.Sprintf("%s (%.2f)", duration(c.wall), c.wall.Seconds()/c.floor.Seconds())
				}
				return unknown
			}),
			row(title+", CPU per device", results, func(r *result) string { return duration(of(r).cpu) }))
	}
	start := func(title string, of func(*result) startResult) {
		step(title, func(r *result) cost { return of(r).cost })
		rows = append(rows, row(title+", pillars per device", results, func(r *result) string { return ratio(of(r).pillars, r.size, "") }))
	}
	start("First start", func(r *result) startResult { return r.first })
	start("Restart", func(r *result) startResult { return r.again })
	for _, j := range jobs {
		step("`"+j.fun+"`", func(r *result) cost { return r.jobs[j.fun] })
	}
	return append(rows, row(verdictTitle, results, (*result).verdict))
}

// farTable takes the near result, and then the far one.
func farTable(results []*result) [][]string {
	near, far := results[0], results[1]
	rows := [][]string{{count(far.size) + " switches", duration(far.roundTrip) + " away", "÷ the same on loopback"}}
	measures := []measure{ready}
	for _, j := range jobs {
		measures = append(measures, j.wall())
	}
	for _, m := range measures {
		rows = append(rows, append(m.row(results[1:]), ratio(m.of(far), m.of(near), "")))
	}
	return append(rows, []string{verdictTitle, far.verdict(), ""})
}
