package config

import (
	"fmt"
	"path/filepath"

	"saltgate/internal/store"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

// Saved is a file in proxy.d/ID/ that a minion's jobs write. These are
// salt-proxy's own files, so they carry over in both directions.
type Saved struct {
	file   string
	format store.Format
}

// The saved files.
var (
	Grains   = Saved{"grains", store.Format{Name: "grains", Version: 1, Salts: true}}
	Schedule = Saved{"_schedule.conf", store.Format{Name: "schedule", Version: 1, Salts: true}}
	Beacons  = Saved{"beacons.conf", store.Format{Name: "beacons", Version: 1, Salts: true}}
	// WrittenSchedule is only read, by schedule.reload.
	WrittenSchedule = Saved{"schedule.conf", Schedule.format}

	savedFiles = []Saved{Schedule, Beacons}
)

// SavedPath returns where the minion id keeps a file.
func (c *Config) SavedPath(id string, s Saved) string { return filepath.Join(c.ownDir(id), s.file) }

// ReadSaved returns the mapping in one of a minion's files, which need not exist.
func (c *Config) ReadSaved(id string, s Saved) (*value.Dict, error) {
	return readFile(c.SavedPath(id, s), s.format.Load)
}

// Save replaces one of a minion's files.
func (c *Config) Save(id string, s Saved, data *value.Dict) error {
	text, err := yaml.Dump(data, yaml.DumpOptions{Layout: yaml.Block, KeepOrder: true})
	if err != nil {
		return err
	}
	// A file that does not open would stop the next start.
	if _, err := yaml.Load(text); err != nil {
		return fmt.Errorf("these %s cannot be saved as YAML: %w", s.format.Name, err)
	}
	return s.format.Save(c.SavedPath(id, s), []byte(text))
}
