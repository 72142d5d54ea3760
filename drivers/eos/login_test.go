package eos

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/internal/secret"
)

func TestLoginRefusals(t *testing.T) {
	for _, protocol := range []sim.Protocol{sim.HTTP, sim.SSH} {
		if _, err := dial(t, start(t, "4.9.1F", sim.Options{}), protocol, nil); !errors.Is(err, drivers.ErrUnsupported) {
			t.Errorf("an old release over %s: %v", protocol, err)
		}
		device := start(t, current, sim.Options{Enable: "right"})
		if _, err := dial(t, device, protocol, map[string]any{"enable_password": "wr0ng"}); !errors.Is(err, drivers.ErrLoginRefused) || strings.Contains(err.Error(), "wr0ng") {
			t.Errorf("a wrong secret over %s: %v", protocol, err)
		}
		device.ClearCommands()
		if _, err := dial(t, device, protocol, map[string]any{"force_no_enable": true}); err != nil || slices.Contains(device.Commands(), "enable") {
			t.Errorf("force_no_enable over %s: %v, %q", protocol, err, device.Commands())
		}
	}
}

func TestASessionCookieIsRenewed(t *testing.T) {
	var valid, logins atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path == "/login" && strings.Contains(string(body), `"password":"pw"`):
			valid.Store(logins.Add(1))
			http.SetCookie(w, &http.Cookie{Name: "Session", Value: strconv.Itoa(int(valid.Load())), Path: "/"})
		case r.Header.Get("Cookie") != "Session="+strconv.Itoa(int(valid.Load())):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_, _ = io.WriteString(w, `{"result": [{}, {"version": "4.30.0F"}]}`)
		}
	}))
	defer server.Close()
	settings, err := Platform.Settings(drivers.Settings{Host: sim.Host, Password: secret.New("pw")},
		map[string]any{"transport": "http_session", "port": server.Listener.Addr().(*net.TCPAddr).Port})
	must(t, err)
	d, err := Platform.Open(t.Context(), settings, nil)
	must(t, err)
	defer d.Close()
	must(t, d.(*Driver).Probe(t.Context()))
	valid.Store(-1)
	if err := d.(*Driver).Probe(t.Context()); err != nil || logins.Load() != 2 {
		t.Errorf("%d logins, %v", logins.Load(), err)
	}
}

func TestRawCommandsLeaveNoModeOrVRFBehind(t *testing.T) {
	overEachLink(t, current, func(t *testing.T, device *sim.Device, d *Driver) {
		results, err := d.RunCommands(t.Context(), drivers.Batch{Commands: drivers.APICommands("show hostname", "configure terminal", "banner motd MULTILINE: hello")})
		if err != nil || len(results) != 3 || !strings.Contains(string(results[0]), `"eos1.example.net"`) || !strings.Contains(device.Running(), "banner motd\nhello\nEOF") {
			t.Errorf("%s, %v", results, err)
		}
		_, err = d.RunCommands(t.Context(), drivers.Batch{Commands: []drivers.APICommand{{Line: "show hostname", Input: new("vlan 98")}}})
		if _, overSSH := d.link.(*terminal); overSSH != errors.Is(err, drivers.ErrUnsupported) {
			t.Error("a command with input:", err)
		}
		if _, err := d.CLI(t.Context(), "vlan 99"); !errors.Is(err, drivers.ErrRejected) {
			t.Error("still in configuration mode:", err)
		}
		_, err = d.Ping(t.Context(), drivers.PingQuery{Destination: "192.0.2.1", VRF: "red", Count: 1})
		if _, overSSH := d.link.(*terminal); err != nil || overSSH != slices.Contains(device.Commands(), "cli vrf default") {
			t.Errorf("%v, %q", err, device.Commands())
		}
		if _, err := d.Traceroute(t.Context(), drivers.TracerouteQuery{Destination: "a (b)"}); err == nil {
			t.Error("shell syntax was passed on")
		}
	})
}

func TestAKeyWithNoCertificateIsForSSH(t *testing.T) {
	s, err := Platform.Settings(drivers.Settings{}, map[string]any{"key_file": "id"})
	if err != nil || s.SSH.KeyFile != "id" || s.TLS.KeyFile != "" {
		t.Errorf("%+v, %+v, %v", s.SSH, s.TLS, err)
	}
}
