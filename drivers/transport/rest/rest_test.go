package rest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/transport/pin"
)

var get = Request{Method: http.MethodGet, Path: "/"}

func hello(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }

func server(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	s := httptest.NewUnstartedServer(handler)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	return s
}

func client(t *testing.T, s *httptest.Server, trust drivers.TLSSettings, pins drivers.Pins) *Client {
	t.Helper()
	scheme, _, _ := strings.Cut(s.URL, ":")
	c, err := New(scheme, drivers.Settings{Host: "127.0.0.1", Port: s.Listener.Addr().(*net.TCPAddr).Port, Timeout: time.Minute, TLS: trust}, pins)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func plain(t *testing.T, handler http.HandlerFunc) *Client {
	s := server(t, handler)
	s.Start()
	return client(t, s, drivers.TLSSettings{}, nil)
}

func TestPinsAnUnsignedCertificate(t *testing.T) {
	s := server(t, hello)
	s.StartTLS()
	pins := pin.Set{Dir: t.TempDir()}
	for range 2 {
		if reply, err := client(t, s, drivers.TLSSettings{}, pins).Do(t.Context(), get); err != nil || reply.Body != "hello" {
			t.Fatal(reply, err)
		}
	}
	for _, earlier := range []string{"another certificate", signedPin} {
		pins := pin.Set{Dir: t.TempDir()}
		if err := pins.Check(s.Listener.Addr().String(), []byte(earlier)); err != nil {
			t.Fatal(err)
		}
		if _, err := client(t, s, drivers.TLSSettings{}, pins).Do(t.Context(), get); drivers.KindOf(err) != drivers.ErrKeyChanged {
			t.Errorf("after %s: %v", earlier, err)
		}
	}
}

func TestCAFileAndClientCertificate(t *testing.T) {
	s := server(t, hello)
	s.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	s.StartTLS()
	key, err := x509.MarshalPKCS8PrivateKey(s.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	for trust, works := range map[drivers.TLSSettings]bool{{CAFile: file, CertFile: file}: true, {CAFile: file}: false, {Verify: true, CertFile: file}: false} {
		if _, err := client(t, s, trust, nil).Do(t.Context(), get); (err == nil) != works {
			t.Errorf("%+v: %v", trust, err)
		}
	}
}

func TestOnlyReadsAreRepeated(t *testing.T) {
	for _, readOnly := range []bool{true, false} {
		var seen atomic.Int32
		c := plain(t, func(http.ResponseWriter, *http.Request) {
			if seen.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
		})
		if _, err := c.Do(t.Context(), get); err != nil {
			t.Fatal(err)
		}
		_, err := c.Do(t.Context(), Request{Method: http.MethodPost, Path: "/", Body: []byte("x"), ReadOnly: readOnly})
		if readOnly && (err != nil || seen.Load() != 3) || !readOnly && (!errors.Is(err, drivers.ErrUnreachable) || seen.Load() != 2) {
			t.Errorf("read-only %v: %d requests, %v", readOnly, seen.Load(), err)
		}
	}
}

func TestAWriteSharesOnlyAConnectionThatIsSureToBeOpen(t *testing.T) {
	var writes atomic.Int32
	s := server(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			writes.Add(1)
		}
		if r.URL.Path == "/drop" {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, r.RemoteAddr)
	})
	s.Start()
	c := client(t, s, drivers.TLSSettings{}, nil)
	c.warmFor = time.Hour
	last, write := "", Request{Method: http.MethodPost, Path: "/"}
	send := func(what string, r Request, shares bool) {
		t.Helper()
		reply, err := c.Do(t.Context(), r)
		if err != nil || (reply.Body == last) != shares {
			t.Fatalf("%s: from %s to %v, %v", what, last, reply, err)
		}
		last = reply.Body
	}
	send("the first read", get, false)
	send("before the device has kept a connection", write, false)
	send("a read", get, true)
	send("straight after an answer", write, true)
	s.CloseClientConnections()
	for c.conn.quiet() {
		time.Sleep(time.Millisecond)
	}
	send("after the device has hung up", write, false)
	c.warmFor = 0
	send("after a pause", write, false)

	c.warmFor, write.Path = time.Hour, "/drop"
	writes.Store(0)
	if _, err := c.Do(t.Context(), write); !errors.Is(err, drivers.ErrUnreachable) || writes.Load() != 1 {
		t.Errorf("a write with no answer was sent %d times: %v", writes.Load(), err)
	}
}

func TestRedirectsStayOnTheDevice(t *testing.T) {
	other := server(t, func(http.ResponseWriter, *http.Request) { t.Error("another origin was asked") })
	other.Start()
	c := plain(t, func(w http.ResponseWriter, r *http.Request) {
		if to, ok := map[string]string{"/near": "/", "/far": other.URL, "/loop": "/loop"}[r.URL.Path]; ok {
			http.Redirect(w, r, to, http.StatusFound)
		}
	})
	if reply, err := c.Do(t.Context(), Request{Method: http.MethodGet, Path: "/near"}); err != nil || reply.Status != http.StatusOK {
		t.Error(reply, err)
	}
	if reply, err := c.Do(t.Context(), Request{Method: http.MethodPost, Path: "/near"}); err != nil || reply.Status != http.StatusFound {
		t.Error("a write was sent again:", reply, err)
	}
	for path, want := range map[string]string{"/far": "redirects to " + other.URL, "/loop": "more than 5 times", other.URL[len("http:"):]: "not a path"} {
		if _, err := c.Do(t.Context(), Request{Method: http.MethodGet, Path: path}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestFailures(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := plain(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/login":
			w.WriteHeader(http.StatusUnauthorized)
		case "/chunked":
			w.(http.Flusher).Flush()
			fallthrough
		case "/sized":
			hello(w, r)
		case "/cancel":
			cancel()
			fallthrough
		case "/hang":
			<-r.Context().Done()
		}
	})
	c.maxReply = 4
	for path, want := range map[string]error{"/login": drivers.ErrLoginRefused, "/chunked": errTooLarge, "/sized": errTooLarge} {
		if _, err := c.Do(ctx, Request{Method: http.MethodGet, Path: path}); !errors.Is(err, want) {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := c.Do(ctx, Request{Method: http.MethodGet, Path: "/cancel"}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	c.timeout = 20 * time.Millisecond
	if _, err := c.Do(t.Context(), Request{Method: http.MethodGet, Path: "/hang"}); !errors.Is(err, drivers.ErrTimedOut) {
		t.Error(err)
	}
	c.Close()
	if _, err := c.Do(t.Context(), get); !errors.Is(err, drivers.ErrUnreachable) || c.Alive() {
		t.Error(err)
	}
}

func TestKeepsAConnectionOnlyForAWhile(t *testing.T) {
	s := server(t, hello)
	var opened atomic.Int32
	closed := make(chan struct{}, 3)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			opened.Add(1)
		case http.StateClosed:
			closed <- struct{}{}
		}
	}
	s.Start()
	c := client(t, s, drivers.TLSSettings{}, nil)
	for _, c.keepIdle = range []time.Duration{time.Hour, time.Hour, time.Millisecond} {
		if _, err := c.Do(t.Context(), get); err != nil {
			t.Fatal(err)
		}
	}
	<-closed
	if opened.Load() != 1 {
		t.Errorf("%d connections", opened.Load())
	}
}
