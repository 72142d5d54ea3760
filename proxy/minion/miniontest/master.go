package miniontest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/master"
)

// Master is a master in memory, for one minion.
type Master struct {
	id    string
	files files

	mu       sync.Mutex
	pillar   func(master.PillarRequest) *value.Dict
	mine     *value.Dict
	events   []Event
	returns  []*value.Dict
	requests map[string]int
	away     bool
}

// Event is one that the minion fired.
type Event struct {
	Tag  string
	Data value.Value
}

// Events returns the events so far.
func (m *Master) Events() []Event {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.events)
}

// Returns gives the returns so far of scheduled jobs and startup states.
func (m *Master) Returns() []*value.Dict {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.returns)
}

// Requests counts the requests so far with one command, such as _pillar.
func (m *Master) Requests(cmd string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests[cmd]
}

// SetPillar replaces the pillar on the master, and tells nobody. One with no
// proxy key gets the dummy's.
func (m *Master) SetPillar(pillar *value.Dict) {
	whole := value.DictOf("proxy", value.DictOf("proxytype", "dummy"))
	whole.Update(pillar)
	m.CompilePillarWith(func(master.PillarRequest) *value.Dict { return whole })
}

// SetAway makes events, returns and the mine fail, as when the master cannot be reached.
func (m *Master) SetAway(away bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.away = away
}

// CompilePillarWith makes the pillar depend on the request.
func (m *Master) CompilePillarWith(compile func(master.PillarRequest) *value.Dict) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pillar = compile
}

// Pillar compiles the pillar.
func (m *Master) Pillar(_ context.Context, req master.PillarRequest) (*value.Dict, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests["_pillar"]++
	return m.pillar(req).Merged(req.Override.Copy(), false), nil
}

// Request knows events and the mine. Like Salt's master, it answers anything else with {}.
func (m *Master) Request(_ context.Context, cmd string, fields *value.Dict) (value.Value, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.requests[cmd]++; m.away {
		return nil, master.ErrUnreachable
	}
	switch fields = fields.Copy(); cmd {
	case "_minion_event":
		events, several := value.Items(fields.At("events"))
		if !several {
			events = []value.Value{fields}
		}
		for _, event := range events {
			m.events = append(m.events, Event{value.Str(event.(*value.Dict).At("tag")), event.(*value.Dict).At("data")})
		}
	case "_return":
		m.returns = append(m.returns, fields)
	case "_mine_flush":
		m.mine = value.NewDict(0)
	case "_mine":
		m.mine.Update(fields.Sub("data"))
	case "_mine_delete":
		m.mine.Delete(fields.At("fun"))
	case "_mine_get":
		if v, ok := m.mine.Get(fields.At("fun")); ok {
			return value.DictOf(m.id, value.Copy(v)), nil
		}
	}
	return value.NewDict(0), nil
}

// Return keeps a return.
func (m *Master) Return(ctx context.Context, fields *value.Dict) error {
	_, err := m.Request(ctx, "_return", fields)
	return err
}

// Event keeps an event.
func (m *Master) Event(ctx context.Context, tag string, data value.Value) error {
	_, err := m.Request(ctx, "_minion_event", value.DictOf("tag", tag, "data", data))
	return err
}

// Files returns the file server.
func (m *Master) Files(time.Time) master.Files { return m.files }

type files struct {
	byEnv map[string]map[string]string
	opts  *value.Dict
}

func newFiles(texts map[string]string, masterOpts *value.Dict) files {
	f := files{byEnv: map[string]map[string]string{"base": {}}}
	roots := value.DictOf("base", value.NewList())
	for name, text := range texts {
		env, path, named := strings.Cut(name, ":")
		if !named {
			env, path = "base", name
		}
		if f.byEnv[env] == nil {
			f.byEnv[env] = map[string]string{}
		}
		f.byEnv[env][path] = text
	}
	for _, env := range slices.Sorted(maps.Keys(f.byEnv)) {
		roots.Set(env, value.NewList())
	}
	f.opts = value.DictOf(
		"file_roots", roots, "renderer", "jinja|yaml", "failhard", false, "state_top", "top.sls", "state_top_saltenv", nil,
		"top_file_merging_strategy", "merge", "env_order", value.NewList(), "default_top", "base", "nodegroups", value.NewDict(0),
		"state_auto_order", true, "state_events", false, "state_aggregate", false,
		"jinja_env", value.NewDict(0), "jinja_sls_env", value.NewDict(0), "jinja_lstrip_blocks", false, "jinja_trim_blocks", false,
	)
	f.opts.Update(masterOpts)
	return f
}

func (f files) Get(_ context.Context, env, path string) (master.File, error) {
	text, ok := f.byEnv[env][path]
	if !ok {
		return master.File{}, fmt.Errorf("salt://%s in %s: %w", path, env, fs.ErrNotExist)
	}
	return master.File{Data: text, Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(text))), HashType: "sha256"}, nil
}

func (f files) List(_ context.Context, env string) ([]string, error) {
	return slices.Sorted(maps.Keys(f.byEnv[env])), nil
}

func (f files) Envs(context.Context) ([]string, error) { return slices.Sorted(maps.Keys(f.byEnv)), nil }

func (f files) MasterOpts(context.Context) (*value.Dict, error) { return f.opts, nil }
