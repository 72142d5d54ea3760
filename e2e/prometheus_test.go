//go:build full

package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/e2e/lab"
	"saltgate/internal/wait"
)

func freeAddress(t *testing.T) string { return fmt.Sprint("127.0.0.1:", lab.FreePort(t)) }

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	lab.Check(t, err)
	return string(text)
}

// succeeds runs a command to its end, and returns its output.
func succeeds(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func TestFullAlertsPassTheirUnitTests(t *testing.T) {
	holds(t, succeeds(t, exec.Command("promtool", "test", "rules", "../deploy/prometheus/alerts_test.yml")), "SUCCESS")
}

// hasData reports whether a query gives Prometheus's answer a number.
func hasData(t *testing.T, server, query string) bool {
	t.Helper()
	var answer struct {
		Error string
		Data  struct{ Result []struct{ Value [2]any } }
	}
	lab.Check(t, json.Unmarshal([]byte(scrape(t, server, "/api/v1/query?query="+url.QueryEscape(query))), &answer))
	if answer.Error != "" {
		t.Fatalf("%s: %s", query, answer.Error)
	}
	return slices.ContainsFunc(answer.Data.Result, func(r struct{ Value [2]any }) bool { return r.Value[1] != "NaN" })
}

func TestFullPrometheusAnswersTheDashboardAndTheAlerts(t *testing.T) {
	t.Parallel()
	m := master3008(t)
	m.AddDevice(t, eos.Personality, sim.Options{Name: "prom-good"}, nil)
	m.AddDevice(t, eos.Personality, sim.Options{Name: "prom-dead"}, nil).SetDown(true)
	m.SetPillar(t, "prom-bare", lab.Map{})
	members := []string{"prom-good", "prom-dead", "prom-bare"}
	gateway, exporter, server := freeAddress(t), freeAddress(t), freeAddress(t)
	m.StartProxy(t, saltgateRelease(t), lab.ProxyOptions{ID: "prom-control", Members: members, Args: []string{"--metrics-listen", gateway}})
	lab.Start(t, exec.Command(saltgateRelease(t), "exporter", "--metrics-listen", exporter)).WaitLog(t, "Listening on")

	dir := t.TempDir()
	lab.Check(t, os.CopyFS(dir, os.DirFS("../deploy/prometheus")))
	config := filepath.Join(dir, "prometheus.yml")
	lab.WriteFile(t, config, "global: {scrape_interval: 1s, evaluation_interval: 1s}\n"+
		strings.NewReplacer("127.0.0.1:9459", gateway, "127.0.0.1:9460", exporter).Replace(readText(t, config)))
	lab.Start(t, exec.Command("prometheus", "--config.file", config, "--storage.tsdb.path", filepath.Join(dir, "data"), "--web.listen-address", server)).
		WaitLog(t, "Server is ready to receive web requests")

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	lab.Check(t, json.Unmarshal([]byte(readText(t, "../deploy/grafana/dashboard.json")), &dashboard))
	queries := []string{`ALERTS{alertname="SaltgateDeviceDown", minion="prom-dead"}`, `ALERTS{alertname="SaltgateMinionUnready", minion="prom-bare"}`,
		`ALERTS{alertname="SaltgateJobsFailing", fun="net.facts"}`, `saltgate_proxy_info{proxyid="prom-control", program="saltgate"}`, "saltgate_build_info"}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.NewReplacer("$instance", ".*", "$__rate_interval", "1m").Replace(target.Expr))
		}
	}
	// An alert on a series that does not exist would pass its unit test, and never fire.
	queries = append(queries, regexp.MustCompile(`\b(saltgate_\w+|process_\w+|up\b)(\{.*?\})?`).FindAllString(readText(t, filepath.Join(dir, "alerts.yml")), -1)...)
	t.Logf("%d queries", len(queries))
	for _, query := range queries {
		wait.Until(t, "there is data for "+query, func() bool {
			m.Run(t, lab.Job{Target: members, Fun: "net.facts"})
			return hasData(t, server, query)
		})
	}
	if hasData(t, server, `ALERTS{alertname=~"SaltgateDown|SaltgateMasterLost|SaltgateMemoryGrowing"} or ALERTS{minion="prom-good"}`) {
		t.Errorf("a false alarm: %s", scrape(t, server, "/api/v1/alerts"))
	}

	page := readText(t, "../docs/metrics.md")
	for _, address := range []string{gateway, exporter} {
		text := scrape(t, address, "/metrics")
		lint := exec.Command("promtool", "check", "metrics")
		lint.Stdin = strings.NewReader(text)
		succeeds(t, lint)
		for _, name := range regexp.MustCompile(`(?m)^# TYPE (saltgate_\w+)`).FindAllStringSubmatch(text, -1) {
			if !strings.Contains(page, "`"+name[1]+"`") {
				t.Errorf("docs/metrics.md lacks %s", name[1])
			}
		}
	}
}
