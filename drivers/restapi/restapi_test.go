package restapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/drivers/transport/pin"
	"saltgate/internal/secret"
	"saltgate/internal/wait"
)

const token = "t0p-secret"

var get = Request{Method: http.MethodGet, Path: "x"}

func settings(t testing.TB, base drivers.Settings, args map[string]any) drivers.Settings {
	t.Helper()
	s, err := Platform.Settings(base, args)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func open(t testing.TB, s drivers.Settings) *Driver {
	t.Helper()
	d, err := Platform.Open(t.Context(), s, pin.Set{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	return d.(*Driver)
}

// serve returns the URL of a server, and its count of requests.
func serve(t *testing.T, handler http.HandlerFunc) (string, *atomic.Int32) {
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func device(t *testing.T, handler http.HandlerFunc) (*Driver, *atomic.Int32) {
	location, requests := serve(t, handler)
	return open(t, settings(t, drivers.Settings{}, map[string]any{"url": location + "/api", "token": token})), requests
}

func TestCredentialsAreSentAndNeverShown(t *testing.T) {
	location, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "got "+r.Header.Get("Authorization")+r.Header.Get("X-Api-Key"), http.StatusForbidden)
	})
	for want, c := range map[string]struct {
		base drivers.Settings
		args map[string]any
	}{
		"got Basic ":  {drivers.Settings{User: "ops", Password: secret.New(token)}, map[string]any{"url": location}},
		"got Bearer ": {args: map[string]any{"url": location, "token": token + "\n"}},
		"got ":        {args: map[string]any{"url": location, "headers": map[string]any{"x-api-key": token}}},
	} {
		var transcript strings.Builder
		c.base.Transcript = &transcript
		s := settings(t, c.base, c.args)
		reply, err := open(t, s).Send(t.Context(), get)
		if err != nil || reply.Body != want+secret.Mask+"\n" || strings.Contains(fmt.Sprintf("%+v %v %s", s, reply.Err(), &transcript), token) {
			t.Errorf("got %+v, %v and the transcript %q", reply, err, &transcript)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for want, args := range map[string]map[string]any{
		"url must be":      {"url": "https://ops:" + token + "@sw1/"},
		"https://host":     {"url": "sw1"},
		"exclude":          {"url": "https://sw1", "token": token, "headers": map[string]any{"authorization": "a"}},
		"one line of text": {"url": "https://sw1", "headers": map[string]any{"X": token + "\r\nY: z"}},
		"token must be":    {"url": "https://sw1", "token": token + "\nb"},
	} {
		if _, err := Platform.Settings(drivers.Settings{}, args); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNothingGoesToAnotherOrigin(t *testing.T) {
	other, leaked := serve(t, func(http.ResponseWriter, *http.Request) {})
	d, _ := device(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other, http.StatusTemporaryRedirect) })
	for _, path := range []string{"x", other + "/x", strings.TrimPrefix(other, "http:"), "/" + strings.TrimPrefix(other, "http:")} {
		if _, err := d.Send(t.Context(), Request{Method: http.MethodGet, Path: path}); err == nil || leaked.Load() != 0 {
			t.Errorf("%s gave %v, and the other server had %d requests", path, err, leaked.Load())
		}
	}
}

func TestCertificates(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if err := open(t, settings(t, drivers.Settings{}, map[string]any{"url": server.URL})).Probe(t.Context()); err == nil || !strings.Contains(err.Error(), "ca_file") {
		t.Errorf("an unsigned certificate gave %v", err)
	}
	if err := open(t, settings(t, drivers.Settings{}, map[string]any{"url": server.URL, "verify": false})).Probe(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestPaths(t *testing.T) {
	d, _ := device(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) })
	for path, want := range map[string]string{
		"":                    "/api",
		"/a/":                 "/api/a/",
		"if=1%2F0,é [#]100%":  "/api/if=1%2F0,%C3%A9%20%5B%23%5D100%25",
		"a?fields=b;c(d)&e=€": "/api/a?fields=b;c(d)&e=%E2%82%AC",
		"a\r\nHost: b":        "/api/a%0D%0AHost:%20b",
	} {
		if reply, err := d.Send(t.Context(), Request{Method: http.MethodGet, Path: path}); err != nil || reply.Body != want {
			t.Errorf("%q gave %+v, %v", path, reply, err)
		}
	}
}

func FuzzKeysStayKeys(f *testing.F) {
	for _, seed := range []string{"a/b", "%2F", "é ?#&+", "{key}", "\xff", ".."} {
		f.Add(seed)
	}
	d := open(f, settings(f, drivers.Settings{}, map[string]any{"url": "http://sw1.invalid/api"}))
	f.Fuzz(func(t *testing.T, key string) {
		path, errExpand := Expand("items/{key}?q={key}", map[string]string{"key": key})
		path, err := d.locate(Request{Path: path})
		if err = errors.Join(errExpand, err); (err != nil) != (key == "" || key == "." || key == "..") {
			t.Fatal(err)
		} else if err != nil {
			return
		}
		if u, err := url.Parse(path); err != nil || u.Path != "/api/items/"+key || strings.Count(u.EscapedPath(), "/") != 3 || u.Query().Get("q") != key {
			t.Errorf("got %s, %v", path, err)
		}
	})
}

func TestRetryAfter(t *testing.T) {
	for _, c := range []struct {
		method, wait string
		status       int
		requests     int32
		atLeast      time.Duration
	}{
		{http.MethodGet, "1", http.StatusOK, 2, time.Second},
		{http.MethodPut, "0", http.StatusOK, 2, 0},
		{http.MethodDelete, "Sun, 06 Nov 1994 08:49:37 GMT", http.StatusOK, 2, 0},
		{http.MethodPost, "0", http.StatusTooManyRequests, 1, 0},
		{http.MethodPatch, "0", http.StatusTooManyRequests, 1, 0},
		{http.MethodGet, "soon", http.StatusTooManyRequests, 1, 0},
		{http.MethodGet, "99999999999999999999", http.StatusTooManyRequests, 1, 0},
	} {
		var asked atomic.Bool
		d, requests := device(t, func(w http.ResponseWriter, _ *http.Request) {
			if !asked.Swap(true) {
				w.Header().Set("Retry-After", c.wait)
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		start := time.Now()
		reply, err := d.Send(t.Context(), Request{Method: c.method})
		if err != nil || reply.Status != c.status || requests.Load() != c.requests || time.Since(start) < c.atLeast {
			t.Errorf("%+v gave %+v, %v after %d requests", c, reply, err, requests.Load())
		}
	}
	for wait, want := range map[string]int32{"0": 2 * maxTries, "600": 1} {
		d, requests := device(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusServiceUnavailable)
		})
		_, _ = d.Send(t.Context(), get)
		if _, err := d.Send(t.Context(), get); requests.Load() != want || (err != nil) != (want == 1) {
			t.Errorf("two calls with a wait of %s made %d requests, and gave %v", wait, requests.Load(), err)
		}
	}
}

func TestALostWriteIsNotRepeated(t *testing.T) {
	d, requests := device(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			panic(http.ErrAbortHandler)
		}
	})
	_, _ = d.Send(t.Context(), get) // This leaves a connection to reuse.
	if _, err := d.Send(t.Context(), Request{Method: http.MethodPost}); drivers.KindOf(err) != drivers.ErrOutcomeUnknown || requests.Load() != 2 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestBadReplies(t *testing.T) {
	for want, c := range map[string]struct {
		status            int
		contentType, body string
	}{
		"HTTP 502: Bad Gateway; the reply is an HTML page, not JSON: nginx": {502, "text/html", "<html><script>a<b</script><h1>nginx</h1>"},
		"HTTP 200: OK; the reply is an HTML page, not JSON: Sign in":        {200, "text/html", "<p>Sign\nin"},
		"the reply is not JSON": {200, "application/json", `{"a": [1,`},
		"in-use at /a: locked \uFFFD; too-big": {409, "application/yang-data+json", `{"ietf-restconf:errors": {"error": [
			{"error-tag": "in-use", "error-path": "/a", "error-message": "locked ` + "\xff" + `"}, {"error-tag": "too-big"}]}}`},
	} {
		d, _ := device(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.contentType)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		reply, err := d.Send(t.Context(), get)
		if err == nil {
			_, err = reply.JSON()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	d, _ := device(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", fmt.Sprint(MaxReply+1)) })
	if _, err := d.Send(t.Context(), get); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("an oversized reply gave %v", err)
	}
}

func TestAnIdleDeviceHoldsNoSocketOrGoroutine(t *testing.T) {
	var sockets atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		sockets.Add(map[http.ConnState]int32{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	server.StartTLS()
	defer server.Close()
	s := settings(t, drivers.Settings{}, map[string]any{"url": server.URL, "verify": false})
	var d *devices.Device
	// Goroutines inherit labels, which tells the device's from the server's.
	pprof.Do(t.Context(), pprof.Labels("owner", "the device"), func(ctx context.Context) {
		d = devices.New(devices.Options{ID: "sw1", Dir: t.TempDir(), Target: devices.Target{Platform: Platform, Settings: s}})
		if err := d.Ping(ctx); err != nil {
			t.Error(err)
		}
	})
	defer d.Close()
	wait.Until(t, "no socket and no goroutine is left", func() bool {
		var profile strings.Builder
		return pprof.Lookup("goroutine").WriteTo(&profile, 1) == nil && !strings.Contains(profile.String(), "the device") && sockets.Load() == 0
	})
}
