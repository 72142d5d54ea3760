// Package digest hashes and encodes text as Python's hashlib, hmac and base64 do.
package digest

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"saltgate/internal/value"
)

func algorithm(name string) (func() hash.Hash, error) {
	switch name {
	case "md5":
		return md5.New, nil
	case "sha1":
		return sha1.New, nil
	case "sha224":
		return sha256.New224, nil
	case "sha256":
		return sha256.New, nil
	case "sha384":
		return sha512.New384, nil
	case "sha512":
		return sha512.New, nil
	case "sha3_256":
		return func() hash.Hash { return sha3.New256() }, nil
	case "sha3_512":
		return func() hash.Hash { return sha3.New512() }, nil
	}
	return nil, fmt.Errorf("Hash func '%s' is not supported.", name)
}

func sum(h hash.Hash, data string) []byte {
	h.Write([]byte(data))
	return h.Sum(nil)
}

// Hex returns the digest of data by the algorithm that hashlib calls name.
func Hex(name, data string) (string, error) {
	newHash, err := algorithm(name)
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(sum(newHash(), data)), nil
}

// HMAC returns the hexadecimal signature of data.
func HMAC(name, data, key string) (string, error) {
	newHash, err := algorithm(name)
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(sum(hmac.New(newHash, []byte(key)), data)), nil
}

// Verify reports whether signature is the base64 of data's HMAC-SHA256.
func Verify(data, key, signature string) bool {
	want := base64.StdEncoding.AppendEncode(nil, sum(hmac.New(sha256.New, []byte(key)), data))
	return hmac.Equal(want, []byte(signature))
}

// Random returns the digest of a random number from 0 to size.
func Random(name string, size int) (string, error) {
	if size < 0 {
		return "", errors.New("size must not be negative")
	}
	return Hex(name, strconv.FormatUint(rand.Uint64N(uint64(size)+1), 10))
}

// Base64 encodes data on one line.
func Base64(data string) string { return base64.StdEncoding.EncodeToString([]byte(data)) }

// Base64Lines encodes data in lines of 76 characters, as MIME and YAML have it.
func Base64Lines(data string) string {
	var text []byte
	for line := range slices.Chunk([]byte(data), 57) {
		text = append(base64.StdEncoding.AppendEncode(text, line), '\n')
	}
	return string(text)
}

// FromBase64 decodes text, skipping what is not of the alphabet as Python does.
// The result is a string if it is UTF-8, and otherwise value.Bytes.
func FromBase64(text string) (value.Value, error) {
	text = strings.Map(func(r rune) rune {
		if strings.ContainsRune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=", r) {
			return r
		}
		return -1
	}, text)
	bare := strings.TrimRight(text, "=")
	data, err := base64.RawStdEncoding.DecodeString(bare)
	switch {
	case err != nil || len(text) < (len(bare)+3)/4*4:
		return nil, errors.New("Incorrect padding")
	case utf8.Valid(data):
		return string(data), nil
	}
	return value.Bytes(data), nil
}
