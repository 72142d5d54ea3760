package roster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/config"
	"saltgate/proxy/render"
	"saltgate/proxy/state"
	"saltgate/proxy/target"
)

// Host is one entry of a roster.
type Host struct {
	ID    string
	entry value.Value
}

// ProxyType is linux, unless the entry has a proxy block.
func (h Host) ProxyType() string {
	if entry, _ := h.entry.(*value.Dict); entry.Has("proxy") {
		return value.Str(entry.Sub("proxy").At("proxytype"))
	}
	return "linux"
}

// Query selects hosts from a roster.
type Query struct {
	// File is the roster, or "" for the master's roster_file, or else the one beside its configuration.
	File string
	// Kind is the kind of roster, or "" for the master's.
	Kind string
	// Type is glob, pcre, list or nodegroup.
	Target, Type string
}

// Select returns the hosts that a query targets, in the roster's order.
func (s *Site) Select(ctx context.Context, q Query) (hosts []Host, err error) {
	usual, _ := s.Options.At("roster").(string)
	if kind := cmp.Or(q.Kind, usual, "flat"); kind != "flat" {
		return nil, fmt.Errorf("the roster %s is not supported; write the hosts in a flat roster file", kind)
	}
	named, _ := s.Options.At("roster_file").(string)
	path := cmp.Or(q.File, named, filepath.Join(s.Config.Dir, "roster"))
	entries, err := s.readRoster(ctx, path)
	if err != nil {
		return nil, err
	}
	var expression value.Value = q.Target
	if q.Type == "nodegroup" {
		q.Type, expression = "list", cmp.Or(s.Options.Sub("ssh_list_nodegroups").At(q.Target), "")
	}
	if ids, isText := expression.(string); isText && q.Type == "list" {
		expression = value.ListOf(strings.Fields(strings.ReplaceAll(ids, ",", " ")))
	}
	compiled, err := target.Compile(expression, q.Type, target.Options{})
	if err != nil {
		return nil, err
	}
	for id, entry := range entries.All() {
		if compiled.Match(target.Subject{ID: value.Str(id)}) {
			hosts = append(hosts, Host{value.Str(id), entry})
		}
	}
	if len(hosts) == 0 {
		return nil, cmp.Or(compiled.Err(), fmt.Errorf("no host in %s matches %q", path, q.Target))
	}
	return hosts, compiled.Err()
}

func (s *Site) readRoster(ctx context.Context, path string) (*value.Dict, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("no roster; name one with --roster-file: %w", err)
	}
	ctx, j := s.Offline(ctx, "local", value.NewDict(0), value.NewDict(0))
	defer j.Cancel(nil)
	rendered, err := render.Data(ctx, j, render.Template{Source: string(source), Path: path, Local: true})
	entries, ok := rendered.(*value.Dict)
	if err != nil {
		return nil, fmt.Errorf("the roster %s: %w", path, err)
	}
	if !ok && rendered != nil {
		return nil, fmt.Errorf("the roster %s must map each host's id to its settings", path)
	}
	return entries, nil
}

// Login is what the command line says about logging in. A host's own entry wins.
type Login struct {
	// Defaults are keys of a roster's entry, such as user and priv.
	Defaults *value.Dict
	// AcceptNew trusts a host key that is not yet known.
	AcceptNew bool
}

// config returns a host's configuration, with its entry as the proxy mapping.
func (s *Site) config(h Host, login Login) (*config.Config, error) {
	own, ok := h.entry.(*value.Dict)
	if address, isText := h.entry.(string); isText {
		own, ok = value.DictOf("host", address), true
	}
	if !ok {
		return nil, errors.New("its entry in the roster must be an address or a mapping")
	}
	if err := config.CheckID(h.ID); err != nil {
		return nil, err
	}
	entry := s.masterDefaults()
	for _, layer := range []*value.Dict{login.Defaults, s.Options.Sub("roster_defaults"), own} {
		entry.Update(layer)
	}
	opts := entry.Sub("minion_opts").Clone()
	opts.Set("grains", s.Options.Sub("ssh_grains").Merged(opts.Sub("grains").Merged(entry.Sub("grains"), false), false))
	if own.Has("proxy") {
		for _, key := range own.Keys() {
			if !slices.Contains([]value.Value{"proxy", "grains", "minion_opts"}, key) {
				return nil, fmt.Errorf("an entry with a proxy block takes no %s; a device's settings go inside that block", value.Str(key))
			}
		}
		opts.Set("proxy", own.At("proxy"))
	} else {
		opts.Set("proxy", linux(entry, h.ID, login.AcceptNew))
	}
	return s.Config.Checked(opts)
}

// masterDefaults are the entry's keys that the master's ssh_* options give.
func (s *Site) masterDefaults() *value.Dict {
	entry := value.NewDict(0)
	if key := filepath.Join(s.path("pki_dir", "/etc/salt/pki/master"), "ssh", "salt-ssh.rsa"); readable(key) {
		entry.Set("priv", key)
	}
	for _, key := range []string{"port", "user", "passwd", "priv", "priv_passwd", "sudo", "sudo_user", "timeout"} {
		if v := s.Options.At("ssh_" + key); value.Truthy(v) {
			entry.Set(key, v)
		}
	}
	if options := s.Options.At("ssh_options"); options != nil {
		entry.Set("ssh_options", options)
	}
	return entry
}

func readable(path string) bool {
	_, err := os.ReadFile(path)
	return err == nil
}

// linux turns an entry into the proxy mapping of a Linux host. As with ssh
// itself, its key must be in known_hosts unless the entry or -i says otherwise.
func linux(entry *value.Dict, id string, acceptNew bool) *value.Dict {
	proxy := value.DictOf("proxytype", "linux", "host", id)
	proxy.Update(entry)
	proxy.Delete("grains")
	proxy.Delete("minion_opts")
	strictness := "yes"
	if acceptNew {
		strictness = "accept-new"
	}
	options := state.Texts(state.ListOf(entry.At("ssh_options")))
	for _, usual := range []string{"StrictHostKeyChecking=" + strictness, "UserKnownHostsFile=~/.ssh/known_hosts"} {
		name, _, _ := strings.Cut(strings.ToLower(usual), "=")
		if !slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(strings.ToLower(strings.TrimSpace(option)), name) }) {
			options = append(options, usual)
		}
	}
	proxy.Set("ssh_options", value.ListOf(options))
	return proxy
}
