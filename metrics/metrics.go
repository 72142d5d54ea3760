// Package metrics exports the gateway to Prometheus. Gauges are read from a
// snapshot at scrape time, and nothing below this package imports Prometheus.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"saltgate/internal/version"
	"saltgate/proxy"
)

const namespace = "saltgate"

// Metrics counts what a gateway does.
type Metrics struct {
	*prometheus.Registry
	jobs, requests       *prometheus.CounterVec
	jobTime, requestTime *prometheus.HistogramVec
}

// New returns the metrics of this process, which has no gateway yet.
func New() *Metrics {
	counter := func(name, help, label string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, []string{label, "result"})
	}
	histogram := func(name, help, label string) *prometheus.HistogramVec {
		buckets := []float64{.001, .005, .025, .1, .25, 1, 2.5, 10, 30, 120}
		return prometheus.NewHistogramVec(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets}, []string{label})
	}
	m := &Metrics{
		Registry:    prometheus.NewRegistry(),
		jobs:        counter("jobs_total", "Functions that minions have run.", "fun"),
		jobTime:     histogram("job_duration_seconds", "How long a minion took to run a function.", "fun"),
		requests:    counter("master_requests_total", "Requests sent to a master.", "cmd"),
		requestTime: histogram("master_request_duration_seconds", "How long a master took to answer.", "cmd"),
	}
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Namespace: namespace, Name: "build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version.Saltgate()},
	})
	build.Set(1)
	m.MustRegister(m.jobs, m.jobTime, m.requests, m.requestTime, build,
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), collectors.NewGoCollector())
	return m
}

// Watch adds the gauges that are read from a gateway's status.
func (m *Metrics) Watch(status func() proxy.Status) { m.MustRegister(newGauges(status)) }

// OnJob counts one function that a minion ran.
func (m *Metrics) OnJob(fun string, ok bool, took time.Duration) {
	m.jobs.WithLabelValues(fun, result(ok)).Inc()
	m.jobTime.WithLabelValues(fun).Observe(took.Seconds())
}

// OnRequest counts one request to a master.
func (m *Metrics) OnRequest(cmd string, took time.Duration, err error) {
	m.requests.WithLabelValues(cmd, result(err == nil)).Inc()
	m.requestTime.WithLabelValues(cmd).Observe(took.Seconds())
}

func result(ok bool) string {
	if ok {
		return "success"
	}
	return "failure"
}
