//go:build full

package sshdial

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"saltgate/drivers"
	"saltgate/drivers/transport/pin"
	"saltgate/internal/secret"
)

// startOpenSSH runs sshd, as inetd would, for each connection. It lets the present user in with key.
func startOpenSSH(t *testing.T, key ed25519.PrivateKey, options ...string) *server {
	const sshd = "/usr/sbin/sshd"
	if !exists(sshd) {
		t.Fatal("install the Debian package openssh-server")
	}
	_ = os.MkdirAll("/run/sshd", 0o755) // Only root needs it.
	_, hostKey, _ := ed25519.GenerateKey(nil)
	args := []string{"-i", "-f", os.DevNull, "-h", writeKey(t, hostKey, "")}
	authorized := writeFile(t, string(ssh.MarshalAuthorizedKey(must(ssh.NewPublicKey(key.Public())))))
	for _, option := range append(options, "AuthorizedKeysFile="+authorized, "StrictModes=no", "PasswordAuthentication=no", "KbdInteractiveAuthentication=no", "Subsystem=echo /bin/cat") {
		args = append(args, "-o", option)
	}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	done := make(chan struct{})
	t.Cleanup(func() { listener.Close(); <-done })
	go func() {
		defer close(done)
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			socket := must(conn.(*net.TCPConn).File())
			cmd := exec.CommandContext(t.Context(), sshd, args...)
			if cmd.Stdin, cmd.Stdout = socket, socket; cmd.Start() == nil {
				defer func() { _ = cmd.Wait() }()
			}
			socket.Close()
			conn.Close()
		}
	}()
	return &server{pins: pin.Set{Minion: "sw1", Dir: t.TempDir()}, settings: drivers.Settings{
		Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, User: must(user.Current()).Username, Timeout: time.Minute,
		SSH: drivers.SSHSettings{KeyFile: writeKey(t, key, "")},
	}}
}

func writeKey(t *testing.T, key ed25519.PrivateKey, passphrase string) string {
	block := must(ssh.MarshalPrivateKey(key, ""))
	if passphrase != "" {
		block = must(ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(passphrase)))
	}
	return writeFile(t, string(pem.EncodeToMemory(block)))
}

func TestFullLoginsToOpenSSH(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	_, stranger, _ := ed25519.GenerateKey(nil)
	s, gate := startOpenSSH(t, key), startOpenSSH(t, key)
	keyFile := s.settings.SSH.KeyFile

	ring, socket := agent.NewKeyring(), filepath.Join(t.TempDir(), "agent")
	listener := must(net.Listen("unix", socket))
	defer listener.Close()
	if err := ring.Add(agent.AddedKey{PrivateKey: key}); err != nil {
		t.Fatal(err)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _ = agent.ServeAgent(ring, conn) }()
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", socket)
	t.Setenv("HOME", t.TempDir())

	for name, settings := range map[string]drivers.SSHSettings{
		"key file":   {KeyFile: keyFile},
		"passphrase": {KeyFile: writeKey(t, key, "open sesame"), Passphrase: secret.New("open sesame")},
		"agent":      {Agent: true},
		"jump host":  {KeyFile: keyFile, JumpHost: gate.settings.Address(Port)},
		"ssh_config": {ConfigFile: writeFile(t, fmt.Sprintf("Host gate\n HostName 127.0.0.1\n Port %d\nHost *\n IdentityFile %s\n ProxyJump gate\n", gate.settings.Port, keyFile))},
	} {
		t.Run(name, func(t *testing.T) {
			s.settings.SSH = settings
			s.login(t, "", "")
		})
	}
	if s.pins.KeyType(gate.settings.Address(Port)) == "" {
		t.Error("the jump host's key was not pinned")
	}
	s.settings.SSH = drivers.SSHSettings{KeyFile: writeKey(t, stranger, "")}
	s.login(t, drivers.ErrLoginRefused, "refused the login")

	old := startOpenSSH(t, key, "KexAlgorithms=diffie-hellman-group1-sha1", "Ciphers=aes128-cbc", "MACs=hmac-sha1")
	old.login(t, drivers.ErrUnreachable, "old_algorithms")
	old.settings.SSH.OldAlgorithms = true
	old.login(t, "", "")
}

func TestFullChannelsOfOpenSSH(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	s, ctx := startOpenSSH(t, key), t.Context()

	client := must(Dial(ctx, s.settings, s.pins, Port))
	defer client.Close()
	if got := must(client.Exec(ctx, "cat; echo oops >&2; exit 3", []byte("in"))); string(got.Stdout) != "in" || !bytes.HasSuffix(got.Stderr, []byte("oops\n")) || got.Status != 3 {
		t.Errorf("exec gave %+v", got)
	}

	stream := must(Subsystem(ctx, s.settings, s.pins, Port, "echo"))
	defer stream.Close()
	echo := make([]byte, 2)
	must(io.WriteString(stream, "hi"))
	if must(io.ReadFull(stream, echo)); string(echo) != "hi" {
		t.Errorf("the subsystem said %q", echo)
	}
	if _, err := Subsystem(ctx, s.settings, s.pins, Port, "netconf"); !errors.Is(err, drivers.ErrRejected) {
		t.Errorf("a missing subsystem gave %v", err)
	}

	scp, path, text := SCP{s.settings, s.pins}, filepath.Join(t.TempDir(), "it's a $file"), strings.Repeat("0123456789\x00", 100_000)
	var back strings.Builder
	if err := errors.Join(scp.PutFile(ctx, path, "name", int64(len(text)), strings.NewReader(text)), scp.GetFile(ctx, path, &back)); err != nil || back.String() != text {
		t.Errorf("%d of %d bytes came back: %v", back.Len(), len(text), err)
	}
	if err := scp.GetFile(ctx, path+"x", io.Discard); !errors.Is(err, drivers.ErrRejected) || !strings.Contains(err.Error(), "No such file") {
		t.Errorf("a missing file gave %v", err)
	}
}
