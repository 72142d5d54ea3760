package e2e

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"saltgate/e2e/lab"
	"saltgate/internal/value"
	"saltgate/proxy/master"
)

// testLink is a link with no minions on it, so that a test can play their part.
type testLink struct {
	*master.Link
	jobs chan *master.Publication

	mu       sync.Mutex
	requests map[string]int
}

func startLink(t testing.TB, opts master.Options, masters ...*lab.Master) *testLink {
	t.Helper()
	l := &testLink{jobs: make(chan *master.Publication, 4096), requests: map[string]int{}}
	for _, m := range masters {
		opts.Masters = append(opts.Masters, m.Address())
	}
	if opts.PKIDir == "" {
		opts.PKIDir = t.TempDir()
	}
	opts.RetryWait, opts.AuthTimeout = 200*time.Millisecond, time.Minute
	opts.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	opts.OnRequest = func(cmd string, _ time.Duration, _ error) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.requests[cmd]++
	}
	var err error
	l.Link, err = master.New(opts)
	lab.Check(t, err)
	var running sync.WaitGroup
	running.Go(func() { l.Run(t.Context(), func(pub *master.Publication) { l.jobs <- pub }) })
	t.Cleanup(running.Wait)
	return l
}

func (l *testLink) count(cmd string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.requests[cmd]
}

func (l *testLink) session(t testing.TB, id string) *master.Session {
	t.Helper()
	s, err := l.Session(id, master.SessionOptions{})
	lab.Check(t, err)
	return s
}

func (l *testLink) signIn(t *testing.T, id string) *master.Session {
	t.Helper()
	s := l.session(t, id)
	lab.Check(t, s.SignIn(t.Context()))
	lab.Check(t, l.WaitConnected(t.Context()))
	return s
}

// receive waits for a job, past any others on a shared master.
func (l *testLink) receive(t testing.TB, job *lab.Published) *master.Publication {
	t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case pub := <-l.jobs:
			if pub.JID == job.JID {
				return pub
			}
		case <-timeout:
			t.Fatalf("job %s did not arrive", job.JID)
		}
	}
}

func answer(ctx context.Context, s *master.Session, pub *master.Publication, result value.Value) error {
	return s.Return(pub.Bind(ctx), value.DictOf("jid", pub.JID, "fun", pub.Calls[0].Fun, "return", result, "retcode", 0, "success", true))
}

// roundTrip has the master publish a job for id, and the session answer it.
func (l *testLink) roundTrip(t *testing.T, m *lab.Master, s *master.Session, id string) {
	t.Helper()
	job := m.Publish(t, lab.Job{Target: id, Fun: "test.echo", Args: []any{"é"}})
	pub := l.receive(t, job)
	lab.Check(t, s.Admit(t.Context(), pub))
	lab.Check(t, answer(t.Context(), s, pub, value.DictOf("said", pub.Calls[0].Args[0], "share", 0.25)))
	if got, want := job.Wait(t, id)[id].String(), "{'said': 'é', 'share': 0.25}"; got != want {
		t.Errorf("the master got %s, want %s", got, want)
	}
	if err := s.Admit(t.Context(), pub); !errors.Is(err, master.ErrRepeated) {
		t.Errorf("a second Admit of the job: %v", err)
	}
}

func TestLinkCarriesJobsPillarAndEvents(t *testing.T) {
	onBothMasters(t, func(t *testing.T, m *lab.Master) {
		l := startLink(t, master.Options{SignPubMessages: true}, m)
		s := l.signIn(t, "link-basic")
		l.roundTrip(t, m, s, "link-basic")

		m.SetPillar(t, "link-basic", "where: {{ grains.link_site }}")
		pillar, err := s.Pillar(t.Context(), master.PillarRequest{Grains: value.DictOf("link_site", "fra"), Override: value.DictOf("n", 1)})
		if want := value.DictOf("where", "fra", "n", 1); err != nil || !value.Equal(pillar, want) {
			t.Errorf("the pillar is %s, %v", value.Repr(pillar), err)
		}

		events := m.Watch(t, "link/basic")
		lab.Check(t, s.Event(t.Context(), "link/basic", value.DictOf("port", 7)))
		if event := events.Next(t).Data; event.At("id") != "link-basic" || event.Sub("data").At("port") != 7 {
			t.Errorf("the event is %s", value.Repr(event))
		}
	})
}

func TestLinkTellsWhyAKeyIsRefused(t *testing.T) {
	onBothMasters(t, func(t *testing.T, m *lab.Master) {
		const id = lab.ManualPrefix + "link"
		l := startLink(t, master.Options{}, m)
		s := l.session(t, id)
		if err := s.SignIn(t.Context()); !errors.Is(err, master.ErrPending) || s.Accepted() {
			t.Fatalf("a new key: %v", err)
		}
		l.roundTrip(t, m, l.signIn(t, "link-beside"), "link-beside")
		m.Accept(t, id)
		lab.Check(t, s.SignIn(t.Context()))
		l.roundTrip(t, m, s, id)

		impostor, err := l.Session(id, master.SessionOptions{PKIDir: t.TempDir()})
		lab.Check(t, err)
		if err := impostor.SignIn(t.Context()); !errors.Is(err, master.ErrRejected) {
			t.Errorf("the id with another key: %v", err)
		}
	})
}

func TestLinkSharesFilesBetweenIDs(t *testing.T) {
	onBothMasters(t, func(t *testing.T, m *lab.Master) {
		noise := make([]byte, 5<<19)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		files := map[string]string{"link/large.bin": string(noise), "link/empty": "", "link/é.txt": "\ufeffcafé\r\n"}
		m.Serve(t, files)
		l := startLink(t, master.Options{}, m)
		sessions := []*master.Session{l.signIn(t, "link-f1"), l.signIn(t, "link-f2"), l.signIn(t, "link-f3")}
		job := func(wantHashes, wantChunks int) {
			t.Helper()
			since, hashes, chunks := time.Now(), l.count("_file_hash"), l.count("_serve_file")
			var readers sync.WaitGroup
			for _, s := range sessions {
				readers.Go(func() {
					for path, want := range files {
						if file, err := s.Files(since).Get(t.Context(), "base", path); err != nil || file.Data != want {
							t.Errorf("%s: %d bytes, want %d; %v", path, len(file.Data), len(want), err)
						}
					}
					if _, err := s.Files(since).Get(t.Context(), "base", "link/none"); !errors.Is(err, fs.ErrNotExist) {
						t.Errorf("a missing file: %v", err)
					}
				})
			}
			readers.Wait()
			if hashes, chunks = l.count("_file_hash")-hashes, l.count("_serve_file")-chunks; hashes != wantHashes || chunks != wantChunks {
				t.Errorf("the job took %d hashes and %d chunks, want %d and %d", hashes, chunks, wantHashes, wantChunks)
			}
		}
		job(4, 4)
		job(4, 0)
		files["link/é.txt"] = "changed"
		lab.WriteFile(t, m.FilePath("link/é.txt"), "changed")
		job(4, 1)

		server := sessions[0].Files(time.Now())
		if paths, err := server.List(t.Context(), "base"); err != nil || !slices.Contains(paths, "link/é.txt") {
			t.Errorf("the list is %q, %v", paths, err)
		}
		if envs, err := server.Envs(t.Context()); err != nil || !slices.Contains(envs, "base") {
			t.Errorf("the environments are %q, %v", envs, err)
		}
		if opts, err := server.MasterOpts(t.Context()); err != nil || opts.At("renderer") != "jinja|yaml" {
			t.Errorf("the options are %s, %v", value.Repr(opts), err)
		}
	})
}
