package master

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
)

const (
	aesKeySize = 24
	// sealedPrefix starts every plaintext.
	sealedPrefix = "pickle::"
)

// errWrongKey means that a message was sealed with another key, or altered.
var errWrongKey = errors.New("message authentication failed")

// symmetricKey is Salt's pair of an AES-192-CBC key and an HMAC-SHA256 key. It
// is kept unexpanded, since every minion has one.
type symmetricKey [aesKeySize + sha256.Size]byte

func parseSymmetricKey(text []byte) (*symmetricKey, error) {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(raw) != len(symmetricKey{}) {
		return nil, errors.New("the master's key is not for AES-192-CBC with HMAC-SHA256, the only symmetric_algorithm that saltgate supports")
	}
	return (*symmetricKey)(raw), nil
}

func (k *symmetricKey) block() cipher.Block {
	block, _ := aes.NewCipher(k[:aesKeySize]) // The size is valid.
	return block
}

func (k *symmetricKey) mac(data []byte) []byte {
	mac := hmac.New(sha256.New, k[aesKeySize:])
	mac.Write(data)
	return mac.Sum(nil)
}

// seal encrypts and authenticates a packed message.
func (k *symmetricKey) seal(packed []byte) []byte {
	size := len(sealedPrefix) + len(packed)
	padding := aes.BlockSize - size%aes.BlockSize
	out := make([]byte, aes.BlockSize, aes.BlockSize+size+padding+sha256.Size)
	rand.Read(out)
	out = append(append(out, sealedPrefix...), packed...)
	out = append(out, bytes.Repeat([]byte{byte(padding)}, padding)...)
	iv, body := out[:aes.BlockSize], out[aes.BlockSize:]
	cipher.NewCBCEncrypter(k.block(), iv).CryptBlocks(body, body)
	return append(out, k.mac(out)...)
}

// open authenticates, decrypts and unpacks a message. A reply starts with its
// request's nonce; other messages have none.
func (k *symmetricKey) open(sealed []byte, nonce string) (value.Value, error) {
	end := len(sealed) - sha256.Size
	if end < 2*aes.BlockSize || end%aes.BlockSize != 0 || !hmac.Equal(k.mac(sealed[:end]), sealed[end:]) {
		return nil, errWrongKey
	}
	plain := make([]byte, end-aes.BlockSize)
	cipher.NewCBCDecrypter(k.block(), sealed[:aes.BlockSize]).CryptBlocks(plain, sealed[aes.BlockSize:end])
	padding := int(plain[len(plain)-1])
	if padding == 0 || padding > aes.BlockSize {
		return nil, errors.New("a sealed message is wrongly padded")
	}
	packed, ok := bytes.CutPrefix(plain[:len(plain)-padding], []byte(sealedPrefix+nonce))
	if !ok {
		return nil, errors.New("a sealed message does not answer this request: its nonce differs")
	}
	return msgpack.Unmarshal(packed)
}
