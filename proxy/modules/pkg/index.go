package pkg

import (
	"context"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// indexFuncs are those for a platform with repositories.
func indexFuncs() []call.Func {
	refresh := call.Flag("refresh", true)
	funcs := []call.Func{{
		Name: "pkg.refresh_db", Doc: "Update the index of packages.",
		Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
			return host.Read(ctx, j, func(ctx context.Context, p drivers.PackageIndex) (bool, error) { return true, p.RefreshPackages(ctx) })
		},
	}, {
		Name: "pkg.latest_version", Aliases: []string{"pkg.available_version"}, Params: call.Params{call.Rest, refresh}, Run: latestVersions,
		Doc: "Return the version that a package would get, which is empty if it has the newest, or a mapping for several.",
	}, {
		Name: "pkg.upgrade_available", Doc: "Report whether a package has a newer version.", Params: call.Params{call.Text("name"), refresh},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			newer, err := host.Newer(ctx, j, a.Flag("refresh"), []string{a.Text("name")})
			return len(newer) > 0, err
		},
	}, {
		Name: "pkg.list_upgrades", Doc: "Return the packages that have a newer version, with that version.", Params: call.Params{refresh},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			newer, err := host.Newer(ctx, j, a.Flag("refresh"), nil)
			return host.Versions(newer), err
		},
	}, {
		Name: "pkg.purge", Doc: "Remove a package, or the list in pkgs, with its configuration files.", Run: purge,
		Params: call.Params{call.Text("name").Or(nil), call.Any("pkgs").Or(nil), call.Text("version").Or(nil)},
	}}
	for i := range funcs {
		funcs[i].Supports = drivers.Supports[drivers.PackageIndex]
	}
	return funcs
}

func latestVersions(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	names := state.Texts(a.Rest)
	if len(names) == 0 {
		return "", nil
	}
	newer, err := host.Newer(ctx, j, a.Flag("refresh"), names)
	return oneOrAll(host.Versions(newer), names), err
}

func purge(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	packages, err := requested(a)
	if err != nil {
		return nil, err
	}
	altered, err := host.Purge(ctx, j, host.Names(packages))
	return altered.Changes, err
}
