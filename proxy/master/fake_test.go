package master

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"net"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
)

// testKeySize is the least that Go allows, since the tests make many keys.
const testKeySize = 1024

var (
	oaep  = encryption{crypto.SHA1}
	pkcs1 = signing{hash: crypto.SHA1}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// fakeMaster misbehaves on demand, which a real one cannot be made to. The
// tests in package e2e show that the honest exchange is Salt's.
type fakeMaster struct {
	t                   testing.TB
	requests, publisher net.Listener
	subscribers         chan *zmq4.Conn
	workers             sync.WaitGroup

	// mu is held while a request is answered.
	mu               sync.Mutex
	keys             *keyPair
	publish, session string
	minion           *rsa.PublicKey
	deleted          map[string]bool
	counts           map[string]int
	// tamper may change the parts of a reply, by their names, before they are signed or sealed.
	tamper func(part string, fields *value.Dict)
	// hold is called outside the lock, before a request is answered.
	hold func(cmd string)
}

func newKeyText() string {
	var key symmetricKey
	rand.Read(key[:])
	return base64.StdEncoding.EncodeToString(key[:])
}

func seal(keyText, nonce string, v value.Value) value.Bytes {
	return value.Bytes(must(parseSymmetricKey([]byte(keyText))).seal(append([]byte(nonce), must(msgpack.Marshal(v))...)))
}

func newFakeMaster(t testing.TB) *fakeMaster {
	m := &fakeMaster{
		t: t, keys: must(loadKeyPair(t.TempDir(), testKeySize)), publish: newKeyText(), session: newKeyText(),
		deleted: map[string]bool{}, counts: map[string]int{}, subscribers: make(chan *zmq4.Conn, 16),
		tamper: func(string, *value.Dict) {}, hold: func(string) {},
	}
	t.Cleanup(m.workers.Wait)
	m.requests = m.listen(zmq4.Router, func(conn *zmq4.Conn, msg zmq4.Msg) {
		reply := m.answer(must(msgpack.Unmarshal(msg.Frames[1])).(*value.Dict))
		_ = conn.SendMsg(zmq4.NewMsgFrom(nil, must(msgpack.Marshal(reply))))
	})
	m.publisher = m.listen(zmq4.Pub, func(conn *zmq4.Conn, _ zmq4.Msg) { m.subscribers <- conn })
	return m
}

func (m *fakeMaster) listen(kind zmq4.SocketType, handle func(*zmq4.Conn, zmq4.Msg)) net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	m.t.Cleanup(func() { listener.Close() })
	m.workers.Go(func() {
		for tcp, err := listener.Accept(); err == nil; tcp, err = listener.Accept() {
			defer tcp.Close()
			m.workers.Go(func() {
				for conn, err := zmq4.Open(tcp, null.Security(), kind, nil, true, nil); err == nil; {
					var msg zmq4.Msg
					// A publisher leaves PINGs unread, since its writes are the test's.
					if kind == zmq4.Pub {
						handle(conn, msg)
						return
					}
					if msg, err = conn.RecvMsg(); err == nil && msg.Type != zmq4.CmdMsg {
						handle(conn, msg)
					}
				}
			})
		}
	})
	return listener
}

