package master

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"saltgate/internal/value"
)

// forge has the master put a wrong value in one field of one part of its replies.
func (r *rig) forge(part, field string, wrong func() value.Value) {
	r.set(func() {
		r.tamper = func(name string, fields *value.Dict) {
			if name == part {
				fields.Set(field, wrong())
			}
		}
	})
}

func noise() value.Value { return newNonce() }

func TestEveryPartOfASignInIsChecked(t *testing.T) {
	for _, c := range []struct{ part, field, want string }{
		{"signed acceptance", "sig", "not signed by the key in"},
		{"signed refusal", "sig", "not signed by the key in"},
		{"acceptance", "nonce", "answers another sign-in"},
		{"acceptance", "sig", "publish key is not signed"},
		{"acceptance", "token", "could not read a token"},
		{"acceptance", "pub_sig", "verify_master_pubkey_sign is off"},
	} {
		t.Run(c.part+"/"+c.field, func(t *testing.T) {
			r := newRig(t, Options{})
			r.pin(r.keys)
			r.set(func() { r.deleted["sw1"] = strings.Contains(c.part, "refusal") })
			r.forge(c.part, c.field, noise)
			s := r.newSession("sw1")
			if err := s.SignIn(t.Context()); !errors.Is(err, ErrUntrusted) || !strings.Contains(err.Error(), c.want) || s.Accepted() {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestRefusalsAreToldApart(t *testing.T) {
	r := newRig(t, Options{})
	r.set(func() { r.deleted["sw1"] = true })
	for ret, want := range map[value.Value]error{true: ErrPending, false: ErrRejected, "full": ErrFull} {
		r.forge("refusal", "ret", func() value.Value { return ret })
		if err := r.newSession("sw1").SignIn(t.Context()); !errors.Is(err, want) {
			t.Errorf("ret %v gives %v", ret, err)
		}
	}
}

func TestAChangedMasterKeyIsRefusedUntilTheOldIsRemoved(t *testing.T) {
	r := newRig(t, Options{})
	r.pin(must(loadKeyPair(t.TempDir(), testKeySize)))
	path := filepath.Join(r.link.opts.PKIDir, masterKeyFile)
	if err := r.newSession("sw1").SignIn(t.Context()); !errors.Is(err, ErrUntrusted) || !strings.Contains(err.Error(), "remove "+path) {
		t.Fatalf("got %v", err)
	}
	must(0, os.Remove(path))
	r.signedIn("sw1")
	if stored := string(must(os.ReadFile(path))); stored != r.keys.public {
		t.Errorf("stored %q", stored)
	}
}

func TestAWrongFingerprintStoresNoKey(t *testing.T) {
	r := newRig(t, Options{MasterFinger: "00:11"})
	if err := r.newSession("sw1").SignIn(t.Context()); !errors.Is(err, ErrUntrusted) || r.link.trust.reload() != nil || r.link.trust.stored != nil {
		t.Errorf("got %v", err)
	}
}

func TestRepliesMustAnswerTheirRequest(t *testing.T) {
	r := newRig(t, Options{})
	s := r.signedIn("sw1")
	if pillar, err := s.Pillar(t.Context(), PillarRequest{}); err != nil || pillar.At("id") != "sw1" {
		t.Fatalf("the honest pillar: %v, %v", pillar, err)
	}
	for _, forged := range [][2]string{{"pillar", "nonce"}, {"pillar", "key"}, {"signed pillar", "sig"}} {
		r.forge(forged[0], forged[1], noise)
		if _, err := s.Pillar(t.Context(), PillarRequest{}); err == nil {
			t.Errorf("took a pillar with a wrong %s", forged[1])
		}
	}
	r.forge("reply", "nonce", noise)
	if err := s.Event(t.Context(), "tag", nil); err == nil || !strings.Contains(err.Error(), "nonce") {
		t.Errorf("a reply with a wrong nonce: %v", err)
	}
}

func TestAnExpiredSessionIsRenewedOnce(t *testing.T) {
	r := newRig(t, Options{Connections: 2})
	s := r.signedIn("sw1")
	r.await("it is connected", r.link.remotes[0].connected)
	before := r.count("_auth")
	r.set(func() { r.session = newKeyText() })
	var senders sync.WaitGroup
	for range 10 {
		senders.Go(func() {
			if err := s.Event(t.Context(), "tag", nil); err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	if signIns, events := r.count("_auth")-before, r.count("_minion_event"); signIns != 1 || events != 10 {
		t.Errorf("%d sign-ins and %d events", signIns, events)
	}
}

func TestForgedAndReplayedPublicationsAreDropped(t *testing.T) {
	r := newRig(t, Options{SignPubMessages: true})
	r.signedIn("sw1")
	first, unsigned, foreign := r.job("1", 1), r.job("unsigned", 3), r.job("foreign", 4)
	unsigned.Delete("sig")
	foreign.Set("load", seal(newKeyText(), "", value.NewDict(0)))
	plain := value.DictOf("enc", "clear", "load", value.DictOf("jid", "plain", "tgt", "*", "fun", "test.ping"))
	r.send(first, first, r.job("2", 2), first, unsigned, foreign, plain, r.job("3", 3))
	for _, want := range []string{"1", "2", "3"} {
		if pub := <-r.jobs; pub.JID != want {
			t.Fatalf("got job %s, want %s", pub.JID, want)
		} else if pub.Load.Has("serial") {
			t.Errorf("job %s still has its serial", want)
		}
	}
	if status := r.link.Stats().Masters[0]; status.Dropped != 4 {
		t.Errorf("%+v", status)
	}
}

func TestAfterARotationEachIDProvesItselfOnce(t *testing.T) {
	r := newRig(t, Options{})
	kept, deleted := r.signedIn("kept"), r.signedIn("deleted")
	r.send(r.job("old", 7))
	<-r.jobs
	r.set(func() { r.deleted["deleted"], r.publish = true, newKeyText() })
	r.send(r.job("new", 1), r.job("next", 2))
	for range 2 {
		pub := <-r.jobs
		if err := kept.Admit(t.Context(), pub); err != nil {
			t.Errorf("job %s: %v", pub.JID, err)
		}
		if err := deleted.Admit(t.Context(), pub); !errors.Is(err, ErrPending) || deleted.Accepted() {
			t.Errorf("job %s on a deleted id: %v", pub.JID, err)
		}
	}
	if proofs := r.count("_file_hash"); proofs > 1 {
		t.Errorf("%d proofs", proofs)
	}
	r.set(func() { clear(r.deleted) })
	r.await("the id is signed in again", deleted.Accepted)
}

func TestAJobSentJustBeforeARotationStillRuns(t *testing.T) {
	r := newRig(t, Options{})
	r.signedIn("sw1")
	early, stale := r.job("early", 1), r.job("stale", 2)
	r.set(func() { r.publish = newKeyText() })
	r.signedIn("sw2")
	r.send(early, r.job("new", 1), stale, r.job("last", 2))
	for _, want := range []string{"early", "new", "last"} {
		if pub := <-r.jobs; pub.JID != want {
			t.Fatalf("got job %s, want %s", pub.JID, want)
		}
	}
}

func TestSlowPillarsLeaveRoomForReturns(t *testing.T) {
	r := newRig(t, Options{MaxPillars: 2})
	s := r.signedIn("sw1")
	release := make(chan struct{})
	r.set(func() {
		r.hold = func(cmd string) {
			if cmd == "_pillar" {
				<-release
			}
		}
	})
	var askers sync.WaitGroup
	defer askers.Wait()
	defer close(release)
	for range 20 {
		askers.Go(func() { must(s.Pillar(t.Context(), PillarRequest{})) })
	}
	r.await("all have asked", func() bool { return r.link.Stats().Masters[0].Requests >= 20 && r.count("_pillar") >= 2 })
	if err := s.Return(t.Context(), value.DictOf("jid", "1")); err != nil || r.count("_return") != 1 || r.count("_pillar") != 2 {
		t.Errorf("%d returns beside %d pillars: %v", r.count("_return"), r.count("_pillar"), err)
	}
}

func TestSignInsArePacedWhenEverySessionExpires(t *testing.T) {
	r := newRig(t, Options{})
	sessions := make([]*Session, 20)
	for i := range sessions {
		sessions[i] = r.signedIn(fmt.Sprint("sw", i))
	}
	r.await("it is connected", r.link.remotes[0].connected)
	before, release := r.count("_auth"), make(chan struct{})
	r.set(func() { r.session, r.hold = newKeyText(), func(string) { <-release } })
	var senders sync.WaitGroup
	for _, s := range sessions {
		senders.Go(func() { must(0, s.Event(t.Context(), "tag", nil)) })
	}
	general := r.link.remotes[0].pool.general.turns
	r.await("all wait to sign in", func() bool {
		if r.count("_auth") < before+4 || !general.TryAcquire(laneUnits) {
			return false
		}
		general.Release(laneUnits)
		return r.link.Stats().Masters[0].Requests == len(sessions)
	})
	atOnce := r.count("_auth") - before
	close(release)
	if senders.Wait(); atOnce != 4 || r.count("_minion_event") != len(sessions) {
		t.Errorf("%d sign-ins at once, and %d events", atOnce, r.count("_minion_event"))
	}
}

func TestEveryMasterGetsTheMineAndOneAnEvent(t *testing.T) {
	other := newFakeMaster(t)
	r := newRig(t, Options{Masters: []string{other.requests.Addr().String()}})
	other.set(func() { other.keys = r.keys })
	s := r.signedIn("sw1")
	r.await("both are connected", func() bool { return r.link.remotes[0].connected() && r.link.remotes[1].connected() })
	must(s.Request(t.Context(), "_mine", nil))
	must(s.Request(r.link.remotes[1].bind(t.Context()), "_mine", nil))
	must(0, s.Event(ToAll(t.Context()), "start", nil))
	must(0, s.Event(t.Context(), "tag", nil))
	if mines, events := [2]int{other.count("_mine"), r.count("_mine")}, [2]int{other.count("_minion_event"), r.count("_minion_event")}; mines != [2]int{1, 2} || events != [2]int{2, 1} {
		t.Errorf("the masters got %v mines and %v events", mines, events)
	}
}

func TestLanesWidenWithDistance(t *testing.T) {
	p := newPool(nil, new(Options{}.withDefaults()))
	for distance, want := range map[time.Duration][2]int{200 * time.Microsecond: {8, 5}, 150 * time.Millisecond: {158, 20}, time.Minute: {256, 256}} {
		if got := [2]int{p.general.width(distance), p.pillars.width(distance)}; got != want {
			t.Errorf("at %v, returns and pillars get %v, want %v", distance, got, want)
		}
	}
}

func TestKeptReturnsAreBoundedAndGoToTheNextMaster(t *testing.T) {
	gone := newFakeMaster(t)
	gone.requests.Close()
	r := newRig(t, Options{Masters: []string{gone.requests.Addr().String()}, Failover: true})
	idle := must(New(r.link.opts))
	s := must(idle.Session("sw1", SessionOptions{}))
	must(0, s.Return(t.Context(), value.DictOf("jid", "1")))
	idle.outbox.bytes += maxKeptBytes
	if err := s.Return(t.Context(), value.DictOf("jid", "2")); !errors.Is(err, ErrUnreachable) {
		t.Errorf("past the bound: %v", err)
	}
	idle.outbox.bytes -= maxKeptBytes
	r.workers.Go(func() { idle.Run(t.Context(), func(*Publication) {}) })
	r.await("it is sent", func() bool { return idle.Stats().KeptReturns == 0 })
	if returns, bytes := r.count("_return"), idle.Stats().KeptBytes; returns != 1 || bytes != 0 {
		t.Errorf("%d returns, and %d bytes still kept", returns, bytes)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, opts := range map[string]Options{
		"encryption_algorithm":      {EncryptionAlgorithm: "X25519"},
		"signing_algorithm":         {SigningAlgorithm: "Ed25519"},
		"source_address":            {SourceIP: "eth0"},
		"verify_master_pubkey_sign": {VerifyMasterPubkeySign: true},
		"no master":                 {},
	} {
		opts.PKIDir = t.TempDir()
		if _, err := New(opts); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkReturn includes the fake master's half of the work.
func BenchmarkReturn(b *testing.B) {
	s := newRig(b, Options{}).signedIn("sw1")
	fields := value.DictOf("jid", "20270102170814000000", "fun", "test.ping", "fun_args", value.NewList(), "return", true, "retcode", 0, "success", true)
	b.ReportAllocs()
	for b.Loop() {
		must(0, s.Return(b.Context(), fields))
	}
}
