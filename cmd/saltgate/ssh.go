package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"saltgate/internal/value"
	"saltgate/proxy/minion"
	"saltgate/proxy/roster"
)

// sshFlags are salt-ssh's.
type sshFlags struct {
	place
	out                              outputFlags
	rosterFile, rosterKind, logLevel string
	list, pcre, nodegroup            bool
	raw, static, acceptNew, sudo     bool
	atOnce                           int
	// login holds the flags that are keys of a roster's entry too.
	login      map[string]*string
	sshOptions []string
}

func newSSHCommand() *cobra.Command {
	var f sshFlags
	cmd := &cobra.Command{
		Use:   "ssh TARGET FUNCTION [ARGUMENT...]",
		Short: "Run a function on the hosts and devices of a roster, with no master, as salt-ssh does",
		Long: "Run a function on the roster's entries that match TARGET. A Linux host needs only sshd and a POSIX shell;\n" +
			"an entry with a proxy block is a network device. Files and pillar come from the master's file_roots and pillar_roots.",
		Example: "  saltgate ssh -i web1 test.ping\n  saltgate ssh -c . '*' state.apply test=True\n  saltgate ssh -L web1,web2 -r 'uptime'",
		Args:    cobra.MinimumNArgs(2),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args[0], args[1:]) },
	}
	f.addDirFlag(cmd)
	f.out.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.rosterFile, "roster-file", "", "the roster `file` (default roster, in the configuration's folder)")
	flags.StringVar(&f.rosterKind, "roster", "", "the `kind` of roster; only flat is supported")
	flags.StringVarP(&f.logLevel, "log-level", "l", "error", "the `level` of the log")
	flags.BoolVarP(&f.list, "list", "L", false, "TARGET is a list of ids, with commas or spaces")
	flags.BoolVarP(&f.pcre, "pcre", "E", false, "TARGET is a regular expression")
	flags.BoolVarP(&f.nodegroup, "nodegroup", "N", false, "TARGET is one of ssh_list_nodegroups")
	cmd.MarkFlagsMutuallyExclusive("list", "pcre", "nodegroup")
	flags.BoolVarP(&f.raw, "raw", "r", false, "run a shell command instead of a function")
	flags.BoolVarP(&f.static, "static", "s", false, "print all returns together, at the end")
	flags.BoolVarP(&f.acceptNew, "ignore-host-keys", "i", false, "trust a host key that is not yet known; a changed one is still refused")
	flags.BoolVar(&f.sudo, "sudo", false, "run through sudo, unless a host's entry says otherwise")
	flags.IntVar(&f.atOnce, "max-procs", 25, "how many hosts to work on at a time")
	flags.StringArrayVar(&f.sshOptions, "ssh-option", nil, "one of ssh's `options`, as in a roster's ssh_options")
	f.login = map[string]*string{
		"user":        flags.String("user", "", "the `user` to log in as, unless a host's entry says otherwise"),
		"priv":        flags.String("priv", "", "the private key's `file`"),
		"priv_passwd": flags.String("priv-passwd", "", "the private key's `passphrase`"),
		"passwd":      flags.String("passwd", "", "the `password`; other users can see it here, so prefer the roster or a Saltfile"),
		"timeout":     flags.String("timeout", "", "how many `seconds` to wait for a host"),
	}
	// These are about Salt's Python payload, or its own log.
	for name, short := range map[string]string{"wipe": "w", "regen-thin": "t", "rand-thin-dir": "W", "refresh": "", "relenv": "", "thin-exclude-saltexts": "", "verbose": "v"} {
		flags.BoolP(name, short, false, "")
		flags.Lookup(name).Hidden = true
	}
	for _, name := range []string{"extra-filerefs", "min-extra-modules", "thin-extra-modules", "python2-bin", "python3-bin", "log-file", "log-file-level"} {
		flags.String(name, "", "")
		flags.Lookup(name).Hidden = true
	}
	useSaltfile(cmd, "salt-ssh")
	return cmd
}

func (f *sshFlags) query(target string) roster.Query {
	q := roster.Query{File: f.rosterFile, Kind: f.rosterKind, Target: target, Type: "glob"}
	for kind, chosen := range map[string]bool{"list": f.list, "pcre": f.pcre, "nodegroup": f.nodegroup} {
		if chosen {
			q.Type = kind
		}
	}
	return q
}

func (f *sshFlags) job(words []string) roster.Job {
	defaults := value.NewDict(0)
	for key, text := range f.login {
		if *text != "" {
			defaults.Set(key, *text)
		}
	}
	if f.sudo {
		defaults.Set("sudo", true)
	}
	if f.sshOptions != nil {
		defaults.Set("ssh_options", value.ListOf(f.sshOptions))
	}
	job := roster.Job{User: localUser(), AtOnce: f.atOnce, HostsOnly: f.raw, Login: roster.Login{Defaults: defaults, AcceptNew: f.acceptNew}}
	if job.Call = minion.ParseWords(words[0], words[1:]); f.raw {
		job.Call = roster.RawCommand(strings.Join(words, " "))
	}
	return job
}

func (f *sshFlags) run(ctx context.Context, target string, words []string) error {
	handler, err := newHandler(os.Stderr, "text", f.logLevel)
	if err != nil {
		return err
	}
	site, err := roster.Open(f.dir, nil, slog.New(handler))
	if err != nil {
		return err
	}
	hosts, err := site.Select(ctx, f.query(target))
	if err != nil {
		return err
	}
	f.out.stateStyle = cmp.Or(f.out.stateStyle, site.Config.Text("state_output"))
	f.out.verbose = f.out.verbose && site.Config.Flag("state_verbose")
	progress := newProgress(len(hosts))
	all, outputter := value.NewDict(0), ""
	for _, h := range hosts { // With --static, the roster's order is kept.
		all.Set(h.ID, nil)
	}
	var errs []error
	site.Run(ctx, hosts, f.job(words), func(id string, result minion.Result) {
		if streams, ok := result.Value.(*value.Dict); ok && f.raw {
			streams.Delete("pid")
		}
		if result.Retcode != 0 {
			errs = append(errs, errReported)
		}
		progress.step(func() {
			if f.static {
				all.Set(id, result.Value)
				outputter = cmp.Or(outputter, result.Outputter)
			} else {
				err = cmp.Or(err, f.out.print(value.DictOf(id, result.Value), result.Outputter, result.Retcode != 0))
			}
		})
	})
	if f.static {
		err = f.out.print(all, outputter, false)
	}
	return cmp.Or(err, errors.Join(errs...))
}
