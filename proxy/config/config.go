// Package config reads salt-proxy's configuration files.
package config

import (
	"path/filepath"

	"saltgate/internal/value"
)

// Config is a minion's configuration. Pool members with no files of their own
// share one, so it is never changed.
type Config struct {
	// Saltgate is our own settings.
	Saltgate Saltgate

	// opts is Salt's defaults with the files laid over them.
	opts *value.Dict
	// cacheDir is the parent of each minion's cache folder.
	cacheDir string
}

// Saltgate is the settings under the key "saltgate".
type Saltgate struct {
	// LocalPaths are the folders, besides its own, that a minion may use.
	LocalPaths []string
	// LocalCommands turns cmd.* on.
	LocalCommands bool
	// IgnoreCustom lists the custom Python files that do not stop a commit.
	IgnoreCustom []string
}

// Opt returns one option, or nil. The caller must not change it.
func (c *Config) Opt(name string) value.Value { return c.opts.At(name) }

// Opts returns a private copy of all options, as the minion id sees them.
func (c *Config) Opts(id string) *value.Dict {
	opts := c.opts.Copy()
	opts.Set("id", id)
	opts.Set("cachedir", filepath.Join(c.cacheDir, id))
	return opts
}

// StateDir returns the folder for what saltgate stores about a minion. Jobs cannot reach it.
func (c *Config) StateDir(id string) string { return filepath.Join(c.cacheDir, id, "saltgate") }

// FilesDir returns the folder that a minion's jobs may read and write.
func (c *Config) FilesDir(id string) string { return filepath.Join(c.cacheDir, id, "local") }
