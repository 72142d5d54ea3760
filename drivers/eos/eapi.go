package eos

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/rest"
	"saltgate/internal/secret"
	"saltgate/internal/value"
)

// eapi is the link over JSON-RPC.
type eapi struct {
	*rest.Client
	settings drivers.Settings
	options  options
	// cookie is that of the last login, on the transports that have one.
	cookie secret.Text
}

func dialEAPI(s drivers.Settings, pins drivers.Pins) (link, error) {
	o := drivers.OptionsOf[options](s)
	scheme, _, _ := strings.Cut(cmp.Or(o.transport, "https"), "_")
	client, err := rest.New(scheme, s, pins)
	if err != nil {
		return nil, err
	}
	return &eapi{Client: client, settings: s, options: o}, nil
}

// MarshalJSON gives a command in either of eAPI's two forms.
func (c command) MarshalJSON() ([]byte, error) {
	if c.input == nil && c.revision == 0 {
		return json.Marshal(c.line)
	}
	return json.Marshal(struct {
		Line     string  `json:"cmd"`
		Input    *string `json:"input,omitempty"`
		Revision int     `json:"revision,omitempty"`
	}{c.line, c.input, c.revision})
}

type eapiParams struct {
	Version       int       `json:"version"`
	Commands      []command `json:"cmds"`
	Format        string    `json:"format"`
	AutoComplete  bool      `json:"autoComplete,omitempty"`
	ExpandAliases bool      `json:"expandAliases,omitempty"`
}

func (e *eapi) Probe(ctx context.Context) error {
	_, err := e.run(ctx, batch{commands: plain("show hostname")})
	return err
}

func (e *eapi) configure(ctx context.Context, session string, commands []command) error {
	b := batch{commands: slices.Concat(plain("configure session "+session), commands, plain("end")), autoComplete: e.options.autoComplete}
	_, err := e.run(ctx, b)
	return err
}

func (e *eapi) run(ctx context.Context, b batch) ([]result, error) {
	params := eapiParams{Version: 1, Format: "json", AutoComplete: b.autoComplete, ExpandAliases: b.expandAliases}
	if b.text {
		params.Format = "text"
	}
	enable := !e.options.noEnable && !b.unprivileged
	if enable {
		params.Commands = plain("enable")
		if !e.settings.Enable.IsZero() {
			params.Commands[0].input = new(e.settings.Enable.Reveal())
		}
	}
	if b.vrf != "" {
		params.Commands = append(params.Commands, command{line: "cli vrf " + b.vrf})
	}
	params.Commands = append(params.Commands, b.commands...)
	body, err := json.Marshal(struct {
		JSONRPC string     `json:"jsonrpc"`
		Method  string     `json:"method"`
		Params  eapiParams `json:"params"`
		ID      string     `json:"id"`
	}{"2.0", "runCmds", params, "saltgate"})
	if err != nil {
		return nil, err
	}
	readOnly := b.harmless || !b.expandAliases && !slices.ContainsFunc(b.commands, func(c command) bool { return !netparse.OnlyShows(c.line) })
	response, err := e.post(ctx, rest.Request{
		Method: http.MethodPost, Path: "/command-api", Body: body, ReadOnly: readOnly, Patience: b.patience,
		Confidential: enable && !bytes.Contains(body, []byte(e.settings.Enable.Reveal())),
	})
	if err != nil {
		return nil, err
	}
	whole, err := response.JSON("eAPI")
	if err != nil {
		return nil, err
	}
	reply := jsonreply.Read("runCmds", whole)
	if reply.Has("error") {
		return nil, e.refusal(reply.Object("error").Maybe(), enable)
	}
	items := slices.Collect(reply.Field("result").Items())
	if len(items) != len(params.Commands) {
		return nil, drivers.Errorf(drivers.ErrUnreachable, "eAPI gave %d results for %d commands (HTTP %d)", len(items), len(params.Commands), response.Status)
	}
	results := make([]result, len(b.commands))
	for i, item := range items[len(items)-len(b.commands):] {
		if !b.text {
			results[i].data = item
			continue
		}
		wrapped := jsonreply.Read(b.commands[i].line, item)
		if results[i].output = wrapped.Text("output"); wrapped.Err() != nil {
			return nil, wrapped.Err()
		}
	}
	return results, nil
}

// refusal words an error as pyeapi does, but leaves out what the commands before it printed.
func (e *eapi) refusal(failure jsonreply.Object, enable bool) error {
	code, message := failure.Int("code"), failure.Text("message")
	if enable && strings.HasPrefix(message, "CLI command 1 of ") {
		return drivers.Errorf(drivers.ErrLoginRefused, "Error [%d]: the switch refused 'enable'; check enable_password, or set force_no_enable", code)
	}
	var reasons []string
	for result := range failure.List("data") {
		for _, reason := range result.Maybe().Texts("errors") {
			reasons = append(reasons, value.Repr(reason))
		}
	}
	if reasons != nil {
		message += " [errors: [" + strings.Join(reasons, ", ") + "]]"
	}
	return drivers.Errorf(drivers.ErrRejected, "Error [%d]: %s", code, message)
}

func (e *eapi) post(ctx context.Context, r rest.Request) (*rest.Response, error) {
	const contentType = "application/json-rpc"
	r.Header = http.Header{"Content-Type": {contentType}}
	if !strings.HasSuffix(e.options.transport, "_session") {
		if e.options.transport != "https_certs" {
			r.Header = rest.BasicAuth(e.settings, contentType)
		}
		return e.Do(ctx, r)
	}
	if !e.cookie.IsZero() {
		r.Header.Set("Cookie", e.cookie.Reveal())
		// A session that has expired ran nothing, so the request may be sent again.
		if response, err := e.Do(ctx, r); !errors.Is(err, drivers.ErrLoginRefused) {
			return response, err
		}
	}
	if err := e.login(ctx); err != nil {
		return nil, err
	}
	r.Header.Set("Cookie", e.cookie.Reveal())
	return e.Do(ctx, r)
}

func (e *eapi) login(ctx context.Context) error {
	body, err := json.Marshal(map[string]string{"username": e.settings.User, "password": e.settings.Password.Reveal()})
	if err != nil {
		return err
	}
	response, err := e.Do(ctx, rest.Request{
		Method: http.MethodPost, Path: "/login", Header: http.Header{"Content-Type": {"application/json"}}, Body: body,
		ReadOnly: true, Confidential: true,
	})
	if err != nil {
		return err
	}
	cookie, err := http.ParseSetCookie(response.Header.Get("Set-Cookie"))
	if err != nil || response.Status != http.StatusOK {
		return drivers.Errorf(drivers.ErrLoginRefused, "the login gave no session (HTTP %d)", response.Status)
	}
	e.cookie = secret.New(fmt.Sprintf("%s=%s", cookie.Name, cookie.Value))
	return nil
}
