package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// tools runs the benchmarks against programs other than salt-proxy.
func (b *bench) tools() error { return b.goBenchmarks("tools", "^BenchmarkBeside", "5x", "./e2e") }

// calls runs single calls on small and large inputs.
func (b *bench) calls() error {
	return b.goBenchmarks("calls", "^BenchmarkCalls$", "1s", "./e2e/bench")
}

// goBenchmarks makes a section's table of what go test reports.
func (b *bench) goBenchmarks(section, pattern, length, pkg string) error {
	log.Print("go test -bench ", pattern, " ", pkg)
	var output bytes.Buffer
	cmd := exec.Command("go", "test", "-trimpath", "-tags=full", "-timeout=30m", "-run=^$", "-bench="+pattern, "-benchtime="+length, pkg)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&output, os.Stdout), os.Stderr
	failure := cmd.Run()
	rows := benchmarkRows(output.String())
	if len(rows) > 0 {
		if err := b.page.write(section, append([][]string{{"Benchmark", "Figures"}}, rows...)); err != nil {
			return err
		}
	}
	if failure != nil || len(rows) == 0 {
		return fmt.Errorf("the section %s is not whole; see go test's output above", section)
	}
	return nil
}

// benchmarkRows reads lines of the form "BenchmarkName-CORES RUNS VALUE UNIT VALUE UNIT".
func benchmarkRows(output string) (rows [][]string) {
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		if len(fields) < 4 || !strings.HasPrefix(line, "Benchmark") {
			continue
		}
		var figures []string
		for rest := fields[2:]; len(rest) >= 2; rest = rest[2:] {
			n, err := strconv.ParseFloat(rest[0], 64)
			switch unit := rest[1]; {
			case err != nil:
			case unit == "ns/op":
				figures = append(figures, duration(time.Duration(n)))
			case n == 0:
				figures = append(figures, "0 "+unit)
			default:
				figures = append(figures, figure(n, " "+unit))
			}
		}
		if figures != nil {
			name := strings.TrimSuffix(strings.TrimPrefix(fields[0], "Benchmark"), coresSuffix())
			rows = append(rows, []string{"`" + name + "`", strings.Join(figures, ", ")})
		}
	}
	return rows
}

func coresSuffix() string { return fmt.Sprint("-", runtime.GOMAXPROCS(0)) }
