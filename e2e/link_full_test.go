//go:build full

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"saltgate/e2e/lab"
	"saltgate/internal/cases"
	"saltgate/internal/judge"
	"saltgate/internal/value"
	"saltgate/internal/wait"
	"saltgate/proxy/master"
)

func onBothReleases(t *testing.T, test func(*testing.T, judge.Salt)) {
	for _, salt := range []judge.Salt{judge.Salt3008, judge.Salt3006} {
		t.Run(string(salt), func(t *testing.T) {
			salt.Python(t)
			test(t, salt)
		})
	}
}

// TestFullCases runs the cases that need a master of their own.
func TestFullCases(t *testing.T) {
	runCases(t, func(t *testing.T, c cases.Case) *lab.Master {
		if c.Master == nil {
			t.Skip("TestCases runs it")
		}
		opts := casesMaster(t)
		for key, val := range c.Master.All() {
			opts.Config[value.Str(key)] = val
		}
		return lab.StartMaster(t, opts)
	})
}

func TestFullPoolOutlivesRotationRevocationAndRestart(t *testing.T) {
	onBothReleases(t, func(t *testing.T, salt judge.Salt) {
		m := lab.StartMaster(t, lab.MasterOptions{Salt: salt, Config: lab.Map{"loop_interval": 1}})
		const revoked = lab.ManualPrefix + "sw"
		members := []string{"sw1", "sw2", revoked}
		m.AddDummies(t, members...)
		p := m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "control", Members: members})
		m.Accept(t, revoked)
		m.WaitAnswering(t, revoked)

		t.Run("the job that shows a rotation runs once", func(t *testing.T) {
			m.Rotate(t)
			signIns := m.Watch(t, "salt/auth")
			m.Run(t, lab.Job{Target: members, Fun: "grains.append", Args: []any{"runs", 1}})
			for id, runs := range m.Run(t, lab.Job{Target: members, Fun: "grains.get", Args: []any{"runs"}}) {
				if runs.String() != "[1]" {
					t.Errorf("%s has %s", id, runs)
				}
			}
			if n := len(signIns.Events()); n != 1 {
				t.Errorf("the rotation took %d sign-ins", n)
			}
		})
		t.Run("a deleted id runs nothing until it is accepted again", func(t *testing.T) {
			m.Delete(t, revoked)
			m.Rotate(t)
			m.Run(t, lab.Job{Target: "*", Fun: "grains.setval", Args: []any{"touched", true}})
			p.WaitLog(t, "the master no longer accepts this minion")
			m.Accept(t, revoked)
			m.WaitAnswering(t, revoked)
			if got := m.Call(t, revoked, "grains.get", "touched"); got.Value != "" {
				t.Errorf("it ran the job: %s", got)
			}
		})
		t.Run("a master that has restarted and lost its sessions is rejoined", func(t *testing.T) {
			m.Kill()
			lab.Check(t, os.RemoveAll(filepath.Join(m.Dir, "var/cache/salt/master/sessions")))
			m.Restart(t)
			m.WaitAnswering(t, members...)
		})
	})
}

func TestFullLinkKeepsAReturnWhileTheMasterIsDown(t *testing.T) {
	onBothReleases(t, func(t *testing.T, salt judge.Salt) {
		m := lab.StartMaster(t, lab.MasterOptions{Salt: salt})
		l := startLink(t, master.Options{}, m)
		s := l.signIn(t, "sw1")
		job := m.Publish(t, lab.Job{Target: "sw1", Fun: "test.ping"})
		pub := l.receive(t, job)
		m.Kill()
		lab.Check(t, answer(t.Context(), s, pub, "late"))
		if stats := l.Stats(); stats.KeptReturns != 1 || stats.Masters[0].Connected {
			t.Errorf("with the master down: %+v", stats)
		}
		m.Restart(t)
		wait.Until(t, "the return is sent", func() bool { return l.Stats().KeptReturns == 0 })
		// The return may precede the lab's listener, so ask the job cache.
		if output, err := m.Command(t, "salt-run", "--out=txt", "jobs.lookup_jid", job.JID).Output(); string(output) != "sw1: late\n" {
			t.Errorf("the job cache has %q: %v", output, err)
		}
		lab.Check(t, l.WaitConnected(t.Context()))
		l.roundTrip(t, m, s, "sw1")
	})
}

func TestFullSeveralMasters(t *testing.T) {
	first := lab.StartMaster(t, lab.MasterOptions{})
	second := lab.StartMaster(t, lab.MasterOptions{Salt: judge.Salt3006, KeyFrom: first})
	both := []*lab.Master{first, second}
	addresses := []string{first.Address(), second.Address()}
	for _, m := range both {
		m.SetPillar(t, "active", lab.Map{"proxy": lab.Map{"proxytype": "dummy"}, "from": m.Address()})
		m.AddDummies(t, "roaming")
		m.Serve(t, map[string]string{"who": m.Address()})
	}

	t.Run("a job uses the master that published it", func(t *testing.T) {
		starts := []*lab.Watcher{first.Watch(t, "salt/minion/active/start"), second.Watch(t, "salt/minion/active/start")}
		first.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "active", Config: lab.Map{"master": addresses, "grains": lab.Map{"site": "fra"}}, NoWait: true})
		for i, m := range both {
			starts[i].Next(t)
			m.WaitMatched(t, "G@site:fra", 1)
			m.WaitAnswering(t, "active")
			file, pillar := m.Call(t, "active", "cp.get_file_str", "salt://who"), m.Call(t, "active", "pillar.items")
			if file.Value != m.Address() || pillar.Dict().At("from") != m.Address() {
				t.Errorf("%s gets the file %s and the pillar %s", m.Address(), file, pillar)
			}
		}
	})
	t.Run("failover keeps cycling", func(t *testing.T) {
		first.Kill()
		p := second.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "roaming", Config: lab.Map{
			"master": addresses, "master_type": "failover", "grains": lab.Map{"site": "ams"},
		}})
		second.Kill()
		p.WaitLog(t, "the subscription ended")
		first.Restart(t)
		first.WaitMatched(t, "G@site:ams", 1)
		first.WaitAnswering(t, "roaming")
	})
}

