package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"saltgate/drivers/transport/pin"
	"saltgate/internal/pyre"
)

func newHostKeyCommand() *cobra.Command {
	var where place
	accept := &cobra.Command{
		Use:   "accept TARGET",
		Short: "Trust the new SSH host key or TLS certificate that a device has shown",
		Long: "Trust the key or certificate that was last refused for each minion whose id matches the glob TARGET.\n" +
			"A running saltgate uses it from the next job on.",
		Example: "  saltgate hostkey accept sw1\n  saltgate hostkey accept 'fra-*'",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return acceptKeys(cmd.OutOrStdout(), where, args[0]) },
	}
	where.addFlags(accept)
	accept.ValidArgsFunction = where.completeMinion
	cmd := &cobra.Command{
		Use: "hostkey", Short: "Manage the pinned keys of devices",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("usage: saltgate hostkey accept TARGET; see `saltgate hostkey accept --help`")
		},
	}
	cmd.AddCommand(accept)
	return cmd
}

func acceptKeys(out io.Writer, where place, glob string) error {
	cfg, err := where.load()
	if err != nil {
		return err
	}
	ids, err := cfg.StoredIDs()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var errs []error
	accepted := 0
	for _, id := range ids {
		if id != glob && !pyre.Fnmatch(id, glob) {
			continue
		}
		changes, err := pin.Set{Minion: id, Dir: cfg.StateDir(id)}.Accept()
		errs, accepted = append(errs, err), accepted+len(changes)
		for _, change := range changes {
			_, _ = fmt.Fprintf(out, "%s: %s is now trusted with %s (was %s)\n", id, change.Address, change.New, change.Old)
		}
	}
	if accepted == 0 {
		errs = append(errs, fmt.Errorf("no minion that matches %q has been shown a new key; check the id, and that -c names the running proxy's folder", glob))
	}
	return errors.Join(errs...)
}