func (m *fakeMaster) set(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func (m *fakeMaster) count(cmd string) (n int) {
	m.set(func() { n = m.counts[cmd] })
	return n
}

func (m *fakeMaster) answer(request *value.Dict) value.Value {
	m.mu.Lock()
	defer m.mu.Unlock()
	load := request.Sub("load")
	if load == nil {
		opened, err := must(parseSymmetricKey([]byte(m.session))).open(binary(request.At("load")), "")
		if err != nil || m.deleted[value.Str(request.At("id"))] {
			return "bad load"
		}
		load = opened.(*value.Dict)
	}
	cmd, hold := value.Str(load.At("cmd")), m.hold
	m.counts[cmd]++
	m.mu.Unlock()
	hold(cmd)
	m.mu.Lock()
	switch cmd {
	case "_auth":
		return m.signIn(load)
	case "_pillar":
		key := newKeyText()
		sealedKey := m.encrypt(key)
		data := m.part("pillar", "key", sealedKey, "nonce", load.At("nonce"), "pillar", value.DictOf("id", load.At("id")))
		return value.DictOf("key", sealedKey, "pillar", seal(key, "", m.signed("signed pillar", "data", data)))
	}
	return seal(m.session, value.Str(m.part("reply", "nonce", load.At("nonce")).At("nonce")), nil)
}

func (m *fakeMaster) signIn(load *value.Dict) value.Value {
	if m.deleted[value.Str(load.At("id"))] {
		return m.signed("signed refusal", "load", m.part("refusal", "ret", true, "nonce", load.At("nonce")))
	}
	m.minion = must(parsePublicKey(binary(load.At("pub")))).PublicKey
	token, _ := oaep.decrypt(m.keys.private, binary(load.At("token")))
	return m.signed("signed acceptance", "load", m.part("acceptance",
		"pub_key", m.keys.public, "publish_port", m.publisher.Addr().(*net.TCPAddr).Port, "nonce", load.At("nonce"),
		"aes", m.encrypt(m.publish), "session", m.encrypt(m.session), "token", m.encrypt(string(token)),
		"sig", value.Bytes(signX931(m.keys.private, []byte(hexDigest(crypto.SHA256, []byte(m.publish)))))))
}

func (m *fakeMaster) part(name string, pairs ...value.Value) *value.Dict {
	fields := value.DictOf(pairs...)
	m.tamper(name, fields)
	return fields
}

func (m *fakeMaster) signed(name, field string, load *value.Dict) *value.Dict {
	packed := must(msgpack.Marshal(load))
	return m.part(name, field, value.Bytes(packed), "sig", value.Bytes(must(pkcs1.sign(m.keys.private, packed))))
}

func (m *fakeMaster) encrypt(text string) value.Bytes {
	return value.Bytes(must(oaep.encrypt(m.minion, []byte(text))))
}

// job returns a publication's envelope.
func (m *fakeMaster) job(jid string, serial int) (envelope *value.Dict) {
	m.set(func() {
		sealed := seal(m.publish, "", value.DictOf("jid", jid, "tgt", "*", "fun", "test.ping", "arg", value.NewList(), "serial", serial))
		envelope = value.DictOf("enc", "aes", "load", sealed, "sig", value.Bytes(must(pkcs1.sign(m.keys.private, []byte(sealed)))))
	})
	return envelope
}

// rig is a running link to a fake master.
type rig struct {
	*fakeMaster
	link       *Link
	jobs       chan *Publication
	subscriber *zmq4.Conn
}

func newRig(t testing.TB, opts Options) *rig {
	r := &rig{fakeMaster: newFakeMaster(t), jobs: make(chan *Publication, 16)}
	opts.Masters = append(opts.Masters, r.requests.Addr().String())
	opts.PKIDir, opts.KeySize, opts.RetryWait, opts.AuthTimeout = t.TempDir(), testKeySize, 10*time.Millisecond, time.Minute
	r.link = must(New(opts))
	for _, remote := range r.link.remotes {
		// A loaded machine's delays must not pass for distance.
		remote.pool.pillars.stay, remote.pool.signIns.stay = time.Hour, time.Hour
	}
	r.workers.Go(func() { r.link.Run(t.Context(), func(pub *Publication) { r.jobs <- pub }) })
	return r
}

// pin stores a key as the master's.
func (r *rig) pin(keys *keyPair) {
	must(writePublicKey(filepath.Join(r.link.opts.PKIDir, masterKeyFile), &keys.private.PublicKey))
	r.link.trust.mu.Lock()
	defer r.link.trust.mu.Unlock()
	must(0, r.link.trust.reload())
}

func (r *rig) newSession(id string) *Session { return must(r.link.Session(id, SessionOptions{})) }

func (r *rig) signedIn(id string) *Session {
	r.t.Helper()
	s := r.newSession(id)
	if err := s.SignIn(r.t.Context()); err != nil {
		r.t.Fatal(err)
	}
	return s
}

func (r *rig) send(envelopes ...*value.Dict) {
	if r.subscriber == nil {
		r.subscriber = <-r.subscribers
	}
	for _, envelope := range envelopes {
		must(0, r.subscriber.SendMsg(zmq4.NewMsg(must(msgpack.Marshal(envelope)))))
	}
}

func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting until %s", what)
		}
	}
}
