package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"saltgate/internal/pyre"
	"saltgate/proxy/admin"
)

func newStatusCommand() *cobra.Command {
	var where place
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status [MINION]",
		Short:   "Show the running proxies and their devices",
		Long:    "Show each running proxy and its minions: their state, since when, why, and their jobs. MINION is an id or a glob.",
		Example: "  saltgate status\n  saltgate status --json 'fra-*'",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			gateways, err := where.hosting(cmd.Context(), append(args, "*")[0])
			if err != nil {
				return err
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				return encoder.Encode(gateways)
			}
			return printStatus(cmd.OutOrStdout(), gateways)
		},
	}
	where.addFlags(cmd)
	cmd.ValidArgsFunction = where.completeMinion
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, for scripts")
	return cmd
}

// hosting returns the running gateways that have minions which match a glob, with only those minions.
func (p place) hosting(ctx context.Context, glob string) (gateways []admin.Gateway, err error) {
	named := p.id
	cfg, err := p.load()
	if err != nil {
		return nil, err
	}
	all, err := admin.Find(ctx, cfg, named)
	for _, g := range all {
		if g.Minions = slices.DeleteFunc(g.Minions, func(m admin.Minion) bool { return m.ID != glob && !pyre.Fnmatch(m.ID, glob) }); len(g.Minions) > 0 {
			gateways = append(gateways, g)
		}
	}
	if err == nil && len(gateways) == 0 {
		err = fmt.Errorf("no running minion matches %q; `saltgate status` lists them", glob)
	}
	return gateways, err
}

func printStatus(out io.Writer, gateways []admin.Gateway) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	for i, g := range gateways {
		if i > 0 {
			row("")
		}
		row("proxy\t%s, pid %d, version %s, running for %s", g.ProxyID, g.PID, g.Version, age(g.Started))
		for _, m := range g.Masters {
			if m.Connected {
				row("master\t%s, connected", m.Address)
			} else {
				row("master\t%s, not connected: %s", m.Address, oneLine(cmp.Or(m.Reason, "signing in")))
			}
		}
		row("metrics\t%s", cmp.Or(g.Metrics, "off"))
		row("minions\t%s", countStates(g.Minions))
		row("\nMINION\tPLATFORM\tSTATE\tSINCE\tDETAIL")
		// Those that need attention come first.
		slices.SortStableFunc(g.Minions, func(a, b admin.Minion) int { return min(len(b.Reason), 1) - min(len(a.Reason), 1) })
		for _, m := range g.Minions {
			row("%s\t%s\t%s\t%s\t%s", m.ID, cmp.Or(m.Platform, "-"), m.State, age(m.Since), oneLine(detail(m)))
		}
	}
	return table.Flush()
}

func countStates(minions []admin.Minion) string {
	counts := map[string]int{}
	for _, m := range minions {
		counts[m.State]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[state], " ", state))
	}
	return strings.Join(parts, ", ")
}

func detail(m admin.Minion) string {
	var parts []string
	if m.Reason != "" {
		parts = append(parts, m.Reason)
	}
	if wait := time.Until(m.RetryAt); wait > 0 {
		parts = append(parts, "next try in "+wait.Round(time.Second).String())
	}
	if m.Holding {
		parts = append(parts, "holds a candidate or a lock")
	}
	for _, j := range m.Jobs {
		parts = append(parts, fmt.Sprintf("runs %s (%s, %s)", j.Fun, j.JID, age(j.Arrived)))
	}
	return strings.Join(parts, "; ")
}

func age(since time.Time) time.Duration { return time.Since(since).Round(time.Second) }

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\x1b", "?")), " ")
}
