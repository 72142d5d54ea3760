package sim

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
)

type (
	connKey    struct{}
	sessionKey struct{}
)

// SessionOf returns the session of a request that a machine is serving, whose
// basic authentication has been checked. Read the body before calling its Do.
func SessionOf(r *http.Request) *Session { return r.Context().Value(sessionKey{}).(*Session) }

// httpServer returns nil if the machine is no http.Handler.
func (d *Device) httpServer(protocol Protocol) func(*listener) {
	machine, ok := d.machine.(http.Handler)
	if !ok {
		return nil
	}
	server := &http.Server{
		ErrorLog: log.New(io.Discard, "", 0),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			if secure, ok := c.(*tls.Conn); ok {
				c = secure.NetConn()
			}
			return context.WithValue(ctx, connKey{}, c)
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); !d.login(user, password) {
				w.Header().Set("WWW-Authenticate", `Basic realm="device"`)
				http.Error(w, "Unable to authenticate user: Bad username/password combination", http.StatusUnauthorized)
				return
			}
			s := &Session{Device: d, conn: r.Context().Value(connKey{}).(*conn)}
			s.hang = func() {
				select {
				case <-r.Context().Done():
				case <-s.conn.closed:
				}
			}
			machine.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), sessionKey{}, s)))
		}),
	}
	return func(plain *listener) {
		var l net.Listener = plain
		if protocol == HTTPS {
			l = tls.NewListener(l, &tls.Config{
				// A resumed session would not show a changed certificate.
				SessionTicketsDisabled: true,
				GetCertificate:         func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return d.currentKeys().certificate() },
			})
		}
		_ = server.Serve(l) // It ends when the device closes the listener.
	}
}
