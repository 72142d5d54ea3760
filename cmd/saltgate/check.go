package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"saltgate/internal/value"
	"saltgate/proxy"
	"saltgate/proxy/check"
	"saltgate/proxy/config"
	"saltgate/proxy/master"
	"saltgate/proxy/roster"
)

type checkFlags struct {
	place
	pillars        []string
	connect, linux bool
	out            io.Writer
	site           *roster.Site
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [FOLDER...]",
		Short: "List what saltgate would not run or allow, before migrating",
		Long: "Read the proxy's configuration and the state and pillar trees, touch no device, and list as file:line whatever saltgate\n" +
			"would not run or allow. The trees are the FOLDERs, or else the master's file_roots and pillar_roots. A FOLDER is a pillar\n" +
			"tree if it is one of pillar_roots or has \"pillar\" in its name. The exit status is 1 if anything is listed.",
		Example: "  saltgate check /srv/salt /srv/pillar\n  saltgate check --connect --proxyid pool1",
		RunE: func(cmd *cobra.Command, folders []string) error {
			f.out = cmd.OutOrStdout()
			return f.run(cmd.Context(), folders)
		},
	}
	f.addFlags(cmd)
	cmd.Flags().StringArrayVar(&f.pillars, "pillar", nil, "a `folder` to read as a pillar tree")
	cmd.Flags().BoolVar(&f.linux, "linux", false, "the trees are for Linux hosts, which may run commands and use any path")
	cmd.Flags().BoolVar(&f.connect, "connect", false, "also log in to each device, changing nothing, and list those that would fail")
	return cmd
}

var quiet = slog.New(slog.DiscardHandler)

func (f *checkFlags) run(ctx context.Context, folders []string) (err error) {
	for _, folder := range slices.Concat(folders, f.pillars) {
		if _, err := os.ReadDir(folder); err != nil {
			return fmt.Errorf("name the top folder of a state or pillar tree: %w", err)
		}
	}
	if f.site, err = roster.Open(f.dir, nil, quiet); err != nil {
		return err
	}
	// What is wrong with the files is a finding, so go by whatever can be read.
	cfg, _, loadErr := config.Load(f.dir, f.id)
	if loadErr != nil {
		cfg = f.site.Config
	}
	checker := check.New(cfg, f.site.Options, proxy.NewPool(cfg.Saltgate, quiet))
	checker.Fleet.Linux = f.linux
	// A site need have no roster.
	hosts, _ := f.site.Select(ctx, roster.Query{Target: "*"})
	for _, h := range hosts {
		checker.Fleet.Add(h.ProxyType())
	}
	errs := []error{checker.Configuration(f.dir)}
	states, pillars := f.trees(folders)
	var unread []string
	for _, option := range []string{"gitfs_remotes", "ext_pillar"} {
		if value.Truthy(f.site.Options.At(option)) {
			unread = append(unread, "what the master gets from "+option+" was not read")
		}
	}
	read := func(kind string, folders []string, check func(string) error) {
		before := checker.Files
		for _, folder := range folders {
			errs = append(errs, check(folder))
		}
		if checker.Files == before {
			unread = append(unread, "no "+kind+" tree was read")
		}
	}
	read("state", states, checker.States)
	read("pillar", pillars, checker.Pillar)
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if checker.Files == 0 {
		return fmt.Errorf("nothing to check in %s; name the trees' folders, or the configuration's with -c", f.dir)
	}
	for _, finding := range checker.Findings() {
		_, _ = fmt.Fprintln(f.out, finding)
	}
	for _, part := range checker.Unread {
		fmt.Fprintln(os.Stderr, "note:", part)
	}
	f.noteLinux(checker)
	for _, why := range unread {
		fmt.Fprintf(os.Stderr, "note: %s; name a folder that holds a copy, as in `saltgate check /srv/salt /srv/pillar`\n", why)
	}
	fmt.Fprintf(os.Stderr, "files read: %d; things to change: %d\n", checker.Files, len(checker.Findings()))
	if f.connect {
		err = f.logIn(ctx)
	}
	if err == nil && len(checker.Findings()) > 0 {
		return errReported
	}
	return err
}

// noteLinux tells of the commands and paths that were let pass as a Linux host's.
func (f *checkFlags) noteLinux(checker *check.Checker) {
	switch doubts := checker.Doubts(); {
	case f.linux || len(doubts) == 0:
	case checker.Fleet.Devices:
		for _, doubt := range doubts {
			fmt.Fprintf(os.Stderr, "note: %s; a Linux host needs no change\n", doubt)
		}
	default:
		fmt.Fprintf(os.Stderr, "note: only Linux hosts were found, so %d commands and paths that a network device would be refused are not listed\n", len(doubts))
	}
}

// trees sorts folders into state trees and pillar trees.
func (f *checkFlags) trees(folders []string) (states, pillars []string) {
	stateRoots, pillarRoots := f.site.Roots()
	if len(folders)+len(f.pillars) == 0 {
		return stateRoots, pillarRoots
	}
	pillars = f.pillars
	for _, folder := range folders {
		if path, _ := filepath.Abs(folder); slices.Contains(pillarRoots, path) || strings.Contains(filepath.Base(path), "pillar") {
			pillars = append(pillars, folder)
		} else {
			states = append(states, folder)
		}
	}
	return states, pillars
}

// logIn tries the devices of the named proxy, or of each that has run with this configuration.
func (f *checkFlags) logIn(ctx context.Context) error {
	cfg, err := f.load()
	if err != nil {
		return err
	}
	ids := []string{f.id}
	if f.id == "" {
		if ids, _ = cfg.StoredIDs(); len(ids) == 0 {
			return errors.New("name the proxy whose devices to try, with --proxyid")
		}
	}
	outcomes, failed := map[string]bool{}, 0
	logins := &check.Logins{Pool: proxy.NewPool(cfg.Saltgate, quiet), Done: func(id string, err error) {
		if err != nil {
			failed++
			_, _ = fmt.Fprintf(f.out, "%s: %s\n", id, oneLine(err.Error()))
		}
		outcomes[id] = true
	}}
	for _, id := range ids {
		if !outcomes[id] && id != "extmods" {
			if err := f.try(ctx, logins, id); err != nil {
				logins.Done(id, err)
			}
		}
	}
	if fmt.Fprintf(os.Stderr, "devices tried: %d; would fail: %d\n", len(outcomes), failed); failed > 0 {
		return errReported
	}
	return nil
}

// try takes pillars from the master, or from the local tree for a proxy that has no key.
func (f *checkFlags) try(ctx context.Context, logins *check.Logins, id string) error {
	cfg, _, err := config.Load(f.dir, id)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	switch peek, err := proxy.NewPeek(ctx, cfg, id, quiet); {
	case errors.Is(err, proxy.ErrNoKey):
		logins.Pillar = func(ctx context.Context, id string, _ *config.Config, grains *value.Dict) (*value.Dict, error) {
			return f.site.Pillar(ctx, id, master.PillarRequest{Grains: grains})
		}
	case err != nil:
		return err
	default:
		logins.Pillar = peek.Pillar
	}
	logins.Try(ctx, id, cfg)
	return nil
}
