// Package miniontest gives tests a real minion, with every module and
// platform, on a master in memory.
package miniontest

import (
	"cmp"
	"context"
	"log/slog"
	"testing"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy"
	"saltgate/proxy/config"
	"saltgate/proxy/minion"
)

// Options describe the minion. All may be left out.
type Options struct {
	ID string
	// Config is the proxy's options, and MasterOpts the master's.
	Config, MasterOpts *value.Dict
	// Grains are the configuration's. A Pillar with no proxy key gets the dummy's.
	Grains, Pillar *value.Dict
	// Files are served in base, or in ENV if the path is ENV:PATH.
	Files map[string]string
	// Dir holds what the minion stores. Give a stopped minion's to restart it.
	Dir string
	// Log is the test's output unless set.
	Log *slog.Logger
}

// Minion is a started minion and its master.
type Minion struct {
	*minion.Minion
	*Master
	t testing.TB
}

// New starts a minion, which stops with the test.
func New(t testing.TB, opts Options) *Minion {
	t.Helper()
	id, dir := cmp.Or(opts.ID, "sw1"), opts.Dir
	if dir == "" {
		dir = t.TempDir()
	}
	cfg, _, err := config.Load(dir, id)
	if err != nil {
		t.Fatal(err)
	}
	settings := value.DictOf("root_dir", dir, "grains", opts.Grains.Clone(), "schedule", cfg.Opt("schedule"), "beacons", cfg.Opt("beacons"))
	settings.Update(opts.Config)
	if cfg, err = config.New(dir, settings); err != nil {
		t.Fatal(err)
	}
	master := &Master{id: id, files: newFiles(opts.Files, opts.MasterOpts), mine: value.NewDict(0), requests: map[string]int{}}
	master.SetPillar(opts.Pillar)
	pool := proxy.NewPool(cfg.Saltgate, cmp.Or(opts.Log, slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))))
	inner, err := minion.New(pool, minion.Options{ID: id, Config: cfg, Master: master})
	if err != nil {
		t.Fatal(err)
	}
	m := &Minion{inner, master, t}
	t.Cleanup(m.Stop)
	inner.Start()
	return m
}

// Stop stops the minion and its jobs.
func (m *Minion) Stop() {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	m.Minion.Stop(now)
}

// Call runs a job as the master would send it. kwargs may be nil.
func (m *Minion) Call(fun string, args []value.Value, kwargs *value.Dict) minion.Result {
	c := minion.ParseCall(fun, args)
	c.Keywords.Update(kwargs)
	return m.Run(minion.NewOrder(minion.NewJID(), "tester", c))
}

// Run runs an order for one function.
func (m *Minion) Run(order *minion.Order) minion.Result {
	task := m.Take(m.t.Context(), order)
	defer task.Done()
	return task.Run()[0]
}

// Salt runs a job with its arguments as the command line takes them, such as "test=True".
func (m *Minion) Salt(fun string, words ...string) minion.Result {
	return m.Run(minion.NewOrder(minion.NewJID(), "tester", minion.ParseWords(fun, words)))
}

// YAML reads a mapping.
func YAML(t testing.TB, text string) *value.Dict {
	t.Helper()
	doc, err := yaml.Load(text)
	mapping, ok := doc.(*value.Dict)
	if !ok {
		t.Fatalf("%q is no mapping: %v", text, err)
	}
	return mapping
}
