package schedule

import (
	"sync"

	"saltgate/internal/value"
)

// Table holds a minion's scheduled jobs, or its beacons, as users define them:
// by name, in the pillar or as the minion's own. Its own win.
type Table struct {
	save  func(own *value.Dict) error
	apply func(all *value.Dict)

	mu sync.Mutex
	// Both may be shared with other minions, so they are replaced, never changed.
	own, pillar *value.Dict
}

// NewTable returns a table that calls apply with each new set of definitions,
// and save with the minion's own when they are to outlive the process.
func NewTable(save func(own *value.Dict) error, apply func(all *value.Dict)) *Table {
	return &Table{save: save, apply: apply}
}

// SetOwn replaces the definitions from the configuration files.
func (t *Table) SetOwn(own *value.Dict) { t.set(&t.own, own) }

// SetPillar replaces the definitions from the pillar.
func (t *Table) SetPillar(pillar *value.Dict) { t.set(&t.pillar, pillar) }

func (t *Table) set(field **value.Dict, definitions *value.Dict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	*field = definitions
	t.apply(t.merged(true, true))
}

// List returns a private copy of the minion's own definitions, the pillar's, or both.
func (t *Table) List(own, pillar bool) *value.Dict {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.merged(own, pillar).Copy()
}

func (t *Table) merged(own, pillar bool) *value.Dict {
	all := value.NewDict(0)
	if pillar {
		all.Update(t.pillar)
	}
	if own {
		all.Update(t.own)
	}
	return all
}

// Edit changes the minion's own definitions. If edit or saving fails, nothing changes.
func (t *Table) Edit(save bool, edit func(own *value.Dict) error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.own.Copy()
	if err := edit(own); err != nil {
		return err
	}
	if save {
		if err := t.save(own); err != nil {
			return err
		}
	}
	t.own = own.Copy() // The job that edited it still holds parts of own.
	t.apply(t.merged(true, true))
	return nil
}

// Save writes the minion's own definitions to disk.
func (t *Table) Save() error { return t.Edit(true, func(*value.Dict) error { return nil }) }

// Enabled reads the "enabled" key of a table or a definition, which is on unless it says otherwise.
func Enabled(d *value.Dict) bool {
	v, set := d.Field("enabled")
	return !set || value.Truthy(v) && v != "false" && v != "False"
}
