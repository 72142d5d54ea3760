package sim

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"net"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
)

// keys are a device's host key and self-signed certificate. Both follow from
// the seed, and are made on first use.
type keys struct {
	seed        [ed25519.SeedSize]byte
	host        func() (ssh.Signer, error)
	certificate func() (*tls.Certificate, error)
}

func newKeys(seed [ed25519.SeedSize]byte) *keys {
	return &keys{
		seed: seed,
		host: sync.OnceValues(func() (ssh.Signer, error) {
			return ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(seed[:]))
		}),
		certificate: sync.OnceValues(func() (*tls.Certificate, error) {
			key := ed25519.NewKeyFromSeed(seed[:])
			template := &x509.Certificate{
				SerialNumber: big.NewInt(1),
				Subject:      pkix.Name{CommonName: "saltgate-sim"},
				IPAddresses:  []net.IP{net.ParseIP(Host)},
				NotBefore:    time.Unix(0, 0),
				NotAfter:     time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
			}
			der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
			return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
		}),
	}
}

func (d *Device) currentKeys() *keys {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.keys
}
