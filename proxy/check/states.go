package check

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/proxy/call"
	"saltgate/proxy/local"
	"saltgate/proxy/render"
	"saltgate/proxy/state/run"
	filestates "saltgate/proxy/states/file"
	"saltgate/proxy/target"
)

// declared is one state of an SLS file.
type declared struct {
	id, args node
	function string
	line     int
}

func (t *tree) sls(name string) {
	f, ok := t.read(filepath.Join(t.folder, name))
	if !ok {
		return
	}
	// Whether the file is a minion's at all shows only once its states are known.
	findings, unread := len(t.found), len(t.Unread)
	if !t.jinja(f, render.Template{Source: f.text, Path: name, SLS: name}, render.Uses) {
		return
	}
	if name == "top.sls" {
		f.top()
		return
	}
	var all []declared
	for id, body := range f.outline() {
		switch id.Value {
		case "include", "exclude":
		case "extend":
			for id, body := range body.pairs() {
				all = append(all, declarations(id, body)...)
			}
		default:
			all = append(all, declarations(id, body)...)
		}
	}
	if slices.ContainsFunc(all, onMaster) {
		t.found, t.Unread = t.found[:findings], t.Unread[:unread]
		return
	}
	for _, d := range all {
		t.state(f, d)
	}
}

// top checks the targets of a top file.
func (f file) top() {
	for _, env := range f.outline() {
		for expression, entries := range env.pairs() {
			kind := "compound"
			for key, val := range entries.options() {
				if key.Value == "match" {
					kind = val.word()
				}
			}
			if _, err := target.Compile(expression.Value, kind, target.Options{Nodegroups: f.rendering.Sub("nodegroups")}); errors.Is(err, errors.ErrUnsupported) {
				f.report(expression.line(), "%v", err)
			}
		}
	}
}

// onMaster reports a state that belongs to an orchestration or a reactor.
func onMaster(d declared) bool {
	return slices.Contains([]string{"salt", "local", "runner", "wheel", "caller"}, call.Module(d.function))
}

// declarations reads the states under one id, in each of the ways that Salt takes.
func declarations(id, body node) (all []declared) {
	if strings.Contains(body.word(), ".") {
		return []declared{{id, body, body.word(), body.line()}}
	}
	for key, args := range body.pairs() {
		d := declared{id, args, key.word(), key.line()}
		for _, item := range args.items() {
			if d.function != "" && !strings.Contains(d.function, ".") && item.word() != "" {
				d.function, d.line = d.function+"."+item.word(), item.line()
			}
		}
		if strings.Contains(d.function, ".") {
			all = append(all, d)
		}
	}
	return all
}

func (t *tree) state(f file, d declared) {
	fn, module := t.states[d.function], call.Module(d.function)
	if slices.Contains(deviceStates, module) {
		t.forDevices[f.path] = true
	}
	if fn == nil {
		f.report(d.line, "the state %s is not available. %s", d.function, call.Instead(d.function))
		return
	}
	names, source := []node{d.id}, false
	for key, val := range d.args.options() {
		for _, item := range val.items() {
			f.function(item.line(), run.SlotFunction(item.word()))
		}
		given, _ := val.value()
		switch keyword := key.word(); {
		case keyword == "":
		case keyword == "name":
			names = []node{val}
		case keyword == "names":
			names = nil
			for _, item := range val.items() {
				for name := range item.pairs() { // One that has arguments of its own.
					item = name
				}
				names = append(names, item)
			}
		case !run.Accepts(fn, keyword), filestates.Unsupported(d.function, keyword, given):
			f.report(key.line(), "%s does not support %s; see sys.state_doc %[1]s", d.function, keyword)
		case module == "module" && strings.Contains(keyword, "."):
			source = true
			f.function(key.line(), keyword)
		default:
			t.argument(f, d, keyword, val)
		}
	}
	for _, name := range names {
		f.named(d, name, source)
	}
}

// named checks what a state does with one of its names. calls is whether its arguments name functions.
func (f file) named(d declared, name node, calls bool) {
	switch module := call.Module(d.function); {
	case module == "cmd":
		f.command(d.line, d.function)
	case module == "file", d.function == "netconfig.saved":
		f.localPath(name)
	case module == "module" && !calls:
		f.function(name.line(), name.word())
	case d.function == "schedule.present":
		f.scheduled(d.args)
	case d.function == "beacon.present":
		f.beacon(name, d.args)
	}
}

func (t *tree) argument(f file, d declared, keyword string, val node) {
	for _, item := range val.items() {
		switch keyword {
		case "template", "template_engine":
			if engine := item.word(); engine != "" && engine != "jinja" {
				f.report(item.line(), "the template engine %s is not supported; use jinja", engine)
			}
		case "mode", "file_mode":
			if strings.EqualFold(item.word(), "keep") && call.Module(d.function) == "file" {
				f.report(item.line(), "%s: keep is not supported; give the mode in digits", keyword)
			}
		case "template_name", "source":
			t.source(f, d, keyword, item)
		case "onlyif", "unless", "check_cmd":
			for key, function := range item.pairs() {
				if key.Value == "fun" {
					f.function(function.line(), function.word())
				}
			}
			if item.Value != "" && !slices.Contains([]string{"true", "false", strings.ToLower(templated)}, strings.ToLower(item.Value)) {
				f.command(item.line(), keyword)
			}
		}
	}
}

func (t *tree) source(f file, d declared, keyword string, location node) {
	switch scheme, rest, isURL := strings.Cut(location.Value, "://"); {
	case !isURL || scheme == "file":
		f.localPath(location)
	case scheme != "salt" && scheme != templated:
		f.report(location.line(), "%s:// is not supported; serve the file from salt://", scheme)
	case keyword == "template_name" || hasOption(d.args, "template"):
		path, _, _ := strings.Cut(rest, "?")
		t.useFrom(f, path)
	}
}

func hasOption(args node, name string) bool {
	for key := range args.options() {
		if key.Value == name {
			return true
		}
	}
	return false
}

func (f file) localPath(n node) {
	path := strings.TrimPrefix(n.Value, "file://")
	if filepath.IsAbs(path) && !(local.Disk{Home: f.cfg.FilesDir(templated), Shared: f.cfg.Saltgate.LocalPaths}).Permits(path) {
		f.onGateway(n.line(), "%s is outside a network device's own folder; list its folder under saltgate:local_paths", strings.ReplaceAll(path, templated, "{{ ... }}"))
	}
}
