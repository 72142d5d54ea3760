package rest

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"saltgate/drivers"
)

// signedPin is pinned for a device whose certificate an authority signed. Such
// a certificate may be renewed freely, but one that nobody signed is then a
// change of key, and not a first contact.
const signedPin = "signed by a trusted authority"

func tlsConfig(s drivers.Settings, address string, pins drivers.Pins) (*tls.Config, error) {
	config := &tls.Config{ServerName: s.Host}
	if s.TLS.CertFile != "" || s.TLS.KeyFile != "" {
		identity, err := tls.LoadX509KeyPair(s.TLS.CertFile, cmp.Or(s.TLS.KeyFile, s.TLS.CertFile))
		if err != nil {
			return nil, fmt.Errorf("the client certificate %q: %w", s.TLS.CertFile, err)
		}
		config.Certificates = []tls.Certificate{identity}
	}
	if s.TLS.CAFile != "" {
		pem, err := os.ReadFile(s.TLS.CAFile)
		if err != nil {
			return nil, fmt.Errorf("the CA file: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("the CA file %s holds no PEM certificate", s.TLS.CAFile)
		}
	}
	if s.SSH.OldAlgorithms {
		config.MinVersion = tls.VersionTLS10
		for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
		}
	}
	if s.TLS.CAFile == "" && !s.TLS.Verify {
		config.InsecureSkipVerify = true // VerifyConnection does it instead.
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if !signedFor(s.Host, state.PeerCertificates) {
				return pins.Check(address, state.PeerCertificates[0].Raw)
			}
			if err := pins.Check(address, []byte(signedPin)); !errors.Is(err, drivers.ErrKeyChanged) {
				return err
			}
			return nil
		}
	}
	return config, nil
}

// signedFor reports whether one of the system's authorities vouches for the chain.
func signedFor(host string, chain []*x509.Certificate) bool {
	// Most devices sign their own, and loading the authorities takes megabytes.
	if bytes.Equal(chain[0].RawIssuer, chain[0].RawSubject) {
		return false
	}
	options := x509.VerifyOptions{DNSName: host, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(options)
	return err == nil
}

func explainHandshake(err error) error {
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return fmt.Errorf("%w; if the port is for plain HTTP, set transport: http", err)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; set ca_file to the authority that signed it, or turn verification off to pin the certificate instead", err)
	}
	// crypto/tls does not export the alerts that it receives.
	if text := err.Error(); strings.Contains(text, "handshake failure") || strings.Contains(text, "protocol version") {
		return fmt.Errorf("%w; if the device has only old ciphers or TLS versions, set old_algorithms: True", err)
	}
	return err
}

// ReadVerify takes ca_file, and an argument that, as in Python's requests, is a flag or the authorities' file.
func ReadVerify(s *drivers.Settings, args *drivers.Args, names ...string) {
	args.String(&s.TLS.CAFile, "ca_file")
	switch verify, name := args.Take(names...); verify := verify.(type) {
	case nil:
	case bool:
		s.TLS.Verify = verify
	case string:
		s.TLS.CAFile = verify
	default:
		args.Refuse(name, "must be True, False or the path of a CA file")
	}
}
