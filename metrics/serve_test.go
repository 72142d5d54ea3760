package metrics

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"saltgate/internal/store"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestTheEndpointBehindTLSAndAPassword(t *testing.T) {
	// It lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	own := lender.TLS.Certificates[0]
	config := filepath.Join(t.TempDir(), "web.yml")
	if err := store.WriteFile(config, fmt.Appendf(nil, "tls_server_config: {cert: %q, key: %q}\nbasic_auth_users: {prometheus: %q}",
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(own.PrivateKey))}),
		must(bcrypt.GenerateFromPassword([]byte("right"), bcrypt.MinCost)),
	)); err != nil {
		t.Fatal(err)
	}
	server := must(Serve(Endpoint{Address: "0", WebConfig: config, Metrics: New(), Ready: func() bool { return false }, Log: slog.New(slog.DiscardHandler)}))
	defer server.Close()
	for url, want := range map[string]int{
		"https://prometheus:right@%s/metrics":      http.StatusOK,
		"https://prometheus:right@%s/healthz":      http.StatusOK,
		"https://prometheus:right@%s/readyz":       http.StatusServiceUnavailable,
		"https://prometheus:right@%s/debug/pprof/": http.StatusNotFound,
		"https://prometheus:wrong@%s/metrics":      http.StatusUnauthorized,
		"http://prometheus:right@%s/metrics":       http.StatusBadRequest,
	} {
		response, err := lender.Client().Get(fmt.Sprintf(url, server.Address))
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("%s answers %s", url, response.Status)
		}
	}
}
