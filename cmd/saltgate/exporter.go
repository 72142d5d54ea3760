package main

import (
	"log/slog"
	"os"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/spf13/cobra"

	"saltgate/metrics"
)

func newExporterCommand() *cobra.Command {
	endpoint := metrics.Endpoint{Ready: func() bool { return true }, Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	var procPath string
	cmd := &cobra.Command{
		Use:   "exporter",
		Short: "Export the memory and CPU of every proxy on this host, stock salt-proxy too",
		Long: "Serve /metrics with the memory, CPU, open files and start time of every saltgate and salt-proxy on this host, children\n" +
			"included, labelled by the proxyid on its command line or in its configuration. Add its address to Prometheus's targets.",
		Example: "  saltgate exporter --metrics-listen 0.0.0.0:9460",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if endpoint.Metrics, err = metrics.Proxies(procPath); err != nil {
				return err
			}
			server, err := metrics.Serve(endpoint)
			if err != nil {
				return err
			}
			_, _ = daemon.SdNotify(false, daemon.SdNotifyReady)
			<-cmd.Context().Done()
			return server.Close()
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&endpoint.Address, "metrics-listen", "127.0.0.1:9460", "the `address` for Prometheus")
	flags.StringVar(&endpoint.WebConfig, "metrics-web-config", "", "a Prometheus web configuration `file`, for TLS and basic auth")
	flags.StringVar(&procPath, "proc", "/proc", "the `folder` where procfs is mounted")
	return cmd
}
