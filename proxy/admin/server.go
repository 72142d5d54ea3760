// Package admin is the local socket behind `saltgate status` and `saltgate call`.
package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
	"saltgate/proxy"
	"saltgate/proxy/minion"
)

const (
	socketName = "admin.sock"
	// maxSocketPath is the longest path that a socket's address holds on every system.
	maxSocketPath = 100
	maxRequest    = 64 << 20
)

// Server answers on a gateway's socket until it is closed.
type Server struct {
	*http.Server
	gateway *proxy.Gateway
	metrics string
	started time.Time
}

// callRequest is one function to run, with its arguments as they were typed.
type callRequest struct {
	Minion, User, Fun string
	Words             []string
}

// Serve opens the socket in dir, which only this process may be using.
// metrics is the address of the gateway's metrics.
func Serve(dir string, gateway *proxy.Gateway, metrics string) (*Server, error) {
	// The folder keeps others out from the first moment, whatever the umask.
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, err
	}
	_ = os.Remove(filepath.Join(dir, socketName))
	listener, err := atSocket(dir, func(address *net.UnixAddr) (*net.UnixListener, error) { return net.ListenUnix("unix", address) })
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(filepath.Join(dir, socketName), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	mux := http.NewServeMux()
	s := &Server{&http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}, gateway, metrics, time.Now()}
	mux.HandleFunc("/status", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(s.report()) })
	mux.HandleFunc("POST /call", func(w http.ResponseWriter, r *http.Request) {
		if answer, err := s.call(r); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else {
			_, _ = w.Write(answer)
		}
	})
	go func() { _ = s.Serve(listener) }()
	return s, nil
}

// atSocket calls use with the socket's address, going through a descriptor where the path is too long for one.
func atSocket[T any](dir string, use func(*net.UnixAddr) (T, error)) (none T, err error) {
	if len(dir)+len(socketName) >= maxSocketPath {
		folder, err := os.Open(dir)
		if err != nil {
			return none, err
		}
		defer folder.Close()
		dir = fmt.Sprint("/proc/self/fd/", folder.Fd())
	}
	return use(&net.UnixAddr{Net: "unix", Name: filepath.Join(dir, socketName)})
}

func (s *Server) call(r *http.Request) ([]byte, error) {
	var req callRequest
	if err := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxRequest)).Decode(&req); err != nil {
		return nil, err
	}
	m := s.gateway.Minion(req.Minion)
	if m == nil || !m.Started() {
		return nil, fmt.Errorf("%s has not started; `saltgate status %[1]s` says why", req.Minion)
	}
	task := m.Take(r.Context(), minion.NewOrder(minion.NewJID(), req.User, minion.ParseWords(req.Fun, req.Words)))
	defer task.Done()
	result := task.Run()[0]
	return msgpack.Marshal(value.DictOf("return", result.Value, "retcode", result.Retcode, "out", result.Outputter))
}
