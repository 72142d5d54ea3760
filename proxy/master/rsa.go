package master

import (
	"bytes"
	"crypto"
	_ "crypto/md5" // The hashes are reached through crypto.Hash.
	"crypto/rand"
	"crypto/rsa"
	_ "crypto/sha1" // It registers itself for hashNamed.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"
)

// hashNamed finds a hash by Salt's name for it, in either case.
func hashNamed(name string) (crypto.Hash, bool) {
	for _, hash := range []crypto.Hash{crypto.MD5, crypto.SHA1, crypto.SHA224, crypto.SHA256, crypto.SHA384, crypto.SHA512} {
		if strings.EqualFold(strings.ReplaceAll(hash.String(), "-", ""), name) {
			return hash, true
		}
	}
	return 0, false
}

func digest(hash crypto.Hash, data []byte) []byte {
	h := hash.New()
	h.Write(data)
	return h.Sum(nil)
}

func hexDigest(hash crypto.Hash, data []byte) string { return hex.EncodeToString(digest(hash, data)) }

// encryption is one of Salt's RSA encryption algorithms.
type encryption struct{ hash crypto.Hash }

func parseEncryption(name string) (encryption, error) {
	padding, hashName, _ := strings.Cut(name, "-")
	hash, ok := hashNamed(hashName)
	if !ok || hash == crypto.MD5 || padding != "OAEP" {
		return encryption{}, fmt.Errorf("encryption_algorithm %q is not supported: use OAEP with SHA1, SHA224, SHA256, SHA384 or SHA512", name)
	}
	return encryption{hash}, nil
}

func (e encryption) encrypt(key *rsa.PublicKey, data []byte) ([]byte, error) {
	return rsa.EncryptOAEP(e.hash.New(), rand.Reader, key, data, nil)
}

func (e encryption) decrypt(key *rsa.PrivateKey, data []byte) ([]byte, error) {
	return rsa.DecryptOAEP(e.hash.New(), nil, key, data, nil)
}

// signing is one of Salt's RSA signature algorithms.
type signing struct {
	hash crypto.Hash
	pss  bool
}

func parseSigning(name string) (signing, error) {
	padding, hashName, _ := strings.Cut(name, "-")
	hash, ok := hashNamed(hashName)
	if !ok || hash == crypto.MD5 || padding != "PKCS1v15" && padding != "PSS" {
		return signing{}, fmt.Errorf("signing_algorithm %q is not supported: use PKCS1v15 or PSS with SHA1, SHA224, SHA256, SHA384 or SHA512", name)
	}
	return signing{hash, padding == "PSS"}, nil
}

func (s signing) sign(key *rsa.PrivateKey, data []byte) ([]byte, error) {
	if s.pss {
		return rsa.SignPSS(rand.Reader, key, s.hash, digest(s.hash, data), &rsa.PSSOptions{SaltLength: rsa.PSSSaltLengthEqualsHash})
	}
	return rsa.SignPKCS1v15(nil, key, s.hash, digest(s.hash, data))
}

func (s signing) verify(key *rsa.PublicKey, data, signature []byte) bool {
	if s.pss {
		return rsa.VerifyPSS(key, s.hash, digest(s.hash, data), signature, nil) == nil
	}
	return rsa.VerifyPKCS1v15(key, s.hash, digest(s.hash, data), signature) == nil
}

// x931Block pads an unhashed message as ANSI X9.31 does: 6B BB..BB BA message CC.
// Keys are far longer than the messages that Salt signs this way.
func x931Block(key *rsa.PublicKey, message []byte) *big.Int {
	block := append([]byte{0x6b}, bytes.Repeat([]byte{0xbb}, max(0, key.Size()-len(message)-3))...)
	block = append(append(append(block, 0xba), message...), 0xcc)
	return new(big.Int).SetBytes(block)
}

// signX931 is not constant-time. It is used once per key, on a fixed message.
func signX931(key *rsa.PrivateKey, message []byte) []byte {
	signature := new(big.Int).Exp(x931Block(&key.PublicKey, message), key.D, key.N)
	if other := new(big.Int).Sub(key.N, signature); other.Cmp(signature) < 0 {
		signature = other
	}
	return signature.FillBytes(make([]byte, key.Size()))
}

func verifyX931(key *rsa.PublicKey, message, signature []byte) bool {
	if len(signature) != key.Size() {
		return false
	}
	want := x931Block(key, message)
	got := new(big.Int).Exp(new(big.Int).SetBytes(signature), big.NewInt(int64(key.E)), key.N)
	return got.Cmp(want) == 0 || got.Sub(key.N, got).Cmp(want) == 0
}
