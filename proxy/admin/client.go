package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"syscall"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
	"saltgate/proxy/config"
	"saltgate/proxy/minion"
)

// Gateway is a running gateway, as it was when it was found.
type Gateway struct {
	Report
	dir string
}

// Find returns the running gateways of a configuration: the one with that id, or all for "".
func Find(ctx context.Context, cfg *config.Config, proxyID string) (found []Gateway, err error) {
	ids := []string{proxyID}
	if proxyID == "" {
		if ids, err = cfg.StoredIDs(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for _, id := range ids {
		g := Gateway{dir: cfg.StateDir(id)}
		answer, err := g.ask(ctx, "status", nil)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, syscall.ENOTDIR):
			continue
		case errors.Is(err, fs.ErrPermission):
			return nil, fmt.Errorf("run this as the user that saltgate runs as: %w", err)
		case err != nil:
			return nil, err
		}
		if err := json.Unmarshal(answer, &g.Report); err != nil {
			return nil, err
		}
		found = append(found, g)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no saltgate is running with the configuration in %s; start one, or check -c and --proxyid", cfg.Dir)
	}
	return found, nil
}

// Call runs a function on one of the gateway's minions, with its arguments as the salt command takes them.
func (g Gateway) Call(ctx context.Context, minionID, user, fun string, words []string) (minion.Result, error) {
	request, err := json.Marshal(callRequest{minionID, user, fun, words})
	if err != nil {
		return minion.Result{}, err
	}
	answer, err := g.ask(ctx, "call", request)
	if err != nil {
		return minion.Result{}, err
	}
	doc, err := msgpack.Unmarshal(answer)
	fields, _ := doc.(*value.Dict)
	retcode, _ := fields.At("retcode").(int)
	return minion.Result{Value: fields.At("return"), Retcode: retcode, Outputter: value.Str(fields.At("out"))}, err
}

func (g Gateway) ask(ctx context.Context, what string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://saltgate/"+what, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return atSocket(g.dir, func(address *net.UnixAddr) (net.Conn, error) { return net.Dial(address.Net, address.Name) })
	}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = errors.New(string(bytes.TrimSpace(answer)))
	}
	return answer, err
}
