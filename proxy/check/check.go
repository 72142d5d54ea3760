// Package check finds, without running anything, what saltgate would not run
// or allow in a site's configuration and trees.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/config"
	"saltgate/proxy/minion"
	"saltgate/proxy/state/run"
	"saltgate/proxy/states"
)

// Finding is one thing to change before a migration.
type Finding struct {
	File    string
	Line    int
	Message string
	// unlessLinux is set if a Linux host is allowed it.
	unlessLinux bool
}

func (f Finding) String() string { return fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message) }

// Checker gathers findings.
type Checker struct {
	cfg    *config.Config
	pool   *minion.Pool
	states run.Table
	// rendering holds the master's options, by which states are rendered.
	rendering *value.Dict
	found     []Finding
	// Unread lists the parts of files that only take shape when they are rendered.
	Unread []Finding
	// Fleet grows with each proxy type that the files name.
	Fleet Fleet
	// forDevices holds the files that are plainly not for Linux hosts.
	forDevices map[string]bool
	// Files counts those that were read.
	Files int
}

// New returns a checker that goes by a proxy's configuration and a master's options.
func New(cfg *config.Config, masterOpts *value.Dict, pool *minion.Pool) *Checker {
	return &Checker{cfg: cfg, pool: pool, rendering: masterOpts, states: run.NewTable(states.All()), forDevices: map[string]bool{}}
}

func (c *Checker) sorted() []Finding {
	slices.SortFunc(c.found, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	c.found = slices.Compact(c.found)
	return slices.Clone(c.found)
}

// file is one that is being checked.
type file struct {
	*Checker
	path, text string
}

func (c *Checker) read(path string) (file, bool) {
	text, err := os.ReadFile(path)
	f := file{c, path, strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n")}
	if c.Files++; err != nil {
		f.report(1, "%v", err)
	}
	return f, err == nil
}

func (f file) report(line int, format string, args ...any) {
	f.found = append(f.found, Finding{File: f.path, Line: line, Message: strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")})
}

// walk returns the paths of a folder's files, from the folder, passing over hidden ones. Like the
// master, it follows links, as to a formula. above are the folders that led here.
func walk(folder string, above ...fs.FileInfo) (names []string, err error) {
	self, err := os.Stat(folder)
	if err != nil || slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(self, other) }) {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch info, _ := os.Stat(path); {
		case strings.HasPrefix(entry.Name(), "."):
		case info != nil && info.IsDir():
			below, failed := walk(path, append(above, self)...)
			err = errors.Join(err, failed)
			for _, name := range below {
				names = append(names, filepath.Join(entry.Name(), name))
			}
		default:
			names = append(names, entry.Name())
		}
	}
	return names, err
}
