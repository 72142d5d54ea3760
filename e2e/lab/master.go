package lab

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"

	"saltgate/internal/judge"
	"saltgate/internal/value"
)

// ManualPrefix starts the ids whose keys wait for Accept. A master accepts all others by itself.
const ManualPrefix = "manual-"

// pillarTop gives each id the file that SetPillar writes for it.
const pillarTop = `#!jinja|yaml
base:
  '*':
    - ignore_missing: true
    - ids.{{ opts['id'] | replace('.', '_') }}
`

// MasterOptions describe a master. All may be left out.
type MasterOptions struct {
	// Salt is 3008 unless set.
	Salt judge.Salt
	// Config is laid over the lab's options, which include two workers.
	Config Map
	// Envs are the file server's environments besides base.
	Envs []string
	// KeyFrom is a master whose key pair this one shares.
	KeyFrom *Master
}

// Master is a running salt-master. It is safe for concurrent use.
type Master struct {
	*Process
	*client
	Salt judge.Salt
	// Dir is its root_dir, and ConfigDir what Salt's programs take after -c.
	Dir, ConfigDir, PKIDir string
	Port, PublishPort      int

	owner T
}

// StartMaster starts a master, and returns once it answers.
func StartMaster(t T, opts MasterOptions) *Master {
	t.Helper()
	dir := TempDir(t)
	m := &Master{
		Salt: cmp.Or(opts.Salt, judge.Salt3008), Port: FreePort(t), PublishPort: FreePort(t), owner: t, client: newClient(),
		Dir: dir, ConfigDir: filepath.Join(dir, "etc/salt"), PKIDir: filepath.Join(dir, "etc/salt/pki/master"),
	}
	roots := value.NewDict(0)
	for _, env := range append([]string{"base"}, opts.Envs...) {
		roots.Set(env, value.NewList(m.FilePath(env+":")))
		Check(t, os.MkdirAll(m.FilePath(env+":"), 0o700))
	}
	autosign := filepath.Join(m.ConfigDir, "autosign")
	WriteFile(t, autosign, "(?!"+ManualPrefix+").*\n")
	writeConfig(t, filepath.Join(m.ConfigDir, "master"), commonOptions(t, dir), Map{
		"interface": "127.0.0.1", "ret_port": m.Port, "publish_port": m.PublishPort, "pki_dir": m.PKIDir,
		"worker_threads": 2, "autosign_file": autosign, "fileserver_list_cache_time": 0,
		"file_roots":   roots,
		"pillar_roots": Map{"base": []string{filepath.Join(dir, "srv/pillar")}},
	}, opts.Config)
	m.WritePillarFile(t, "top.sls", pillarTop)
	if opts.KeyFrom != nil {
		for _, name := range []string{"master.pem", "master.pub"} {
			CopyFile(t, filepath.Join(opts.KeyFrom.PKIDir, name), filepath.Join(m.PKIDir, name))
		}
	}
	m.Restart(t)
	return m
}

// Restart kills the master if it runs, and starts it with the same files and ports.
func (m *Master) Restart(t T) {
	t.Helper()
	if m.Process != nil {
		m.Kill()
	}
	m.Process = Start(m.owner, exec.Command(program(t, m.Salt, "salt-master"), "-c", m.ConfigDir))
	m.connect(t, m)
}

// Address is the request port's.
func (m *Master) Address() string { return loopback(m.Port) }

// FilePath is where the master reads a file of base, or of ENV for ENV:PATH.
func (m *Master) FilePath(name string) string {
	env, path, named := strings.Cut(name, ":")
	if !named {
		env, path = "base", name
	}
	return filepath.Join(m.Dir, "srv/salt", env, path)
}

// Serve adds files to the file server, by the names that FilePath takes, until t ends.
func (m *Master) Serve(t T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		WriteFile(t, m.FilePath(name), text)
		t.Cleanup(func() {
			// Folders go too, once they are empty.
			for path := m.FilePath(name); filepath.Dir(path) != filepath.Join(m.Dir, "srv/salt") && os.Remove(path) == nil; {
				path = filepath.Dir(path)
			}
		})
	}
}

// WritePillarFile writes a file of the pillar tree.
func (m *Master) WritePillarFile(t T, path, text string) {
	t.Helper()
	WriteFile(t, filepath.Join(m.Dir, "srv/pillar", path), text)
}

// SetPillar gives an id its pillar: a mapping, or the text of an SLS file. It tells no minion.
func (m *Master) SetPillar(t T, id string, pillar any) {
	t.Helper()
	text, isText := pillar.(string)
	if !isText {
		text = "#!yaml\n" + dump(t, valueOf(pillar))
	}
	m.WritePillarFile(t, "ids/"+strings.ReplaceAll(id, ".", "_")+".sls", text)
}

// Command returns one of Salt's programs, such as salt or salt-run, set to use this master.
func (m *Master) Command(t T, name string, args ...string) *exec.Cmd {
	t.Helper()
	return exec.Command(program(t, m.Salt, name), append([]string{"-c", m.ConfigDir}, args...)...)
}

// CLI runs Command, and returns its output and exit code. It costs a second or
// two of CPU, a hundred times what Call does.
func (m *Master) CLI(t T, name string, args ...string) (output string, code int) {
	t.Helper()
	cmd := m.Command(t, name, args...)
	text, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); !ran {
		Check(t, err)
	}
	return string(text), cmd.ProcessState.ExitCode()
}

// CopyFile copies a small file.
func CopyFile(t T, from, to string) {
	t.Helper()
	text, err := os.ReadFile(from)
	Check(t, err)
	WriteFile(t, to, string(text))
}

func program(t T, salt judge.Salt, name string) string {
	t.Helper()
	path, err := salt.Program(name)
	Check(t, err)
	return path
}

// commonOptions keep a Salt program inside its root, and off the network.
func commonOptions(t T, root string) Map {
	t.Helper()
	me, err := user.Current()
	Check(t, err)
	return Map{"root_dir": root, "user": me.Username, "enable_fqdns_grains": false, "enable_gpu_grains": false}
}

func writeConfig(t T, path string, layers ...Map) {
	t.Helper()
	WriteFile(t, path, dump(t, merged(layers...)))
}
