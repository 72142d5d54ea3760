package main

import (
	"cmp"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"saltgate/internal/value"
	"saltgate/proxy/output"
)

// outputFlags are Salt's flags for printing returns.
type outputFlags struct {
	cmd                   *cobra.Command
	outputter, stateStyle string
	indent                int
	noColour, forceColour bool
	verbose               bool
}

func (f *outputFlags) addFlags(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.outputter, "out", "", "the `outputter`: nested, highstate, json, yaml, txt, raw or quiet")
	flags.SetNormalizeFunc(usualName)
	flags.IntVar(&f.indent, "out-indent", 0, "the indent of json and yaml; -1 for one line")
	flags.StringVar(&f.stateStyle, "state-output", "", "how to print a state: full, terse, mixed or changes")
	flags.BoolVar(&f.verbose, "state-verbose", true, "print the states that changed nothing too")
	flags.BoolVar(&f.noColour, "no-color", false, "print no colours")
	flags.BoolVar(&f.forceColour, "force-color", false, "print colours even if this is no terminal")
	cmd.PreRunE = func(*cobra.Command, []string) error { return f.options().Check() }
}

// otherNames are Salt's other spellings of flags, and its names for them in a Saltfile.
var otherNames = map[string]string{
	"output": "out", "output-indent": "out-indent", "no-colour": "no-color", "force-colour": "force-color",
	"raw-shell": "raw", "options": "ssh-option", "thin": "regen-thin", "refresh-cache": "refresh",
	"min-extra-mods": "min-extra-modules", "thin-extra-mods": "thin-extra-modules", "log-level-logfile": "log-file-level",
}

// usualName makes one flag of all its spellings, so that one which was typed wins over a Saltfile's.
func usualName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	name = strings.ReplaceAll(name, "_", "-")
	return pflag.NormalizedName(cmp.Or(otherNames[name], name))
}

func (f *outputFlags) options() output.Options {
	opts := output.Options{Outputter: f.outputter, StateOutput: f.stateStyle, OnlyChanges: !f.verbose}
	opts.Colour = f.forceColour || !f.noColour && os.Getenv("NO_COLOR") == "" && term.IsTerminal(int(os.Stdout.Fd()))
	if f.cmd.Flags().Changed("out-indent") {
		opts.Indent = &f.indent
	}
	return opts
}

// print writes returns by minion id, with the outputter that the flags name, or else the function's own.
func (f *outputFlags) print(returns *value.Dict, outputter string, failed bool) error {
	opts := f.options()
	opts.Outputter, opts.Failed = cmp.Or(opts.Outputter, outputter), failed
	if opts.Check() != nil { // One of Salt's that we lack.
		opts.Outputter = ""
	}
	text, err := output.Format(returns, opts)
	if err == nil {
		_, err = io.WriteString(f.cmd.OutOrStdout(), text)
	}
	return err
}
