// Package sim is a simulated RESTCONF server, with a small part of ietf-interfaces and ietf-system.
package sim

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"saltgate/devices/sim"
)

// Personality is a server at the usual root.
var Personality = At("/restconf")

// At returns a server with its root at the given path.
func At(root string) *sim.Personality {
	return &sim.Personality{
		Name: "restconf", Protocol: sim.HTTPS,
		Pillar: func(d *sim.Device) map[string]any {
			return map[string]any{
				"proxytype": "restconf", "hostname": fmt.Sprint(sim.Host, ":", d.Port), "username": d.User, "password": d.Password, "verify": false,
			}
		},
		New: func(d *sim.Device) sim.Machine {
			var interfaces []any
			for i := range d.Size.Interfaces {
				interfaces = append(interfaces, object{"name": fmt.Sprint("Ethernet1/", i+1), "type": "iana-if-type:ethernetCsmacd", "enabled": true})
			}
			return &machine{root, object{
				"ietf-interfaces:interfaces": object{"interface": interfaces},
				"ietf-system:system":         object{"hostname": d.Name},
				monitoring: object{"capabilities": object{"capability": []any{
					"urn:ietf:params:restconf:capability:defaults:1.0?basic-mode=explicit",
				}}},
			}}
		},
	}
}

const monitoring = "ietf-restconf-monitoring:restconf-state"

type machine struct {
	root string
	data object
}

func (m *machine) Locked() bool { return false }

func (m *machine) Running() string { return encode(m.data) }

func encode(v any) string {
	text, _ := json.MarshalIndent(v, "", "  ") // It all came from JSON.
	return string(text) + "\n"
}

// reply is a status and, unless it is nil, a JSON body.
type reply struct {
	status int
	body   any
}

func fault(status int, tag, format string, args ...any) reply {
	return reply{status, object{"ietf-restconf:errors": object{"error": []any{
		object{"error-type": "application", "error-tag": tag, "error-message": fmt.Sprintf(format, args...)},
	}}}}
}

func (m *machine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.EscapedPath()
	if path == "/.well-known/host-meta" {
		w.Header().Set("Content-Type", "application/xrd+xml")
		fmt.Fprintf(w, "<XRD xmlns='http://docs.oasis-open.org/ns/xri/xrd-1.0'>\n  <Link rel='restconf' href='%s'/>\n</XRD>\n", m.root)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var answer reply
	var text string
	if sim.SessionOf(r).Do(r.Method+" "+path, func() {
		answer = m.answer(r, path, body)
		text = encode(answer.body)
	}) != nil {
		answer = fault(http.StatusInternalServerError, "operation-failed", "the request is refused")
		text = encode(answer.body)
	}
	w.Header().Set("Content-Type", "application/yang-data+json")
	if answer.body == nil {
		// Salt's proxy fails on an empty body that has no type, or is said to be JSON.
		w.Header().Set("Content-Type", "text/html")
		text = ""
	}
	w.WriteHeader(answer.status)
	_, _ = io.WriteString(w, text)
}

func (m *machine) answer(r *http.Request, path string, body []byte) reply {
	resource, isData := strings.CutPrefix(path, m.root+"/data/")
	var payload object
	switch {
	case path == m.root+"/yang-library-version" && r.Method == http.MethodGet:
		return reply{http.StatusOK, object{"ietf-restconf:yang-library-version": "2016-06-21"}}
	case path == m.root+"/data" && r.Method == http.MethodGet:
		return reply{http.StatusOK, object{"ietf-restconf:data": m.data}}
	case !isData:
		return notFound()
	case r.Method == http.MethodGet:
	case strings.HasPrefix(resource, monitoring):
		return fault(http.StatusMethodNotAllowed, "operation-not-supported", "the resource is read-only")
	case r.Method == http.MethodDelete:
	case r.Header.Get("Content-Type") != "application/yang-data+json":
		return fault(http.StatusUnsupportedMediaType, "malformed-message", "unsupported media type")
	case json.Unmarshal(body, &payload) != nil || len(payload) != 1:
		return fault(http.StatusBadRequest, "malformed-message", "the body must be a JSON object with one member")
	}
	target, ok := locate(m.data, resource)
	if !ok {
		return notFound()
	}
	return target.apply(r.Method, payload)
}

func notFound() reply { return fault(http.StatusNotFound, "invalid-value", "no such resource") }
