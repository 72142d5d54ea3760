package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/spf13/cobra"

	"saltgate/metrics"
	"saltgate/proxy"
	"saltgate/proxy/admin"
	"saltgate/proxy/config"
)

// proxyFlags are salt-proxy's flags, and ours.
type proxyFlags struct {
	place
	logFlags
	processFlags
	metricsListen string
	pprof         bool
}

func newProxyCommand() *cobra.Command {
	var f proxyFlags
	cmd := &cobra.Command{
		Use:   "saltgate --proxyid ID",
		Short: "A drop-in salt-proxy: one process for one network device or thousands",
		Long: "saltgate presents network devices to a Salt master as minions. Start it as you would salt-proxy, with\n" +
			"the same configuration, keys and pillar. The id of a deltaproxy control proxy hosts its whole pool.\n\n" +
			"Before a migration, run `saltgate check`. Once it runs, accept its keys with salt-key, and see `saltgate status`.",
		Example: "  saltgate --proxyid sw1\n  saltgate -c /etc/salt --proxyid pool1 -l info --metrics-listen 0.0.0.0:9459",
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	f.place.addFlags(cmd)
	f.logFlags.addFlags(cmd)
	f.processFlags.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.metricsListen, "metrics-listen", "", "the `address` for Prometheus, or off (default "+metrics.DefaultAddress+", or any port if that is taken)")
	flags.BoolVar(&f.pprof, "pprof", false, "serve Go's profiles beside the metrics")
	flags.BoolP("version", "V", false, "print the version")
	flags.Bool("disable-keepalive", false, "accepted from salt-proxy; saltgate never restarts itself")
	useSaltfile(cmd, "salt-proxy")
	return cmd
}

func (f *proxyFlags) run(ctx context.Context) error {
	cfg, err := f.load()
	if err != nil {
		return err
	}
	if f.id == "" {
		return errors.New("name the proxy with --proxyid ID; see `saltgate --help`")
	}
	if err := f.becomeUser(cfg); err != nil {
		return err
	}
	log, err := f.logger(cfg)
	if err != nil {
		return err
	}
	if f.daemon {
		return detach(ctx, cfg, f.id)
	}
	release, err := f.claim(cfg, f.id)
	if err != nil {
		return err
	}
	defer release()
	if err := f.serve(ctx, cfg, log); err != nil {
		log.Error("saltgate stops", "error", advise(err))
		return errReported
	}
	return nil
}

func (f *proxyFlags) serve(ctx context.Context, cfg *config.Config, log *slog.Logger) error {
	profiled := f.pprof || cfg.Saltgate.Pprof
	if !profiled {
		runtime.MemProfileRate = 0 // Its samples take a megabyte and more.
	}
	paceCollector()
	counts, busy := metrics.New(), releaseWhenQuiet()
	onRequest := func(cmd string, took time.Duration, err error) {
		busy()
		counts.OnRequest(cmd, took, err)
	}
	pool := proxy.NewPool(cfg.Saltgate, log)
	pool.OnJob = counts.OnJob
	gateway, err := proxy.New(proxy.Options{ID: f.id, Config: cfg, Pool: pool, OnRequest: onRequest})
	if err != nil {
		return err
	}
	counts.Watch(gateway.Status)
	var metricsAddress string
	if address := cmp.Or(f.metricsListen, cfg.Saltgate.MetricsListen); address != "off" {
		server, err := metrics.Serve(metrics.Endpoint{
			Address: address, WebConfig: cfg.Saltgate.MetricsWebConfig, Pprof: profiled,
			Metrics: counts, Ready: gateway.Serving, Log: log,
		})
		if err != nil {
			return err
		}
		defer server.Close()
		metricsAddress = server.Address
	}
	socket, err := admin.Serve(cfg.StateDir(f.id), gateway, metricsAddress)
	if err != nil {
		return err
	}
	defer socket.Close()
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	go reloadOn(ctx, hangUps, gateway, log)
	// A master that is away, or a key that is pending, must not fail the unit's start.
	_, _ = daemon.SdNotify(false, daemon.SdNotifyReady)
	return gateway.Run(ctx)
}

func reloadOn(ctx context.Context, hangUps <-chan os.Signal, gateway *proxy.Gateway, log *slog.Logger) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-hangUps:
			if err := gateway.Reload(ctx); err != nil {
				log.Error("the reload was not whole; what is broken keeps its old settings", "error", err)
			} else {
				log.Info("reloaded")
			}
		}
	}
}
