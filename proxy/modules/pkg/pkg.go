// Package pkg is Salt's pkg module, for any platform that has packages.
package pkg

import (
	"context"
	"slices"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	name, version, pkgs := call.Text("name").Or(nil), call.Text("version").Or(nil), call.Any("pkgs").Or(nil)
	funcs := []call.Func{
		{Name: "pkg.list_pkgs", Doc: "Return the installed packages and their versions.", Run: list},
		{Name: "pkg.version", Doc: "Return a package's version, which is empty if it is not installed, or a mapping for several.", Params: call.Params{call.Rest}, Run: versions},
		{Name: "pkg.install", Doc: "Install a package, or the list in pkgs.", Params: append(call.Params{name, call.Flag("refresh", false), version, pkgs}, host.InstallParams()...), Run: install},
		{Name: "pkg.remove", Doc: "Remove a package, or the list in pkgs.", Params: call.Params{name, pkgs, version}, Run: remove},
		{Name: "pkg.upgrade", Doc: "Upgrade all packages, and return the old and new versions.", Params: call.Params{call.Flag("refresh", true)}, Run: upgrade},
	}
	for i := range funcs {
		funcs[i].Supports = drivers.Supports[drivers.Packages]
	}
	return append(funcs, indexFuncs()...)
}

func list(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	return host.Installed(ctx, j)
}

// pick returns the versions of some packages.
func pick(installed *value.Dict, names []string) *value.Dict {
	picked := value.NewDict(len(names))
	for _, name := range names {
		version, _ := installed.At(name).(string)
		picked.Set(name, version)
	}
	return picked
}

func versions(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	installed, err := host.Installed(ctx, j)
	return oneOrAll(installed, state.Texts(a.Rest)), err
}

// oneOrAll is pick, but for one name only its version.
func oneOrAll(versions *value.Dict, names []string) value.Value {
	if len(names) == 1 {
		return pick(versions, names).At(names[0])
	}
	return pick(versions, names)
}

func requested(a call.Args) ([]drivers.Package, error) {
	packages, err := host.Requested(a)
	if err == nil && len(packages) == 0 {
		err = call.Invalid("name or pkgs is required")
	}
	return packages, err
}

func install(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	packages, err := requested(a)
	if err == nil && a.Flag("refresh") {
		err = host.Refresh(ctx, j)
	}
	if err != nil {
		return nil, err
	}
	altered, err := host.Install(ctx, j, packages, a)
	if host.Has[drivers.OutcomeReporter](j) {
		return pick(altered.Now, host.Names(packages)), err
	}
	return altered.Changes, err
}

func remove(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	packages, err := requested(a)
	if err != nil {
		return nil, err
	}
	installed, err := host.Installed(ctx, j)
	if err != nil {
		return nil, err
	}
	// apt fails on a name that it has never heard of.
	names := slices.DeleteFunc(host.Names(packages), func(name string) bool { return !installed.Has(name) })
	if len(names) == 0 && !host.Has[drivers.OutcomeReporter](j) {
		return value.NewDict(0), nil
	}
	altered, err := host.Uninstall(ctx, j, names)
	if host.Has[drivers.OutcomeReporter](j) {
		return altered.Now, err
	}
	return altered.Changes, err
}

func upgrade(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if a.Flag("refresh") {
		if err := host.Refresh(ctx, j); err != nil {
			return nil, err
		}
	}
	altered, err := host.Upgrade(ctx, j)
	return altered.Changes, err
}