func TestFullLinkWithSigningAndFiltering(t *testing.T) {
	onBothReleases(t, func(t *testing.T, salt judge.Salt) {
		m := lab.StartMaster(t, lab.MasterOptions{Salt: salt, Config: lab.Map{
			"master_sign_pubkey": true, "zmq_filtering": true, "signing_algorithm": "PKCS1v15-SHA1",
			"require_minion_sign_messages": true, "drop_messages_signature_fail": true,
		}})
		// This is what salt-key prints, but 3008's leaves out the master's own keys.
		finger, err := exec.Command(salt.Python(t), "-c", "import sys, salt.utils.crypt as c; print(c.pem_finger(sys.argv[1]))",
			filepath.Join(m.PKIDir, "master.pub")).Output()
		if err != nil || len(finger) < 95 {
			t.Fatalf("Salt gave the fingerprint %q: %v", finger, err)
		}
		opts := master.Options{
			PKIDir: t.TempDir(), MasterFinger: string(finger),
			VerifyMasterPubkeySign: true, AlwaysVerifySignature: true, SignPubMessages: true, MinionSignMessages: true, Filtering: true,
		}
		lab.CopyFile(t, filepath.Join(m.PKIDir, "master_sign.pub"), filepath.Join(opts.PKIDir, "master_sign.pub"))
		l := startLink(t, opts, m)
		sw1, sw2 := l.signIn(t, "sw1"), l.signIn(t, "sw2")
		l.roundTrip(t, m, sw1, "sw1")
		l.roundTrip(t, m, sw2, "sw2")
		l.receive(t, m.Publish(t, lab.Job{Target: "sw*", Fun: "test.ping"}))
		l.receive(t, m.Publish(t, lab.Job{Target: "sw1 or sw2", TargetType: "compound", Fun: "test.ping"}))
		if status := l.Stats().Masters[0]; status.Publications != 4 || status.Dropped != 0 {
			t.Errorf("after four jobs: %+v", status)
		}

		opts.MinionSignMessages = false
		unsigned := startLink(t, opts, m).signIn(t, "sw3")
		if err := unsigned.Return(t.Context(), value.DictOf("jid", "req", "fun", "test.ping", "return", true)); err == nil {
			t.Error("the master's refusal of an unsigned return went unnoticed")
		}
		lab.CopyFile(t, filepath.Join(opts.PKIDir, "minion.pub"), filepath.Join(opts.PKIDir, "master_sign.pub"))
		if err := startLink(t, opts, m).session(t, "sw4").SignIn(t.Context()); !errors.Is(err, master.ErrUntrusted) {
			t.Errorf("with the wrong signing key: %v", err)
		}
	})
}

func TestFullLinkNoticesAHalfOpenSubscription(t *testing.T) {
	m := master3008(t)
	relay := lab.StartRelay(t, m.PublishPort, 0)
	l := startLink(t, master.Options{PublishPort: relay.Port}, m)
	s := l.signIn(t, "link-severed")
	l.roundTrip(t, m, s, "link-severed")
	relay.Sever()
	wait.Until(t, "jobs arrive again", func() bool {
		m.Publish(t, lab.Job{Target: "link-severed", Fun: "test.ping"}).Close()
		return len(l.jobs) > 0
	})
}

// BenchmarkReturns has a thousand ids answer a job, near the master and far from it.
func BenchmarkReturns(b *testing.B) {
	m := lab.StartMaster(b, lab.MasterOptions{Config: lab.Map{"worker_threads": 5}})
	pki := b.TempDir()
	for _, distance := range []time.Duration{0, 150 * time.Millisecond} {
		b.Run(distance.String(), func(b *testing.B) {
			relay := lab.StartRelay(b, m.Port, distance)
			l := startLink(b, master.Options{PKIDir: pki, Masters: []string{fmt.Sprint("127.0.0.1:", relay.Port)}})
			sessions := make([]*master.Session, 1000)
			for i := range sessions {
				sessions[i] = l.session(b, fmt.Sprint("sw", i))
			}
			each := func(do func(*master.Session) error) {
				var all sync.WaitGroup
				for _, s := range sessions {
					all.Go(func() {
						if err := do(s); err != nil {
							b.Error(err)
						}
					})
				}
				all.Wait()
			}
			each(func(s *master.Session) error { return s.SignIn(b.Context()) })
			for b.Loop() {
				job := m.Publish(b, lab.Job{Target: "*", Fun: "test.ping"})
				pub := l.receive(b, job)
				each(func(s *master.Session) error { return answer(b.Context(), s, pub, true) })
				job.Wait(b)
			}
			b.ReportMetric(float64(l.Stats().Masters[0].Connections), "connections")
		})
	}
}
