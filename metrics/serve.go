package metrics

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/exporter-toolkit/web"
)

// DefaultAddress is where a gateway's metrics are, unless told otherwise or that is taken.
const DefaultAddress = "127.0.0.1:9459"

// Endpoint describes the HTTP endpoint.
type Endpoint struct {
	// Address is host:port, a port alone for loopback, or "" for DefaultAddress.
	Address string
	// WebConfig is a Prometheus web configuration file, for TLS and basic auth.
	WebConfig string
	Pprof     bool
	Metrics   prometheus.Gatherer
	// Ready answers /readyz.
	Ready func() bool
	Log   *slog.Logger
}

// Server is an endpoint that is serving.
type Server struct {
	*http.Server
	// Address is the one that it got.
	Address string
}

// Serve starts an endpoint, which serves until it is closed.
func Serve(e Endpoint) (*Server, error) {
	if err := web.Validate(e.WebConfig); err != nil {
		return nil, fmt.Errorf("the metrics' web configuration: %w", err)
	}
	listener, err := listen(e.Address)
	if err != nil {
		return nil, fmt.Errorf("serving metrics: %w; give each process an address of its own with --metrics-listen, or port 0 for any", err)
	}
	server := &Server{&http.Server{Handler: e.routes(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute}, listener.Addr().String()}
	go func() {
		if err := web.Serve(listener, server.Server, &web.FlagConfig{WebConfigFile: &e.WebConfig}, e.Log); !errors.Is(err, http.ErrServerClosed) {
			e.Log.Error("the metrics are no longer served", "error", err)
		}
	}()
	return server, nil
}

func listen(address string) (net.Listener, error) {
	if address != "" {
		if _, _, err := net.SplitHostPort(address); err != nil {
			address = net.JoinHostPort("127.0.0.1", address)
		}
		return net.Listen("tcp", address)
	}
	// Of many processes on a host, the first gets the usual port.
	listener, err := net.Listen("tcp", DefaultAddress)
	if errors.Is(err, syscall.EADDRINUSE) {
		return listen("0")
	}
	return listener, err
}

func (e Endpoint) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(e.Metrics, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if e.Ready() {
			_, _ = fmt.Fprintln(w, "ok")
		} else {
			http.Error(w, "not ready; see saltgate status", http.StatusServiceUnavailable)
		}
	})
	if e.Pprof {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	return mux
}
