package minion

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"saltgate/drivers"
	"saltgate/internal/msgpack"
	"saltgate/internal/store"
	"saltgate/internal/value"
	"saltgate/pillar"
	"saltgate/proxy/grains"
)

// volatileGrains change by themselves, so they alone are no reason for a new pillar.
var volatileGrains = [][]string{{"uptime"}, {"junos_facts", "RE0", "up_time"}, {"junos_facts", "RE1", "up_time"}}

var factsFormat = store.Format{Name: "facts", Version: 1}

// facts are the grains that a device gave.
type facts struct {
	grains *value.Dict
	// of identifies that device. It is "" if no facts were ever read.
	of string
	// fresh is false for facts kept from an earlier run, and pillared is true
	// once the pillar is known to have been compiled with them.
	fresh, pillared bool
}

// identity tells one device from another, whatever the credentials.
func identity(spec pillar.Spec) string {
	device := fmt.Sprintf("%s %s %s", spec.ProxyType, spec.Platform.Name, spec.Settings.Address(0))
	if spec.ProxyType == "snmp" {
		device += " " + spec.SNMP.Context
	}
	return device
}

func factsPath(dir string) string { return filepath.Join(dir, "facts") }

func loadFacts(dir string) (facts, error) {
	payload, err := factsFormat.Load(factsPath(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return facts{}, nil
	}
	if err != nil {
		return facts{}, err
	}
	doc, err := msgpack.Unmarshal(payload)
	fields, _ := doc.(*value.Dict)
	of, _ := fields.At("device").(string)
	return facts{grains: fields.Sub("grains"), of: of}, err
}

func (f facts) save(dir string) error {
	payload, err := msgpack.Marshal(value.DictOf("device", f.of, "grains", f.grains))
	if err != nil {
		return err
	}
	return factsFormat.Save(factsPath(dir), payload)
}

func (f facts) steady() *value.Dict {
	steady := f.grains
	for _, path := range volatileGrains {
		steady = without(steady, path)
	}
	return steady
}

// without returns a copy of d that lacks the value at a path of keys.
func without(d *value.Dict, path []string) *value.Dict {
	d = d.Clone()
	if len(path) == 1 {
		d.Delete(path[0])
	} else if inner, ok := d.At(path[0]).(*value.Dict); ok {
		d.Set(path[0], without(inner, path[1:]))
	}
	return d
}

// readFacts asks the device. The caller has factsTurn.
func (m *Minion) readFacts(ctx context.Context) error {
	asked := m.now.Load()
	if asked.device == nil {
		return asked.fault
	}
	read := facts{of: identity(asked.spec), fresh: true, grains: value.NewDict(0)}
	// What the pillar says of the device is laid over the facts, and may hold secrets, so it is not stored.
	own := asked.spec
	own.Grains = nil
	err := asked.device.Read(ctx, func(ctx context.Context, d drivers.Driver) (err error) {
		read.grains, err = grains.Device(ctx, d, own)
		return err
	})
	if err != nil {
		return err
	}
	changed := false
	err = m.update(func(next *state) error {
		if identity(next.spec) != read.of {
			return errors.New("the pillar named another device while this one's facts were being read")
		}
		changed = next.facts.of != read.of || !value.Equal(next.facts.steady(), read.steady())
		read.pillared = next.facts.pillared && !changed
		next.facts = read
		return nil
	})
	if err == nil && changed && !m.opts.Brief {
		if err := read.save(m.stateDir()); err != nil {
			m.Log().Warn("the device's facts could not be kept for the next start", "error", err)
		}
	}
	return err
}

// Knows reports whether the grains and pillar are whole: the device's facts
// have been read, and the pillar compiled with them.
func (m *Minion) Knows() bool {
	s := m.now.Load()
	return s.control || s.facts.fresh && s.facts.pillared
}

// learn makes the grains and pillar whole, if they are not.
func (m *Minion) learn(ctx context.Context, answered func()) error {
	if m.Knows() {
		return nil
	}
	return m.factsTurn.do(ctx, func() error {
		// The new pillar may name another device, whose facts may change the pillar.
		for range 3 {
			if !m.now.Load().facts.fresh {
				if err := m.readFacts(ctx); err != nil {
					return err
				}
			}
			answered()
			if !m.Knows() {
				if err := m.fetchPillar(ctx); err != nil {
					return err
				}
			}
			if m.Knows() {
				m.firstKnown()
				return nil
			}
		}
		return errors.New("the pillar names another device each time that it is compiled with the last one's grains")
	})
}

// Ready returns nil once the device's facts have been read, connecting first
// if they never were. A device that is down may go by those of an earlier run.
func (m *Minion) Ready(ctx context.Context) error {
	err := m.learn(ctx, func() {})
	if kept := m.now.Load(); err == nil || kept.device != nil && kept.facts.pillared && ctx.Err() == nil {
		return nil
	}
	return fmt.Errorf("the facts of %s have not been read: %w", m.opts.ID, err)
}

// Ping reports whether the device answers.
func (m *Minion) Ping(ctx context.Context) bool {
	s := m.now.Load()
	if s.device == nil {
		return s.control
	}
	if s.device.Ping(ctx) != nil {
		return false
	}
	// Whoever waits for True goes on to use the grains.
	if err := m.learn(ctx, func() {}); err != nil {
		m.Log().Warn("the device answers, but its facts could not be read", "error", err)
	}
	return true
}
