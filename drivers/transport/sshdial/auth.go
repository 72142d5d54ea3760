package sshdial

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"saltgate/drivers"
	"saltgate/internal/secret"
)

// authenticator offers one hop its keys, and then the password. The password
// is sent once, by whichever method: a second try would only bring the
// account nearer to being locked.
type authenticator struct {
	hop          hop
	signers      []ssh.Signer
	agent        net.Conn
	passwordSent bool
}

func newAuthenticator(s drivers.Settings, h hop) (*authenticator, error) {
	a := &authenticator{hop: h}
	passphrase := cmp.Or(s.SSH.Passphrase, s.Password) // As paramiko does.
	if h.keyFile != "" {
		signer, err := readKey(h.keyFile, passphrase)
		if err != nil {
			return nil, err
		}
		a.signers = append(a.signers, signer)
	}
	for _, path := range h.spareKeys {
		// Like ssh, pass over a key that is missing or locked: the agent may hold it.
		if signer, err := readKey(path, passphrase); err == nil {
			a.signers = append(a.signers, signer)
		}
	}
	if h.agent {
		if err := a.addAgentKeys(s.Timeout); err != nil && len(a.signers) == 0 && h.password.IsZero() {
			a.close()
			return nil, fmt.Errorf("cannot use the SSH agent at $SSH_AUTH_SOCK: %w", err)
		}
	}
	return a, nil
}

func readKey(path string, passphrase secret.Text) (ssh.Signer, error) {
	pem, err := os.ReadFile(expandHome(path))
	if err != nil {
		return nil, fmt.Errorf("key_file: %w", err)
	}
	signer, err := ssh.ParsePrivateKey(pem)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if passphrase.IsZero() {
			return nil, fmt.Errorf("key_file %s is encrypted; set passphrase in optional_args", path)
		}
		signer, err = ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase.Reveal()))
	}
	if err != nil {
		return nil, fmt.Errorf("key_file %s: %w", path, err)
	}
	return signer, nil
}

func (a *authenticator) addAgentKeys(timeout time.Duration) error {
	conn, err := net.Dial("unix", os.Getenv("SSH_AUTH_SOCK"))
	if err != nil {
		return err
	}
	a.agent = conn
	if err := conn.SetDeadline(time.Now().Add(cmp.Or(timeout, drivers.DefaultTimeout))); err != nil {
		return err
	}
	signers, err := agent.NewClient(conn).Signers()
	a.signers = append(a.signers, signers...)
	return err
}

// close lets go of the keys, which the connection would otherwise keep in memory.
func (a *authenticator) close() {
	a.signers = nil
	if a.agent != nil {
		_ = a.agent.Close()
	}
}

func (a *authenticator) methods() []ssh.AuthMethod {
	var methods []ssh.AuthMethod
	if len(a.signers) > 0 {
		methods = append(methods, ssh.PublicKeysCallback(func() ([]ssh.Signer, error) { return a.signers, nil }))
	}
	if !a.hop.password.IsZero() || len(methods) == 0 {
		methods = append(methods, ssh.PasswordCallback(a.password), ssh.KeyboardInteractive(a.answer))
	}
	return methods
}

func (a *authenticator) password() (string, error) {
	if a.passwordSent {
		return "", a.refusal("the password is wrong")
	}
	a.passwordSent = true
	return a.hop.password.Reveal(), nil
}

// answer gives the password to the first hidden question, however it is worded.
func (a *authenticator) answer(_, _ string, questions []string, echoed []bool) ([]string, error) {
	answers := make([]string, len(questions))
	for i, question := range questions {
		asked := strings.ToLower(strings.TrimSpace(question))
		asked = asked[strings.LastIndexByte(asked, '\n')+1:]
		aboutPassword := strings.Contains(asked, "password")
		var err error
		switch {
		case strings.Contains(asked, "new password"):
			err = a.refusal("the password has expired")
		case aboutPassword || !echoed[i] && !a.passwordSent:
			answers[i], err = a.password()
		case strings.Contains(asked, "user") || strings.Contains(asked, "login"):
			answers[i] = a.hop.user
		default:
			err = a.refusal(fmt.Sprintf("it asks %.100q, which saltgate cannot answer", secret.Scrub(question, a.hop.password)))
		}
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func (a *authenticator) refusal(why string) error {
	return localError{drivers.Errorf(drivers.ErrLoginRefused, "%s refused the login of %q: %s", a.hop.address, a.hop.user, why)}
}
