package sshdial

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"saltgate/drivers"
	"saltgate/drivers/transport/pin"
	"saltgate/internal/secret"
)

const password = "Pa55-word"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newKey() ssh.Signer {
	_, key, _ := ed25519.GenerateKey(nil)
	return must(ssh.NewSignerFromKey(key))
}

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// server takes logins with whatever configuration it holds at the time, or says nothing if that is nil.
type server struct {
	atomic.Pointer[ssh.ServerConfig]
	settings drivers.Settings
	pins     pin.Set
}

func startServer(t *testing.T, config *ssh.ServerConfig) *server {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	s := &server{pins: pin.Set{Minion: "sw1", Dir: t.TempDir()}, settings: drivers.Settings{
		Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, User: "admin", Password: secret.New(password), Timeout: time.Minute,
	}}
	s.Store(config)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if config := s.Load(); config != nil {
				_, _, _, _ = ssh.NewServerConn(conn, config)
			}
			defer conn.Close()
		}
	}()
	return s
}

func offering(config ssh.ServerConfig, keys ...ssh.Signer) *ssh.ServerConfig {
	for _, key := range keys {
		config.AddHostKey(key)
	}
	return &config
}

// login expects success if kind is "", and otherwise that kind of error with the text in it.
func (s *server) login(t *testing.T, kind drivers.Kind, text string) {
	t.Helper()
	client, err := Dial(t.Context(), s.settings, s.pins, Port)
	if err == nil {
		client.Close()
	}
	if message := fmt.Sprint(err); drivers.KindOf(err) != kind || (err == nil) != (kind == "") || !strings.Contains(message, text) || strings.Contains(message, password) {
		t.Errorf("got %v (%q), want %q with %q", err, drivers.KindOf(err), kind, text)
	}
}

func TestKeyboardInteractive(t *testing.T) {
	for _, c := range []struct {
		questions []string
		kind      drivers.Kind
		text      string
	}{
		{[]string{"Authorised use only!Password:"}, "", ""},
		{[]string{"Kennwort> "}, "", ""},
		{[]string{"Password:", "Verification code:"}, drivers.ErrLoginRefused, `it asks "Verification code:"`},
		{[]string{"Password:", "New password:"}, drivers.ErrLoginRefused, "expired"},
	} {
		startServer(t, offering(ssh.ServerConfig{KeyboardInteractiveCallback: func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			for _, question := range c.questions {
				if answers, err := ask("", "", []string{question}, []bool{false}); err != nil || answers[0] != password {
					return nil, errors.New("wrong")
				}
			}
			return nil, nil
		}}, newKey())).login(t, c.kind, c.text)
	}
}

func TestWrongPasswordIsSentOnce(t *testing.T) {
	var sent atomic.Int32
	startServer(t, offering(ssh.ServerConfig{
		PasswordCallback: func(ssh.ConnMetadata, []byte) (*ssh.Permissions, error) {
			sent.Add(1)
			return nil, errors.New("wrong")
		},
		KeyboardInteractiveCallback: func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			if _, err := ask("", "", []string{"Password:"}, []bool{false}); err == nil {
				sent.Add(1)
			}
			return nil, errors.New("wrong")
		},
	}, newKey())).login(t, drivers.ErrLoginRefused, `refused the login of "admin"`)
	if sent.Load() != 1 {
		t.Errorf("the password was sent %d times", sent.Load())
	}
}

func TestOldAlgorithmsAreAnOptIn(t *testing.T) {
	for _, old := range []ssh.Config{{KeyExchanges: []string{ssh.InsecureKeyExchangeDH1SHA1}}, {Ciphers: []string{ssh.InsecureCipherAES128CBC}}} {
		s := startServer(t, offering(ssh.ServerConfig{Config: old, NoClientAuth: true}, newKey()))
		s.login(t, drivers.ErrUnreachable, "old_algorithms: True")
		s.settings.SSH.OldAlgorithms = true
		s.login(t, "", "")
	}
}

func TestPinSurvivesANewKindOfKey(t *testing.T) {
	first := must(ssh.NewSignerFromKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	open := ssh.ServerConfig{NoClientAuth: true}
	s := startServer(t, offering(open, first))
	s.login(t, "", "")
	s.Store(offering(open, newKey(), first))
	s.login(t, "", "")
	s.Store(offering(open, newKey()))
	s.login(t, drivers.ErrKeyChanged, "saltgate hostkey accept sw1")
}

func TestKnownHosts(t *testing.T) {
	key := newKey()
	s := startServer(t, offering(ssh.ServerConfig{NoClientAuth: true}, key))
	s.settings.SSH.Strict = true
	s.login(t, drivers.ErrKeyChanged, "ssh_strict")
	s.settings.SSH.KnownHosts = writeFile(t, knownhosts.Line([]string{s.settings.Address(Port)}, key.PublicKey()))
	s.login(t, "", "")
	s.settings.SSH.KnownHosts = writeFile(t, knownhosts.Line([]string{s.settings.Address(Port)}, newKey().PublicKey()))
	s.login(t, drivers.ErrKeyChanged, s.settings.SSH.KnownHosts+":1")
}

func TestSilentPeerTimesOut(t *testing.T) {
	s := startServer(t, nil)
	s.settings.Timeout, s.settings.SSH.ConnectTimeout = 50*time.Millisecond, time.Minute
	s.login(t, drivers.ErrTimedOut, "timed out after 50ms")
}

func TestRoute(t *testing.T) {
	const device = "Host sw1\r\n HostName 192.0.2.1\r\n Port 2222\r\n User ignored\r\n"
	for config, want := range map[string]string{
		device: "admin@192.0.2.1:2222",
		device + " ProxyJump a@one:23,b@[2001:db8::1]\n":                         "a@one:23 b@[2001:db8::1]:22 admin@192.0.2.1:2222",
		"Host gate\n User g\n HostName 192.0.2.9\nHost *\n ProxyJump gate\n":     "g@192.0.2.9:22 admin@sw1:22",
		"Host sw1\n ProxyCommand ssh -q -l u -p 24 -W %h:%p gate\n":              "u@gate:24 admin@sw1:22",
		"Host sw1\n ProxyCommand ssh -F ~/.ssh/config u@gate nc %h %p\n":         "u@gate:22 admin@sw1:22",
		"Host sw1\n ProxyCommand socat - TCP:%h:%p\n":                            "runs no ProxyCommand",
		"Host sw1\n ProxyJump a\nHost a\n ProxyJump b\nHost b\n ProxyJump a\n":   "for a loop",
		"Host sw1\n ProxyJump u@near\nHost near\n ProxyJump v@far\nHost far\n\n": "v@far:22 u@near:22 admin@sw1:22",
	} {
		hops, err := route(drivers.Settings{Host: "sw1", User: "admin", Password: secret.New(password), SSH: drivers.SSHSettings{ConfigFile: writeFile(t, config)}}, Port)
		var got []string
		for _, h := range hops {
			if got = append(got, h.user+"@"+h.address); h.isJump && !h.password.IsZero() {
				t.Errorf("%s would be shown the device's password", h.address)
			}
		}
		if strings.Join(got, " ") != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %v, %v", config, got, err)
		}
	}
}
