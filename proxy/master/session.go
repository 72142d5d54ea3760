package master

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"saltgate/internal/value"
)

// rememberedJobs is how many job ids each minion keeps, as in Salt.
const rememberedJobs = 100

// Session is one id's standing with the masters. It has no goroutine and no
// connection of its own, and is safe for concurrent use.
type Session struct {
	link     *Link
	id       string
	keys     *keyPair
	autosign *value.Dict

	mu sync.Mutex
	// credentials has an entry for each of the link's masters.
	credentials []credential
	// enrolled is set by the first accepted sign-in. From then on, the link
	// keeps the id signed in with every master in use.
	enrolled bool
	// profile is the pillar request that every master should have cached.
	profile *PillarRequest
	// jobs are hashes of the latest job ids.
	jobs []uint64
}

// credential is an id's standing with one master.
type credential struct {
	// key seals the id's requests. It is nil unless the id is signed in.
	key *symmetricKey
	// proven is the latest epoch of the publish key in which the master took the id.
	proven uint32
	// refusal is the answer to the last sign-in, given at refusedAt.
	refusal   error
	refusedAt time.Time
	// profile is the one that this master has.
	profile *PillarRequest
}

// Session adds an id to the link.
func (l *Link) Session(id string, opts SessionOptions) (*Session, error) {
	keys, err := l.keyPair(cmp.Or(opts.PKIDir, l.opts.PKIDir))
	if err != nil {
		return nil, err
	}
	s := &Session{link: l, id: id, keys: keys, autosign: opts.AutosignGrains, credentials: make([]credential, len(l.remotes))}
	l.mu.Lock()
	l.sessions[s] = struct{}{}
	l.mu.Unlock()
	if l.opts.Filtering {
		for _, r := range l.remotes {
			r.subscribeTo(id)
		}
	}
	return s, nil
}

// Close takes the id off the link. Its kept returns are still sent.
func (s *Session) Close() {
	s.link.mu.Lock()
	defer s.link.mu.Unlock()
	delete(s.link.sessions, s)
}

// SignIn offers the id's key, and returns nil as soon as one master accepts it.
// The caller repeats it until then; afterwards the link signs in again by itself.
func (s *Session) SignIn(ctx context.Context) error {
	first, err := s.route(ctx, s.link.opts.AuthTimeout)
	if err != nil {
		return err
	}
	var failures []error
	for _, r := range s.link.remotes {
		if r != first && r.downCause() != nil {
			continue
		}
		if _, err = s.signIn(ctx, r, nil); err == nil {
			return nil
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// Accepted reports whether some master accepted the id when last asked.
func (s *Session) Accepted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.credentials, func(c credential) bool { return c.key != nil })
}

// Admit returns nil if the id may run a job that targets it; ask once for each.
// It refuses a job that the id has had before. All ids share the publish key,
// so after that has changed it also asks the master whether this id still stands.
func (s *Session) Admit(ctx context.Context, pub *Publication) error {
	r := pub.origin
	if c := s.credential(r); c.key == nil && time.Since(c.refusedAt) < r.tick() {
		return c.refusal
	} else if c.key == nil || c.proven < pub.epoch {
		// Without a path, this is the cheapest request that there is.
		if _, err := s.send(ctx, r, r.pool.general, "_file_hash", nil); err != nil {
			return err
		}
	}
	job := maphash.String(s.link.seed, pub.JID)
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.jobs, job) {
		return ErrRepeated
	}
	if len(s.jobs) == rememberedJobs {
		s.jobs = slices.Delete(s.jobs, 0, 1)
	}
	s.jobs = append(s.jobs, job)
	return nil
}

func (s *Session) credential(r *remote) credential {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.credentials[r.index]
}

func (s *Session) update(r *remote, change func(*credential)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.credentials[r.index])
}
