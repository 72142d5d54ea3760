package master

import (
	"crypto"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"saltgate/internal/store"
)

// trust decides which keys are a master's. The first one seen is stored, and
// only master_finger or the signing key can vouch for another. A link has one
// for all its ids, since any id's sign-in sets the publish key of all.
type trust struct {
	opts    *Options
	path    string
	hash    crypto.Hash
	signing signing

	mu     sync.Mutex
	stored *publicKey
}

func newTrust(opts *Options, signing signing) (*trust, error) {
	t := &trust{opts: opts, path: filepath.Join(opts.PKIDir, masterKeyFile), signing: signing}
	var known bool
	if t.hash, known = hashNamed(opts.HashType); !known && opts.MasterFinger != "" {
		return nil, fmt.Errorf("hash_type %q is not supported", opts.HashType)
	}
	if opts.VerifyMasterPubkeySign {
		if _, err := t.signingKey(); err != nil {
			return nil, err
		}
	}
	return t, t.reload()
}

func (t *trust) reload() (err error) {
	if t.stored, err = readPublicKey(t.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (t *trust) signingKey() (*publicKey, error) {
	key, err := readPublicKey(filepath.Join(t.opts.PKIDir, t.opts.MasterSignKeyName+".pub"))
	if err != nil {
		return nil, fmt.Errorf("verify_master_pubkey_sign needs a copy of the master's signing key: %w", err)
	}
	return key, nil
}

// pinned returns the stored key, or nil.
func (t *trust) pinned() *publicKey {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stored == nil || !t.fingerMatches(t.stored) {
		return nil
	}
	return t.stored
}

// admit returns the key in pem if it is to be trusted and the reply is signedBy
// it. endorsement is the signing key's signature over pem, if the master sent one.
func (t *trust) admit(pem, endorsement []byte, signedBy func(*publicKey) error) (*publicKey, error) {
	offered, err := parsePublicKey(pem)
	if err != nil {
		return nil, fmt.Errorf("its public key: %w", err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	isStored := func() bool { return t.stored != nil && t.stored.Equal(offered.PublicKey) }
	if !isStored() {
		// The operator may have removed or replaced the file since.
		if err := t.reload(); err != nil {
			return nil, err
		}
	}
	if err := t.judge(offered, isStored(), pem, endorsement); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUntrusted, err)
	}
	if err := signedBy(offered); err != nil {
		return nil, err
	}
	if !isStored() {
		if err := store.WriteFile(t.path, []byte(offered.text)); err != nil {
			return nil, err
		}
		t.stored = offered
	}
	return t.stored, nil
}

func (t *trust) judge(offered *publicKey, isStored bool, pem, endorsement []byte) error {
	verify := t.opts.VerifyMasterPubkeySign
	switch {
	case !t.fingerMatches(offered):
		return fmt.Errorf("its key has the fingerprint %s, and master_finger is %s", offered.finger(t.hash), t.opts.MasterFinger)
	case verify && len(endorsement) == 0:
		return errors.New("verify_master_pubkey_sign is on, but its key is not signed: set master_sign_pubkey on the master")
	case !verify && len(endorsement) > 0:
		return errors.New("its key is signed, but verify_master_pubkey_sign is off here: turn that on, or master_sign_pubkey off")
	case verify && (!isStored || t.opts.AlwaysVerifySignature):
		signer, err := t.signingKey()
		if err != nil {
			return err
		}
		signature, err := base64.StdEncoding.AppendDecode(nil, endorsement)
		if err != nil || !t.signing.verify(signer.PublicKey, pem, signature) {
			return fmt.Errorf("its key is not signed by %s.pub", t.opts.MasterSignKeyName)
		}
	case !isStored && t.stored != nil && t.opts.MasterFinger == "":
		return fmt.Errorf("its key has changed; if that is expected, remove %s", t.path)
	}
	return nil
}

func (t *trust) fingerMatches(key *publicKey) bool {
	want := strings.TrimSpace(t.opts.MasterFinger)
	return want == "" || strings.EqualFold(want, key.finger(t.hash))
}

// finger is the fingerprint that salt-key -F prints.
func (k *publicKey) finger(hash crypto.Hash) string {
	var body []byte
	for line := range strings.Lines(k.text) {
		if !strings.HasPrefix(line, "-----") && strings.TrimSpace(line) != "" {
			body = append(body, line...)
		}
	}
	return strings.ReplaceAll(fmt.Sprintf("% x", digest(hash, body)), " ", ":")
}
