package restconf

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/drivers/restapi"
)

func device(t *testing.T, root string, handler http.HandlerFunc) *Driver {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	s, err := Platform.Settings(drivers.Settings{}, map[string]any{"hostname": server.Listener.Addr().String(), "transport": "http", "root": root})
	if err != nil {
		t.Fatal(err)
	}
	d, err := Platform.Open(t.Context(), s, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { d.Close() })
	return d.(*Driver)
}

func TestDiscovery(t *testing.T) {
	link := func(href string) string {
		return `<?xml version="1.0"?><XRD xmlns="http://docs.oasis-open.org/ns/xri/xrd-1.0"><Link rel="author" href="/a"/><Link rel="restconf" href="` + href + `"/></XRD>`
	}
	for _, c := range []struct{ root, hostMeta, path, want string }{
		{"", link("/top/restconf"), "restconf/data", "/top/restconf/data"},
		{"", link("/top/restconf"), "/top/restconf/data", "/top/restconf/data"},
		{"", link("/restconf/v1/"), "restconf/v1/data", "/restconf/v1/data"},
		{"", link("https://inside.invalid/rests"), "/restconf?depth=1", "/rests?depth=1"},
		{"", link("/"), "restconf/data", "/data"},
		{"", link("/rests"), "restconfig", "/restconfig"},
		{"", "<html>Welcome", "restconf/data", "/restconf/data"},
		{"api/", link("/rests"), "restconf/data", "/api/data"},
	} {
		d := device(t, c.root, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/.well-known/host-meta" {
				_, _ = io.WriteString(w, c.hostMeta)
			} else {
				_, _ = io.WriteString(w, r.RequestURI)
			}
		})
		if reply, err := d.Send(t.Context(), restapi.Request{Method: http.MethodGet, Path: c.path}); err != nil || reply.Body != c.want {
			t.Errorf("%+v gave %+v, %v", c, reply, err)
		}
	}
}

func TestOneForbiddenResourceIsNoRefusedLogin(t *testing.T) {
	for allowed, want := range map[string]error{"yang-library-version": nil, "nothing": drivers.ErrLoginRefused} {
		d := device(t, "restconf", func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, allowed) {
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = io.WriteString(w, `{"ietf-restconf:yang-library-version": "2019-01-04"}`)
		})
		if reply, err := d.Send(t.Context(), restapi.Request{Method: http.MethodGet, Path: "restconf/data/a"}); !errors.Is(err, want) || reply.Status != http.StatusUnauthorized {
			t.Errorf("got %+v, %v; want %v", reply, err, want)
		}
	}
}

func TestAWebPageIsNoServer(t *testing.T) {
	d := device(t, "", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<html>Sign in to see yang-library-version")
	})
	if err := d.Probe(t.Context()); !errors.Is(err, drivers.ErrUnreachable) || !strings.Contains(err.Error(), "HTML page") {
		t.Errorf("got %v", err)
	}
}

func TestAWebServersNotFoundIsNoMissingData(t *testing.T) {
	for body, want := range map[string]bool{"": true, `{"ietf-restconf:errors": {}}`: true, "<html><title>404 Not Found</title>": false} {
		d := device(t, "restconf", func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusNotFound)
			_, _ = io.WriteString(w, body)
		})
		if reply, err := d.Send(t.Context(), restapi.Request{Method: http.MethodGet, Path: "restconf/data/a"}); err != nil || Absent(reply) != want {
			t.Errorf("%q gave %+v, %v", body, reply, err)
		}
	}
}

func TestHostname(t *testing.T) {
	for hostname, want := range map[string]string{
		"sw1": "sw1:443", "sw1:8443": "sw1:8443", "2001:db8::1": "[2001:db8::1]:443", "[2001:db8::1]:80": "[2001:db8::1]:80",
		"": "", "a@b": "", "sw1/x": "", "https://sw1": "", "sw1:70000": "",
	} {
		if s, err := Platform.Settings(drivers.Settings{}, map[string]any{"hostname": hostname}); (err != nil) != (want == "") || err == nil && s.Address(443) != want {
			t.Errorf("%q gave %s, %v", hostname, s.Address(443), err)
		}
	}
}
