package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"saltgate/internal/value"
)

func newCallCommand() *cobra.Command {
	var where place
	var out outputFlags
	cmd := &cobra.Command{
		Use:   "call MINION FUNCTION [ARGUMENT...]",
		Short: "Run a function on one minion of a running proxy, as salt-call does",
		Long: "Run a function on one minion of a running proxy, as salt-call does. The return is printed here and not sent to the master.\n" +
			"`saltgate status` lists the minions, and `saltgate call MINION sys.doc` the functions.",
		Example: "  saltgate call sw1 net.cli 'show version'\n  saltgate call sw1 state.apply ntp test=True",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			id := args[0]
			gateways, err := where.hosting(cmd.Context(), id)
			if err != nil {
				return err
			}
			if len(gateways) > 1 || len(gateways[0].Minions) > 1 || gateways[0].Minions[0].ID != id {
				return fmt.Errorf("%q must be the id of one minion, in one proxy; `saltgate status` lists them", id)
			}
			result, err := gateways[0].Call(cmd.Context(), id, localUser(), args[1], args[2:])
			if err != nil {
				return err
			}
			if err := out.print(value.DictOf("local", result.Value), result.Outputter, result.Retcode != 0); err != nil || result.Retcode == 0 {
				return err
			}
			return errReported
		},
	}
	where.addFlags(cmd)
	cmd.ValidArgsFunction = where.completeCall
	out.addFlags(cmd)
	return cmd
}

// localUser names whoever runs a job from this host, for the audit trail.
func localUser() string {
	return cmp.Or(os.Getenv("SUDO_USER"), os.Getenv("USER"), fmt.Sprint("uid ", os.Getuid()))
}
