package drivertest

import (
	"io"
	"net/http"
	"strings"

	"saltgate/devices/sim"
)

// Script is a device with no state, for replaying recordings and for replies that a personality never gives.
type Script struct {
	// Prompt is that of its command line.
	Prompt string
	// Answer returns what a line prints over SSH, or the body that answers a request's over HTTP.
	Answer func(request string) string
}

// Scripted returns the suite with its personality's device replaced by the script.
func (s Suite) Scripted(script Script) Suite {
	s.Personality = &sim.Personality{
		Name: s.Personality.Name, Protocol: s.Personality.Protocol,
		New: func(*sim.Device) sim.Machine { return scripted{script} },
	}
	return s
}

type scripted struct{ script Script }

func (scripted) Running() string              { return "" }
func (scripted) Locked() bool                 { return false }
func (s scripted) Prompt() string             { return s.script.Prompt }
func (s scripted) Refusal(line string) string { return s.Run(line) }

func (s scripted) Shell(t *sim.Terminal) sim.CommandLine {
	t.Length = 0
	return s
}

func (s scripted) Run(line string) string {
	if line == "" || strings.HasPrefix(line, "terminal ") {
		return ""
	}
	return strings.ReplaceAll(s.script.Answer(line), "\r\n", "\n")
}

func (s scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if body, err := io.ReadAll(r.Body); err == nil {
		_, _ = io.WriteString(w, s.script.Answer(string(body))) // It fails only if the client is gone.
	}
}

// StaticRoutes is a Suite.Lines for platforms that write a route as EOS, NX-OS and FRR do.
func StaticRoutes(n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString("ip route " + sim.IPv4(i).String() + "/32 Null0\n")
	}
	return text.String()
}
