package sshdial

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"saltgate/drivers"
)

// hostTrust decides on one host's key: by the known_hosts files where they
// list the host, and otherwise by its pin.
type hostTrust struct {
	settings drivers.SSHSettings
	pins     drivers.Pins
	address  string
}

func (t hostTrust) check(_ string, _ net.Addr, key ssh.PublicKey) error {
	err := t.lookUp(key)
	listed, isKeyError := errors.AsType[*knownhosts.KeyError](err)
	switch {
	case isKeyError && len(listed.Want) > 0:
		err = drivers.Errorf(drivers.ErrKeyChanged, "the key of %s is %s, not the one at %s:%d; if that is expected, correct that file",
			t.address, ssh.FingerprintSHA256(key), listed.Want[0].Filename, listed.Want[0].Line)
	case isKeyError && t.settings.AsOpenSSH && t.settings.Strict:
		err = drivers.Errorf(drivers.ErrKeyChanged, "the host key of %s, %s, is not in %s; to accept it, run saltgate ssh with -i, or set StrictHostKeyChecking=accept-new",
			t.address, ssh.FingerprintSHA256(key), t.settings.KnownHosts)
	case isKeyError && t.settings.AsOpenSSH:
		err = t.remember(key)
	case isKeyError && t.settings.Strict:
		err = drivers.Errorf(drivers.ErrKeyChanged, "ssh_strict is set, and %s is in no known_hosts file that system_host_keys or alt_key_file names", t.address)
	case isKeyError:
		err = t.pins.Check(t.address, key.Marshal())
	}
	if err != nil {
		return localError{err}
	}
	return nil
}

// lookUp checks key against the known_hosts files, of which there may be none.
func (t hostTrust) lookUp(key ssh.PublicKey) error {
	var files []string
	if t.settings.AsOpenSSH {
		files = slices.DeleteFunc([]string{expandHome(t.settings.KnownHosts), "/etc/ssh/ssh_known_hosts"}, func(file string) bool { return !exists(file) })
	} else if t.settings.KnownHosts != "" {
		files = append(files, expandHome(t.settings.KnownHosts))
	}
	if t.settings.SystemKnownHosts {
		if usual := expandHome("~/.ssh/known_hosts"); exists(usual) {
			files = append(files, usual)
		}
	}
	check, err := knownhosts.New(files...)
	if err != nil {
		return fmt.Errorf("reading the known hosts: %w", err)
	}
	return check(t.address, &net.TCPAddr{}, key)
}

// remember adds a key to the known hosts, in one write, since others may be adding theirs.
func (t hostTrust) remember(key ssh.PublicKey) error {
	path, line := expandHome(t.settings.KnownHosts), knownhosts.Line([]string{t.address}, key)+"\n"
	if old, _ := os.ReadFile(path); len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("keeping the host key: %w", err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("keeping the host key: %w", err)
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// keyTypes returns the types of the keys that the host is known by.
func (t hostTrust) keyTypes() (types []string) {
	// knownhosts only lists a host's keys in the error for a key that is not among them.
	nobody, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if listed, ok := errors.AsType[*knownhosts.KeyError](t.lookUp(nobody)); ok {
		for _, known := range listed.Want {
			types = append(types, known.Key.Type())
		}
	}
	if pins, ok := t.pins.(interface{ KeyType(address string) string }); ok && types == nil {
		types = append(types, pins.KeyType(t.address))
	}
	return types
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
