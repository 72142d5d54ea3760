package rest_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

// api keeps objects by name. It adds an id to each, never shows a password, and ignores the field "frozen".
type api struct {
	sync.Mutex
	objects map[string]map[string]any
	writes  []string
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.Lock()
	defer a.Unlock()
	name := strings.TrimPrefix(r.URL.Path, "/v1/vlans/")
	object, exists := a.objects[name]
	text, _ := json.Marshal(object)
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256(text))
	if r.Method != http.MethodGet {
		a.writes = append(a.writes, r.Method+" "+r.RequestURI)
	}
	switch {
	case name == "portal":
		_, _ = io.WriteString(w, "<html><title>Sign in</title></html>")
	case name == "lost", name == "gone", name == "unlabelled":
		w.Header().Set("Content-Type", map[string]string{"lost": "text/html", "gone": "text/html", "unlabelled": "text/plain"}[name])
		w.WriteHeader(map[string]int{"lost": 404, "gone": 410, "unlabelled": 404}[name])
		_, _ = io.WriteString(w, "<!DOCTYPE html><title>No such site</title>")
	case r.Method == http.MethodGet && !exists:
		http.NotFound(w, r)
	case r.Method == http.MethodGet:
		w.Header().Set("ETag", etag)
		w.Header().Set("Set-Cookie", "session=1")
		_, _ = w.Write(text)
		if name == "busy" {
			object["id"] = object["id"].(int) + 1
		}
	case exists && r.Header.Get("If-Match") != etag:
		w.WriteHeader(http.StatusPreconditionFailed)
	case r.Method == http.MethodDelete:
		delete(a.objects, name)
	default:
		if r.Method != http.MethodPatch {
			object = map[string]any{"id": 7}
		}
		_ = json.NewDecoder(r.Body).Decode(&object)
		delete(object, "password")
		delete(object, "frozen")
		if r.Method == http.MethodPost {
			name = object["name"].(string)
		}
		a.objects[name] = object
	}
}

func (a *api) takeWrites() string {
	a.Lock()
	defer a.Unlock()
	defer func() { a.writes = nil }()
	return strings.Join(a.writes, ", ")
}

func start(t *testing.T) (*api, func(fun, arguments string) *value.Dict, *miniontest.Minion) {
	a := &api{objects: map[string]map[string]any{"busy": {"id": 1}}}
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	m := miniontest.New(t, miniontest.Options{Pillar: miniontest.YAML(t, "proxy: {proxytype: rest, token: t0ken, url: '"+server.URL+"/v1/'}")})
	return a, func(fun, arguments string) *value.Dict {
		results := m.Call("state.single", []value.Value{fun}, miniontest.YAML(t, "{"+arguments+"}")).Value.(*value.Dict)
		return results.Sub(results.Keys()[0].(string))
	}, m
}

func TestStatesConverge(t *testing.T) {
	a, apply, _ := start(t)
	const odd = "name: 'vlans/{key}', path_params: {key: 'a/b c?é#%41'}"
	for _, c := range []struct{ fun, arguments, write, changes string }{
		{"rest.managed", odd + ", data: {mtu: 1, ports: [1, 2]}", "PUT /v1/vlans/a%2Fb%20c%3F%C3%A9%23%2541", "{'old': None, 'new': {'mtu': 1, 'ports': [1, 2]}}"},
		{"rest.absent", odd, "DELETE /v1/vlans/a%2Fb%20c%3F%C3%A9%23%2541", "{'old': {'id': 7, 'mtu': 1, 'ports': [1, 2]}, 'new': None}"},
		{"rest.managed", "name: vlans/a, create_path: vlans, data: {name: a, up: 1, password: x}, write_only: [password]", "POST /v1/vlans", "{'old': None, 'new': {'name': 'a', 'up': 1}}"},
		{"rest.managed", "name: vlans/a, data: {up: true, gone: null}", "PATCH /v1/vlans/a", "{'old': {'up': 1}, 'new': {'up': True, 'gone': None}}"},
		{"rest.managed", "name: vlans/a, method: put, data: {api_key: k}", "PUT /v1/vlans/a", "{'old': {'gone': None, 'id': 7, 'name': 'a', 'up': True}, 'new': {'api_key': '********** (1)'}}"},
	} {
		tried := apply(c.fun, c.arguments+", test: True")
		if sent := a.takeWrites(); tried.At("result") != nil || sent != "" {
			t.Fatalf("the dry run of %s gave %s and sent %s", c.arguments, tried, sent)
		}
		done, again := apply(c.fun, c.arguments), apply(c.fun, c.arguments)
		nettest.Equal(t, tried.At("changes"), c.changes)
		nettest.Equal(t, done.At("changes"), c.changes)
		if sent := a.takeWrites(); done.At("result") != true || again.At("result") != true || value.Truthy(again.At("changes")) || sent != c.write {
			t.Errorf("%s gave %s, then %s, and sent %s", c.arguments, done, again, sent)
		}
	}
}

func TestStatesFail(t *testing.T) {
	a, apply, _ := start(t)
	for _, c := range []struct{ fun, arguments, want, write string }{
		{"rest.managed", "name: vlans/portal, data: {a: b}", "an HTML page, not JSON: Sign in", ""},
		{"rest.managed", "name: vlans/lost, data: {a: b}", "an HTML page, not JSON: No such site", ""},
		{"rest.absent", "name: vlans/lost", "HTTP 404: Not Found; the reply is an HTML page", ""},
		{"rest.absent", "name: vlans/gone", "HTTP 410: Gone; the reply is an HTML page", ""},
		{"rest.absent", "name: vlans/unlabelled", "an HTML page", ""},
		{"rest.managed", "name: vlans/busy, data: {a: b}", "HTTP 412", "PATCH /v1/vlans/busy"},
		{"rest.managed", "name: vlans/b, data: {frozen: 1}", "does not read back as asked", "PUT /v1/vlans/b"},
		{"rest.managed", "name: vlans/b, data: {a: .nan}", "NaN", ""},
		{"rest.absent", "name: 'vlans/{key}', path_params: {key: ''}", "no text for {key}", ""},
		{"rest.absent", "name: 'vlans/{key}', path_params: {key: ..}", "as a segment", ""},
		{"rest.absent", "name: vlans/b, params: {site: null}", "site must be text", ""},
	} {
		got := apply(c.fun, c.arguments)
		if sent := a.takeWrites(); got.At("result") != false || !strings.Contains(got.String(), c.want) || sent != c.write {
			t.Errorf("%s gave %s and sent %q; want %q", c.arguments, got, sent, c.want)
		}
	}
}

func TestRequest(t *testing.T) {
	a, _, m := start(t)
	m.Salt("rest.request", "vlans/c", "put", "data={mtu: 9000}", "params={q: [a&b=c, true]}")
	nettest.Equal(t, a.takeWrites(), "'PUT /v1/vlans/c?q=a%26b%3Dc&q=true'")
	got := m.Salt("rest.request", "/vlans/c").Value.(*value.Dict)
	nettest.Equal(t, got.At("out"), "{'id': 7, 'mtu': 9000}")
	if headers := got.Sub("headers"); !headers.Has("Etag") || headers.Has("Set-Cookie") {
		t.Errorf("the headers are %s", headers)
	}
	if got := m.Salt("rest.request", "vlans/d"); got.Retcode == 0 || got.Value.(*value.Dict).At("status") != 404 {
		t.Errorf("a missing resource gave %v", got)
	}
	nettest.Equal(t, m.Salt("test.ping").Value, "True")
	nettest.Equal(t, m.Salt("grains.get", "host").Value, "'127.0.0.1'")
}
