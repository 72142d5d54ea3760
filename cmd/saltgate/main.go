// Command saltgate is a drop-in salt-proxy that hosts one device or thousands in one process.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"saltgate/internal/version"
	"saltgate/proxy/config"
)

// errReported ends the program with status 1, once a command has printed why.
var errReported = errors.New("failed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := newRoot().ExecuteContext(ctx); err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "saltgate:", advise(err))
		}
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	root := newProxyCommand()
	root.Version = version.Saltgate()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		newStatusCommand(),
		newCallCommand(),
		newCheckCommand(),
		newRenderCommand(),
		newSSHCommand(),
		newExporterCommand(),
		newHostKeyCommand(),
	)
	explainUsage(root)
	return root
}

// explainUsage makes each command answer the wrong number of arguments with what it takes.
func explainUsage(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if check(cmd, args) != nil {
				return fmt.Errorf("usage: %s; see `%s --help`", cmd.UseLine(), cmd.CommandPath())
			}
			return nil
		}
	}
	for _, below := range cmd.Commands() {
		explainUsage(below)
	}
}

// advise adds what to do about a file that this user may not open.
func advise(err error) error {
	if denied, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(denied, fs.ErrPermission) {
		return fmt.Errorf("%w; run this as the user who owns that, or with -c name a configuration whose root_dir is a folder of your own", err)
	}
	return err
}

// place names a proxy by its configuration folder and its id.
type place struct{ dir, id string }

// addDirFlag adds -c.
func (p *place) addDirFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&p.dir, "config-dir", "c", config.UsualDir(os.Getenv), "the `folder` of Salt's configuration")
}

// addFlags adds -c and --proxyid.
func (p *place) addFlags(cmd *cobra.Command) {
	p.addDirFlag(cmd)
	cmd.Flags().StringVar(&p.id, "proxyid", "", "the proxy's `id`: a device's, or a pool's control proxy's")
}

// load reads the configuration, and the id from it if no flag gave one.
func (p *place) load() (cfg *config.Config, err error) {
	cfg, p.id, err = config.Load(p.dir, p.id)
	return cfg, err
}
