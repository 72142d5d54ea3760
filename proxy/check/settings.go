package check

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/pillar"
	"saltgate/proxy/beacon"
	"saltgate/proxy/call"
	"saltgate/proxy/config"
	"saltgate/proxy/schedule"
)

// Configuration checks salt-proxy's files in dir.
func (c *Checker) Configuration(dir string) error {
	paths, err := filepath.Glob(filepath.Join(dir, "proxy"))
	below, walkErr := walk(filepath.Join(dir, "proxy.d"))
	if !errors.Is(walkErr, fs.ErrNotExist) {
		err = errors.Join(err, walkErr)
	}
	for _, name := range below {
		if filepath.Ext(name) == ".conf" {
			paths = append(paths, filepath.Join(dir, "proxy.d", name))
		}
	}
	for i := 0; i < len(paths); i++ {
		f, ok := c.read(paths[i])
		for key, val := range f.outline() {
			if v, known := val.value(); ok && known {
				if err := config.CheckOption(key.Value, v); err != nil {
					f.report(key.line(), "%v", err)
				}
			}
			f.setting(key, val)
			for _, pattern := range val.items() {
				if key.Value == "include" {
					paths = append(paths, slices.DeleteFunc(config.Included(paths[i], pattern.word()), func(path string) bool { return slices.Contains(paths, path) })...)
				}
			}
		}
	}
	return err
}

// Pillar checks a pillar tree. The master renders it, so only what it asks of a minion counts.
func (c *Checker) Pillar(folder string) error {
	names, err := walk(folder)
	for _, name := range names {
		if filepath.Ext(name) != ".sls" {
			continue
		}
		if f, ok := c.read(filepath.Join(folder, name)); ok && !strings.HasPrefix(f.text, "#!py") {
			for key, val := range f.outline() {
				f.setting(key, val)
			}
		}
	}
	return err
}

// setting checks a key that may stand in the configuration or in the pillar.
func (f file) setting(key, val node) {
	switch key.Value {
	case "proxy":
		f.proxy(val)
	case "schedule":
		for name, job := range val.pairs() {
			if id, waiting := strings.CutPrefix(name.Value, "__napalm_commit_"); waiting {
				f.report(name.line(), "salt-proxy has a commit or a revert waiting, which saltgate would not take over; let it run, or confirm or cancel %s, first", id)
			} else if !strings.HasPrefix(name.Value, "__") {
				f.scheduled(job)
				f.timing(name, job)
			}
		}
	case "mine_functions":
		for name, entry := range val.pairs() {
			for option, function := range entry.options() {
				if option.Value == "mine_function" {
					name = function
				}
			}
			f.function(name.line(), name.word())
		}
	case "beacons":
		for name, def := range val.pairs() {
			if v, whole := def.value(); f.beacon(name, def) && whole {
				if err := beacon.New(nil, f.pool.Beacons, nil).Check(name.Value, v); err != nil {
					f.report(name.line(), "the beacon %s would not run: %v", name.Value, err)
				}
			}
		}
	}
}

func (f file) scheduled(job node) {
	for key, val := range job.options() {
		switch key.Value {
		case "function", "func", "fun":
			f.function(val.line(), val.word())
		case "returner":
			f.report(val.line(), "%s", strings.TrimPrefix(call.NoReturner(val.Value).Error(), "the job was not run: "))
		}
	}
}

// timing checks the rest of a job's definition, apart from what other files may give.
func (f file) timing(name, job node) {
	v, _ := job.value()
	def, ok := v.(*value.Dict)
	if !ok || slices.Contains(schedule.Settings, name.Value) {
		return
	}
	def.Set("function", "test.true")
	def.Delete("when") // It may be a name from whens.
	if err := schedule.Check(def, nil); err != nil {
		f.report(name.line(), "the scheduled job %s would not run: %v", name.Value, err)
	}
}

// beacon reports whether a beacon is of a kind that we have.
func (f file) beacon(name, def node) bool {
	kind := name.word()
	for key, val := range def.options() {
		if key.Value == "beacon_module" {
			kind = val.word()
		}
	}
	have := slices.ContainsFunc(f.pool.Beacons, func(k beacon.Kind) bool { return k.Name == kind })
	if kind != "" && kind != "enabled" && !have {
		f.report(name.line(), "the beacon %s is not available; see beacons.list_available", kind)
	}
	return have
}

// proxy checks a proxy mapping a key at a time, so that each fault has its line. What the
// mapping lacks is no fault: another file may add it.
func (f file) proxy(mapping node) {
	base := value.DictOf("proxytype", "napalm")
	typed := false
	for key, val := range mapping.pairs() {
		if key.Value == "proxytype" {
			f.Fleet.Add(val.word())
			f.forDevices[f.path] = f.forDevices[f.path] || !slices.Contains([]string{"", "linux"}, val.word())
		}
		if slices.Contains([]string{"proxytype", "driver", "os", "device_type"}, key.Value) {
			if typed = true; val.word() == "" || val.word() == "deltaproxy" {
				return
			}
			base.Set(key.Value, val.word())
			if _, err := pillar.Device(base, pillar.Options{}, f.pool.Platforms); naming(err, val.word()) != "" {
				f.report(val.line(), "%s", naming(err, val.word()))
				return
			}
		}
	}
	if !typed {
		return
	}
	var keys []proxyKey
	for key, val := range mapping.pairs() {
		if key.Value != "optional_args" {
			keys = append(keys, proxyKey{key, pair(key, val)})
			continue
		}
		for arg, val := range val.pairs() {
			keys = append(keys, proxyKey{arg, value.DictOf("optional_args", pair(arg, val))})
		}
	}
	keys = slices.DeleteFunc(keys, func(key proxyKey) bool { return key.word() == "" })
	whole := base
	for _, key := range keys {
		whole = whole.Merged(key.alone, false)
	}
	for _, key := range keys {
		fault := func(mapping *value.Dict) string {
			_, err := pillar.Device(mapping, pillar.Options{}, f.pool.Platforms)
			return naming(err, key.Value)
		}
		// A key may be wrong only for want of another.
		if own := fault(base.Merged(key.alone, false)); own != "" && own != fault(base) && fault(whole.Merged(key.alone, false)) != "" {
			f.report(key.line(), "%s", own)
		}
	}
}

// proxyKey is one key of a proxy mapping or of its optional_args, and a proxy mapping of only that.
type proxyKey struct {
	node
	alone *value.Dict
}

// pair returns a mapping of one key, which can be judged even if a template gives its value.
func pair(key, val node) *value.Dict {
	v, _ := val.value()
	return value.DictOf(key.Value, v)
}

// naming returns those of an error's faults that mention a word.
func naming(err error, word string) string {
	if err == nil {
		return ""
	}
	faults := strings.Split(strings.TrimPrefix(err.Error(), "proxy: "), "; ")
	first := slices.IndexFunc(faults, func(fault string) bool { return strings.Contains(fault, word) && !lacking(fault) })
	if first < 0 {
		return ""
	}
	return "proxy: " + strings.Join(slices.DeleteFunc(faults[first:], lacking), "; ")
}

func lacking(fault string) bool { return strings.Contains(fault, "is missing") }
