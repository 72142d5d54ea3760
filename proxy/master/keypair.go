package master

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"saltgate/internal/store"
	"saltgate/internal/value"
)

// The files of a pki_dir.
const (
	privateKeyFile = "minion.pem"
	publicKeyFile  = "minion.pub"
	masterKeyFile  = "minion_master.pub"
)

// keyPair is what one or many minions prove themselves with.
type keyPair struct {
	private *rsa.PrivateKey
	// public is the PEM text that the master compares with its own copy.
	public string
	// token goes with every request.
	token value.Value
}

// loadKeyPair reads the pair in dir, and makes what is missing of it.
func loadKeyPair(dir string, bits int) (*keyPair, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// Proxies that start together on an empty pki_dir must end up with one pair.
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}

	privatePath, publicPath := filepath.Join(dir, privateKeyFile), filepath.Join(dir, publicKeyFile)
	private, err := readPrivateKey(privatePath)
	generated := errors.Is(err, fs.ErrNotExist)
	if generated {
		private, err = generatePrivateKey(privatePath, bits)
	}
	if err != nil {
		return nil, err
	}
	public, err := readPublicKey(publicPath)
	if generated || errors.Is(err, fs.ErrNotExist) {
		public, err = writePublicKey(publicPath, &private.PublicKey)
	}
	if err != nil {
		return nil, err
	}
	if !public.Equal(&private.PublicKey) {
		return nil, fmt.Errorf("%s is not the public half of %s: remove it, and it is written afresh", publicPath, privatePath)
	}
	return &keyPair{private: private, public: public.text, token: value.Bytes(signX931(private, []byte("salt")))}, nil
}

func generatePrivateKey(path string, bits int) (*rsa.PrivateKey, error) {
	key, err := rsa.GenerateKey(rand.Reader, bits)
	if err != nil {
		return nil, fmt.Errorf("keysize %d: %w", bits, err)
	}
	block := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	return key, store.WriteFile(path, pem.EncodeToMemory(block))
}

func readPrivateKey(path string) (*rsa.PrivateKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := parseKey(text, "RSA PRIVATE KEY", x509.ParsePKCS1PrivateKey, x509.ParsePKCS8PrivateKey)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// parseKey reads an RSA key from PEM text, in RSA's own format or the general one.
func parseKey[K any](text []byte, rsaType string, asRSA func([]byte) (*K, error), asAny func([]byte) (any, error)) (*K, error) {
	block, _ := pem.Decode(bytes.TrimPrefix(text, []byte("\ufeff")))
	if block == nil {
		return nil, errors.New("not a key in PEM format")
	}
	if block.Type == rsaType {
		return asRSA(block.Bytes)
	}
	parsed, _ := asAny(block.Bytes)
	key, ok := parsed.(*K)
	if !ok {
		return nil, errors.New("not an unencrypted RSA key, the only key_type that saltgate supports")
	}
	return key, nil
}

// publicKey is a key with its PEM text, tidied as Salt tidies it.
type publicKey struct {
	*rsa.PublicKey
	text string
}

func parsePublicKey(text []byte) (*publicKey, error) {
	key, err := parseKey(text, "RSA PUBLIC KEY", x509.ParsePKCS1PublicKey, x509.ParsePKIXPublicKey)
	if err != nil {
		return nil, err
	}
	return &publicKey{key, strings.ReplaceAll(strings.Trim(string(text), "\ufeff \t\r\n"), "\r\n", "\n")}, nil
}

func readPublicKey(path string) (*publicKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, err := parsePublicKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

func writePublicKey(path string, key *rsa.PublicKey) (*publicKey, error) {
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return nil, err
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
	if err := store.WriteFile(path, text); err != nil {
		return nil, err
	}
	return parsePublicKey(text)
}
