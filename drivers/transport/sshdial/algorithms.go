package sshdial

import (
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"saltgate/drivers"
)

// setAlgorithms puts the old algorithms after the modern ones, so that opting
// in changes nothing for a modern device. Host keys of a type that is already
// trusted come first.
func setAlgorithms(config *ssh.ClientConfig, old bool, trustedTypes []string) {
	offer := ssh.SupportedAlgorithms()
	// Our own order, since a new one would have every device show another key.
	// Certificates are left out: they are reissued, which would break a pin.
	hostKeys := []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521,
		ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	}
	if old {
		extra := ssh.InsecureAlgorithms()
		offer.KeyExchanges = append(offer.KeyExchanges, extra.KeyExchanges...)
		offer.Ciphers = append(offer.Ciphers, extra.Ciphers...)
		offer.MACs = append(offer.MACs, extra.MACs...)
		hostKeys = append(hostKeys, ssh.KeyAlgoRSA, "ssh-dss")
	}
	rank := func(algorithm string) int {
		if strings.HasPrefix(algorithm, "rsa-sha2-") {
			algorithm = ssh.KeyAlgoRSA
		}
		if slices.Contains(trustedTypes, algorithm) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(hostKeys, func(a, b string) int { return rank(a) - rank(b) })
	config.KeyExchanges, config.Ciphers, config.MACs = offer.KeyExchanges, offer.Ciphers, offer.MACs
	config.HostKeyAlgorithms = hostKeys
}

func algorithmError(address string, mismatch *ssh.AlgorithmNegotiationError, old bool) error {
	fix := "to allow old algorithms, set " + oldAlgorithmsArg + ": True in optional_args"
	if old {
		fix = "saltgate supports none of them, even with " + oldAlgorithmsArg
	}
	return drivers.Errorf(drivers.ErrUnreachable, "Cannot connect to %s: for the SSH %s it offers only %s; %s",
		address, mismatch.What, strings.Join(mismatch.RequestedAlgorithms, ", "), fix)
}
