package lab

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ProxyOptions describe a saltgate or a stock salt-proxy.
type ProxyOptions struct {
	// ID is the proxy's, or the control proxy's.
	ID string
	// Members make it a pool, a deltaproxy. Their pillars are the caller's to set.
	Members []string
	// Config is laid over the lab's options.
	Config Map
	// Files are written below the configuration folder, such as proxy.d/ID/grains.conf.
	Files map[string]string
	// Args are added to the command line, and Env to the environment.
	Args, Env []string
	// NoWait returns before the minions answer.
	NoWait bool
}

// Proxy is a running saltgate or salt-proxy.
type Proxy struct {
	*Process
	// Dir is its root_dir, and ConfigDir what it takes after -c.
	Dir, ConfigDir string
	// Program is what Restart runs. Change it to hand the same files to another.
	Program string

	master *Master
	opts   ProxyOptions
	owner  T
}

// StartProxy runs a program that takes salt-proxy's flags against the master.
// It returns once every minion answers, apart from those with ManualPrefix.
func (m *Master) StartProxy(t T, program string, opts ProxyOptions) *Proxy {
	t.Helper()
	dir := TempDir(t)
	p := &Proxy{Dir: dir, ConfigDir: filepath.Join(dir, "etc/salt"), Program: program, master: m, opts: opts, owner: t}
	config := Map{"master": "127.0.0.1", "master_port": m.Port, "acceptance_wait_time": 1, "multiprocessing": false}
	if opts.Members != nil {
		config["metaproxy"] = "deltaproxy"
		m.SetMembers(t, opts.ID, opts.Members)
	}
	writeConfig(t, filepath.Join(p.ConfigDir, "proxy"), commonOptions(t, dir), config, opts.Config)
	for path, text := range opts.Files {
		WriteFile(t, filepath.Join(p.ConfigDir, path), text)
	}
	p.Restart(t)
	return p
}

// StockProxy is the path of the salt-proxy that came with the master.
func (m *Master) StockProxy(t T) string {
	t.Helper()
	return program(t, m.Salt, "salt-proxy")
}

// SetMembers sets the pillar of a control proxy.
func (m *Master) SetMembers(t T, id string, members []string) {
	t.Helper()
	m.SetPillar(t, id, Map{"proxy": Map{"proxytype": "deltaproxy", "ids": members}})
}

// Restart kills the proxy if it runs, and starts it with the same files.
func (p *Proxy) Restart(t T) {
	t.Helper()
	if p.Process != nil {
		p.Kill()
	}
	// A stock deltaproxy can hang for good on a job that comes before this event. Its salt/deltaproxy/start precedes its members.
	tag := "salt/minion/" + p.opts.ID + "/start"
	started := p.master.Watch(t, tag)
	defer started.Close()
	cmd := exec.Command(p.Program, append([]string{"-c", p.ConfigDir, "--proxyid", p.opts.ID}, p.opts.Args...)...)
	cmd.Env = append(cmd.Environ(), p.opts.Env...)
	p.Process = Start(p.owner, cmd)
	if p.opts.NoWait {
		return
	}
	p.waitUntil(t, "it fires "+tag, func() bool { return len(started.Events()) > 0 })
	p.master.WaitAnswering(t, slices.DeleteFunc(append([]string{p.opts.ID}, p.opts.Members...), func(id string) bool {
		return strings.HasPrefix(id, ManualPrefix)
	})...)
}
