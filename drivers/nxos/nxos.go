// Package nxos drives Cisco NX-OS over NX-API, with the commands and results of NAPALM's nxos driver.
package nxos

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netmiko"
	"saltgate/drivers/netparse"
	"saltgate/drivers/nxos/nexus"
	"saltgate/drivers/transport/cli"
	"saltgate/drivers/transport/rest"
	"saltgate/drivers/transport/sshdial"
)

// Platform is the nxos driver.
var Platform = &drivers.Platform{Name: "nxos", Driver: (*Driver)(nil), ReadArgs: readArgs, Open: open}

// Driver is a login to one switch.
type Driver struct {
	*nexus.Switch
	netmiko.Side
	api *nxapi
	now func() time.Time
}

type options struct {
	nexus.Options
	transport string
	// sshPort is for copying files and typing, which NX-API cannot do.
	sshPort int
}

func readArgs(s *drivers.Settings, args *drivers.Args) {
	o := options{Options: nexus.ReadOptions(args)}
	args.Choice(&o.transport, []string{"https", "http"}, "transport", "nxos_protocol")
	args.Port(&o.sshPort, "ssh_port")
	s.Options = o
	cli.ReadArgs(s, args)
	args.Accept("force_no_enable") // Neither NX-API nor SCP has an enable mode.
	args.String(&s.TLS.CertFile, "cert_file")
	if s.TLS.CertFile != "" {
		s.TLS.KeyFile, s.SSH.KeyFile = s.SSH.KeyFile, ""
	}
	rest.ReadVerify(s, args, "ssl_verify", "verify")
}

func open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	o := drivers.OptionsOf[options](s)
	client, err := rest.New(cmp.Or(o.transport, "https"), s, pins)
	if err != nil {
		return nil, err
	}
	d := &Driver{Side: netmiko.NewSideOfHTTP(s, pins, "cisco_nxos", o.sshPort), api: &nxapi{client, s}, now: time.Now}
	// NAPALM sends a replacement to port 22, whatever the API's port is.
	copier := sshdial.SCP{Settings: s, Pins: pins}
	copier.Settings.Port = o.sshPort
	d.Switch = nexus.New(d.api, copier, o.Options, s.Timeout)
	if err := d.Probe(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Alive implements drivers.Driver.
func (d *Driver) Alive() bool { return d.api.Alive() }

// Close implements drivers.Driver.
func (d *Driver) Close() error { return d.api.Close() }

// Probe implements drivers.Prober.
func (d *Driver) Probe(ctx context.Context) error {
	_, err := d.api.JSON(ctx, "show hostname")
	return err
}

// CLI implements drivers.CLI.
func (d *Driver) CLI(ctx context.Context, command string) (string, error) {
	return d.api.Text(ctx, 0, command)
}

// Save implements drivers.Saver.
func (d *Driver) Save(ctx context.Context) error {
	_, err := d.api.Text(ctx, d.api.settings.Timeout, "copy run startup-config")
	return err
}

// JSONRPC implements drivers.JSONRPC.
func (d *Driver) JSONRPC(ctx context.Context, commands []string, method string) ([]json.RawMessage, error) {
	responses, err := d.api.post(ctx, method, 0, commands)
	raw := make([]json.RawMessage, len(responses))
	for i, response := range responses {
		raw[i] = json.RawMessage(response.Raw())
	}
	return raw, err
}

// nxapi is the nexus.Link over JSON-RPC.
type nxapi struct {
	*rest.Client
	settings drivers.Settings
}

type call struct {
	JSONRPC string `json:"jsonrpc"`
	Method  string `json:"method"`
	Params  params `json:"params"`
	ID      int    `json:"id"`
}

type params struct {
	Command string `json:"cmd"`
	Version int    `json:"version"`
}

// post returns the responses whole. After a refusal there may be fewer than commands.
func (a *nxapi) post(ctx context.Context, method string, patience time.Duration, commands []string) ([]jsonreply.Value, error) {
	calls := make([]call, len(commands))
	for i, command := range commands {
		calls[i] = call{"2.0", method, params{command, 1}, i + 1}
	}
	body, err := json.Marshal(calls)
	if err != nil {
		return nil, err
	}
	response, err := a.Do(ctx, rest.Request{
		Method: http.MethodPost, Path: "/ins", Header: rest.BasicAuth(a.settings, "application/json-rpc"), Body: body,
		ReadOnly: !slices.ContainsFunc(commands, func(c string) bool { return !netparse.OnlyShows(c) }), Patience: patience,
	})
	if err != nil {
		return nil, err
	}
	// A refused command comes with status 400 or 500, and a body like any other.
	whole, err := response.JSON("NX-API")
	return slices.Collect(whole.Items()), err
}

// run returns each command's result, unless one is refused.
func (a *nxapi) run(ctx context.Context, method string, patience time.Duration, commands ...string) ([]jsonreply.Object, error) {
	responses, err := a.post(ctx, method, patience, commands)
	if err != nil {
		return nil, err
	}
	var results []jsonreply.Object
	for i, raw := range responses[:min(len(responses), len(commands))] {
		response := jsonreply.Read(commands[i], raw).Maybe()
		if response.Has("error") {
			failure := response.Object("error").Maybe()
			reason := cmp.Or(failure.Object("data").Maybe().Text("msg"), failure.Text("message"), "Invalid command.")
			command, _, _ := strings.Cut(commands[i], "\n")
			return nil, drivers.Errorf(drivers.ErrRejected, `The command "%s" gave the error "%s".`, command, strings.TrimSpace(reason))
		}
		if !response.Has("jsonrpc") && !response.Has("result") && !response.Has("id") {
			response.Fail("a JSON-RPC response")
		}
		if results = append(results, response.Object("result").Maybe()); response.Err() != nil {
			return nil, response.Err()
		}
	}
	if len(responses) != len(commands) {
		return nil, fmt.Errorf("NX-API gave %d responses to %d commands", len(responses), len(commands))
	}
	return results, nil
}

func (a *nxapi) Text(ctx context.Context, patience time.Duration, commands ...string) (string, error) {
	method := "cli_ascii"
	if len(commands) > 1 {
		method = "cli" // As NAPALM sends a list. Those commands have no structured form.
	}
	results, err := a.run(ctx, method, patience, commands...)
	output := ""
	for _, result := range results {
		output += result.Text("msg")
		err = cmp.Or(err, result.Err())
	}
	return output, err
}

func (a *nxapi) JSON(ctx context.Context, command string) (jsonreply.Object, error) {
	results, err := a.run(ctx, "cli", 0, command)
	if err != nil {
		return jsonreply.Object{}, err
	}
	body := results[0].Field("body")
	if body.Raw() == "" || body.Raw() == `""` {
		body = jsonreply.Empty
	}
	return jsonreply.Read(command, body), nil
}

func (a *nxapi) Configure(ctx context.Context, commands []string) error {
	for i, command := range commands {
		commands[i] = cli.TypableBanner(command)
	}
	_, err := a.run(ctx, "cli", a.settings.Timeout, commands...)
	return err
}
