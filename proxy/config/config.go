// Package config reads salt-proxy's configuration files.
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"saltgate/internal/value"
)

// Config is a minion's configuration: a few options of its own over a parent
// that the whole pool shares. It is never changed.
type Config struct {
	// Saltgate is our own settings, which are the same for the whole process.
	Saltgate *Saltgate
	// Dir is the folder of the configuration files.
	Dir string

	own    *value.Dict
	parent *Config
	// members is what the members of this minion's pool inherit.
	members *Config
}

// New returns the configuration that has the given options over Salt's defaults.
func New(dir string, opts *value.Dict) (*Config, error) {
	own, err := readSaltgate(opts.At("saltgate"))
	if err != nil {
		return nil, err
	}
	c := &Config{Saltgate: own, Dir: dir, own: defaults()}
	return c.Checked(opts)
}

// With returns the configuration with opts, which it keeps, laid over it.
func (c *Config) With(opts *value.Dict) *Config {
	if opts.Len() == 0 {
		return c
	}
	return &Config{Saltgate: c.Saltgate, Dir: c.Dir, own: opts, parent: c, members: c.members}
}

// Opt returns one option, or nil. The caller must not change it.
func (c *Config) Opt(name string) value.Value {
	for ; c != nil; c = c.parent {
		if v, ok := c.own.Field(name); ok {
			return v
		}
	}
	return nil
}

// Opts returns a private copy of all options, as the minion id sees them.
func (c *Config) Opts(id string) *value.Dict {
	opts := c.layered().Copy()
	opts.Set("id", id)
	opts.Set("proxyid", id)
	opts.Set("config_dir", c.Dir)
	opts.Set("conf_file", filepath.Join(c.Dir, mainFile))
	opts.Set("cachedir", c.cacheDir(id))
	opts.Set("pki_dir", c.Path("pki_dir"))
	return opts
}

func (c *Config) layered() *value.Dict {
	if c.parent == nil {
		return c.own.Clone()
	}
	opts := c.parent.layered()
	opts.Update(c.own)
	return opts
}

// Flag returns whether an option is true.
func (c *Config) Flag(name string) bool { return value.Truthy(c.Opt(name)) }

// Text returns an option as text; None and False are "".
func (c *Config) Text(name string) string {
	if v := c.Opt(name); value.Truthy(v) {
		return value.Str(v)
	}
	return ""
}

// Texts returns an option that is a list, or one item.
func (c *Config) Texts(name string) []string { return texts(c.Opt(name)) }

// Int returns an option that is a whole number.
func (c *Config) Int(name string) int {
	n, _ := number(c.Opt(name))
	return int(n)
}

// Seconds returns an option that is a length of time.
func (c *Config) Seconds(name string) time.Duration {
	n, _ := number(c.Opt(name))
	return time.Duration(n * float64(time.Second))
}

// Path returns an option that is a path, under root_dir unless it already is.
func (c *Config) Path(name string) string {
	root, path := filepath.Clean(c.Text("root_dir")), filepath.Clean(c.Text(name))
	if inside, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(inside) {
		return path
	}
	return filepath.Join(root, path)
}

func (c *Config) cacheDir(id string) string { return filepath.Join(c.Path("cachedir"), id) }

// StateDir returns the folder for what saltgate stores about a minion. Jobs cannot reach it.
func (c *Config) StateDir(id string) string { return filepath.Join(c.cacheDir(id), "saltgate") }

// FilesDir returns the folder that a minion's jobs may read and write.
func (c *Config) FilesDir(id string) string { return filepath.Join(c.cacheDir(id), "local") }

// StoredIDs lists the minions about which something may be stored.
func (c *Config) StoredIDs() (ids []string, err error) {
	entries, err := os.ReadDir(c.Path("cachedir"))
	for _, entry := range entries {
		if entry.IsDir() {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

// CheckID refuses an id that cannot be the name of a folder.
func CheckID(id string) error {
	if !filepath.IsLocal(id) || id == "." || strings.ContainsAny(id, "/\\\x00\r\n") {
		return fmt.Errorf("%q cannot be a minion id", id)
	}
	return nil
}

func number(v value.Value) (float64, bool) {
	n, err := strconv.ParseFloat(value.Str(v), 64)
	return n, err == nil && n >= -1 && n < 1<<40
}

func texts(v value.Value) []string {
	items, ok := value.Items(v)
	if !ok && value.Truthy(v) {
		items = []value.Value{v}
	}
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = value.Str(item)
	}
	return list
}
