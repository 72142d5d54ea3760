package filters

import (
	"crypto/rand"

	"github.com/google/uuid"

	"saltgate/internal/digest"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

// saltNamespace is the one in which Salt derives UUIDs from names.
const saltNamespace = "91633ebf-1c86-5e33-935a-28061f4b480e"

func hashes() table {
	randomHash := fallible(py.Sig("size, hash_type", 9999999999, nil), func(a py.Args) (value.Value, error) {
		if a.Bool(1) {
			return digest.Random(a.Text(1), a.Int(0))
		}
		return digest.Random("md5", a.Int(0))
	})
	t := table{
		"base64_encode": filter(py.Sig("instr"), func(a py.Args) value.Value {
			py.CheckText(len(octets(a.Pos[0])) / 3 * 4)
			return digest.Base64(octets(a.Pos[0]))
		}),
		"base64_decode": fallible(py.Sig("instr"), func(a py.Args) (value.Value, error) { return digest.FromBase64(octets(a.Pos[0])) }),
		"hmac": filter(py.Sig("string, shared_secret, challenge_hmac"), func(a py.Args) value.Value {
			return digest.Verify(octets(a.Pos[0]), octets(a.Pos[1]), octets(a.Pos[2]))
		}),
		"hmac_compute": fallible(py.Sig("string, shared_secret"), func(a py.Args) (value.Value, error) {
			return digest.HMAC("sha256", octets(a.Pos[0]), octets(a.Pos[1]))
		}),
		"uuid": filter(py.Sig("val"), func(a py.Args) value.Value {
			return uuid.NewSHA1(uuid.MustParse(saltNamespace), []byte(octets(a.Pos[0]))).String()
		}),
		"random_hash": randomHash,
		"rand_str":    randomHash,
		"random_str": filter(py.Sig("size", 32), func(a py.Args) value.Value {
			py.CheckText(a.Int(0))
			noise := make([]byte, max(a.Int(0), 0))
			rand.Read(noise)
			return digest.Base64(string(noise))[:len(noise)]
		}),
	}
	for _, name := range []string{"md5", "sha1", "sha256", "sha512"} {
		t[name] = fallible(py.Sig("instr"), func(a py.Args) (value.Value, error) { return digest.Hex(name, octets(a.Pos[0])) })
	}
	return t
}
