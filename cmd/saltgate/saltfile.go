package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"saltgate/internal/value"
	"saltgate/proxy/state"
)

// useSaltfile adds --saltfile, whose section gives the flags that were not typed.
func useSaltfile(cmd *cobra.Command, section string) {
	named := cmd.Flags().String("saltfile", os.Getenv("SALT_SALTFILE"), "a `file` of default flags (default ./Saltfile, or ~/.salt/Saltfile)")
	next := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if err := applySaltfile(cmd, *named, section); err != nil || next == nil {
			return err
		}
		return next(cmd, args)
	}
}

func applySaltfile(cmd *cobra.Command, path, section string) error {
	for _, usual := range []string{"Saltfile", filepath.Join(os.Getenv("HOME"), ".salt", "Saltfile")} {
		if _, err := os.Stat(usual); err == nil && path == "" {
			path = usual
		}
	}
	sections, err := readMapping(path)
	if err != nil {
		return err
	}
	for key, v := range sections.Sub(section).All() {
		name := string(usualName(nil, strings.TrimPrefix(value.Str(key), "ssh_")))
		flag := cmd.Flags().Lookup(name)
		if flag == nil {
			return fmt.Errorf("%s: saltgate has no option %s; see `%s --help`", path, value.Str(key), cmd.CommandPath())
		}
		if flag.Changed {
			continue
		}
		for _, text := range state.Texts(state.ListOf(v)) {
			if below, ok := strings.CutPrefix(text, "~/"); ok && (name == "config-dir" || strings.HasSuffix(name, "-file")) {
				text = filepath.Join(os.Getenv("HOME"), below)
			}
			if err := cmd.Flags().Set(name, text); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return nil
}
