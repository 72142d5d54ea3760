package main

import (
	"fmt"
	"slices"
	"strings"
)

// A long output is shown as its first and last lines.
const headLines, tailLines = 30, 8

// tour runs real salt commands, and fails unless each prints what its caption says.
func (s *site) tour() {
	one := s.switches[0]
	s.show("Every switch is a minion of its own.", ": True", len(s.switches)+1,
		"--out=txt", "*", "test.ping")
	s.show("Target them by their grains, which come from the devices.", ": SIM", perPlatform,
		"--out=txt", "-G", "os:ios", "grains.get", "serial")
	s.show("Run a command.", "show version:", 1,
		one, "net.cli", "show version")
	s.show("Try a state: the switch computes the diff, and nothing changes.", "Configuration discarded", 1,
		one, "state.apply", "ntp", "test=True")
	s.show("Apply it to all EOS switches.", "(changed=1)", perPlatform,
		"--state-output=terse", "-G", "os:eos", "state.apply", "ntp")
	s.show("Apply it again: there is nothing to change.", "Already configured", 1,
		one, "state.apply", "ntp")

	memory := float64(s.gateway.Usage(s.t).Memory) / 1e6
	fmt.Printf("\n# saltgate holds %d switches in %.0f MB, or %.2f MB each. A stock salt-proxy takes about 110 MB for one.\n",
		len(s.switches), memory, memory/float64(len(s.switches)))
}

func (s *site) show(caption, want string, times int, args ...string) {
	words := slices.Clone(args)
	for i, word := range words {
		if strings.ContainsAny(word, " *") {
			words[i] = "'" + word + "'"
		}
	}
	fmt.Printf("\n# %s\n$ salt %s\n", caption, strings.Join(words, " "))
	output, code := s.master.CLI(s.t, "salt", args...)
	if found := strings.Count(output, want); code != 0 || found != times {
		s.t.Fatalf("salt exited with %d, and printed %q %d times, not %d:\n%s", code, want, found, times, output)
	}
	lines := slices.Collect(strings.Lines(output))
	head := headLines
	if times > 1 {
		head = tailLines / 2 // The minions' answers are all alike.
	}
	if hidden := len(lines) - head - tailLines; hidden > 1 {
		lines = slices.Replace(lines, head, head+hidden, fmt.Sprintf("[%d more lines]\n", hidden))
	}
	fmt.Print(strings.Join(lines, ""))
}
