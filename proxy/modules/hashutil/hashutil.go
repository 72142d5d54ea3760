// Package hashutil is Salt's hashutil module: digests, signatures and base64.
package hashutil

import (
	"context"
	"crypto/hmac"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/digest"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/local"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	checksum := call.Text("checksum").Or("md5")
	message, secret, challenge := call.Text("string"), call.Text("shared_secret"), call.Text("challenge_hmac")
	funcs := []call.Func{
		ofText("hashutil.base64_b64encode", "Return instr in base64, on one line.", func(text string) (value.Value, error) { return digest.Base64(text), nil }),
		ofText("hashutil.base64_encodestring", "Return instr in base64, in lines.", func(text string) (value.Value, error) { return digest.Base64Lines(text), nil }),
		ofText("hashutil.base64_b64decode", "Decode base64.", digest.FromBase64),
		ofText("hashutil.base64_decodestring", "Decode base64 that is in lines.", digest.FromBase64),
		{
			Name: "hashutil.digest", Doc: "Return the digest of instr.",
			Params: call.Params{call.Text("instr"), checksum},
			Run:    call.Pure(func(a call.Args) (value.Value, error) { return digest.Hex(a.Text("checksum"), a.Text("instr")) }),
		}, {
			Name: "hashutil.digest_file", Doc: "Return the digest of a local file.",
			Params: call.Params{call.Text("infile"), checksum},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				data, err := j.Local().ReadFile(a.Text("infile"))
				if err != nil {
					return nil, err
				}
				return digest.Hex(a.Text("checksum"), string(data))
			},
		}, {
			Name: "hashutil.base64_encodefile", Doc: "Return a local file in base64, in lines.",
			Params: call.Params{call.Text("fname")},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				data, err := j.Local().ReadFile(a.Text("fname"))
				return digest.Base64Lines(string(data)), err
			},
		}, {
			Name: "hashutil.base64_decodefile", Doc: "Decode base64 into a local file.",
			Params: call.Params{call.Text("instr"), call.Text("outfile")},
			Run:    decodeFile,
		}, {
			Name: "hashutil.hmac_compute", Doc: "Return the HMAC-SHA256 of string, in hexadecimal.",
			Params: call.Params{message, secret},
			Run: call.Pure(func(a call.Args) (value.Value, error) {
				return digest.HMAC("sha256", a.Text("string"), a.Text("shared_secret"))
			}),
		}, {
			Name: "hashutil.hmac_signature", Doc: "Return whether challenge_hmac is the HMAC-SHA256 of string, in base64.",
			Params: call.Params{message, secret, challenge},
			Run: call.Pure(func(a call.Args) (value.Value, error) {
				return digest.Verify(a.Text("string"), a.Text("shared_secret"), a.Text("challenge_hmac")), nil
			}),
		}, {
			Name: "hashutil.github_signature", Doc: "Return whether challenge_hmac, as ALGORITHM=HEX, is the HMAC of string.",
			Params: call.Params{message, secret, challenge},
			Run: call.Pure(func(a call.Args) (value.Value, error) {
				algorithm, given, _ := strings.Cut(a.Text("challenge_hmac"), "=")
				want, err := digest.HMAC(algorithm, a.Text("string"), a.Text("shared_secret"))
				return hmac.Equal([]byte(want), []byte(given)), err
			}),
		},
	}
	for _, algorithm := range []string{"md5", "sha256", "sha512"} {
		funcs = append(funcs, ofText("hashutil."+algorithm+"_digest", "Return the "+algorithm+" digest of instr.",
			func(text string) (value.Value, error) { return digest.Hex(algorithm, text) }))
	}
	return funcs
}

func ofText(name, doc string, run func(string) (value.Value, error)) call.Func {
	return call.Func{Name: name, Doc: doc, Params: call.Params{call.Text("instr")},
		Run: call.Pure(func(a call.Args) (value.Value, error) { return run(a.Text("instr")) })}
}

func decodeFile(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	decoded, err := digest.FromBase64(a.Text("instr"))
	if err != nil {
		return nil, err
	}
	data, _ := call.Text("data").Convert(decoded)
	return true, local.Host{Disk: j.Local()}.WriteFile(ctx, a.Text("outfile"), []byte(data.(string)), drivers.Access{})
}
