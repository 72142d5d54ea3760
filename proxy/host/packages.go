package host

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Installed maps each installed package to its version.
func Installed(ctx context.Context, j *call.Job) (*value.Dict, error) {
	packages, err := Read(ctx, j, func(ctx context.Context, p drivers.Packages) ([]drivers.Package, error) {
		return p.InstalledPackages(ctx)
	})
	return Versions(packages), err
}

// Versions maps names to versions. Those of one name, as with kernels, have commas between.
func Versions(packages []drivers.Package) *value.Dict {
	versions := value.NewDict(len(packages))
	for _, p := range packages {
		if other, ok := versions.At(p.Name).(string); ok {
			p.Version = strings.Join(slices.Sorted(strings.SplitSeq(other+","+p.Version, ",")), ",")
		}
		versions.Set(p.Name, p.Version)
	}
	return versions
}

// Names returns the packages' names.
func Names(packages []drivers.Package) (names []string) {
	for _, p := range packages {
		names = append(names, p.Name)
	}
	return names
}

// Requested reads "pkgs", a list of names and {name: version}, or else "name" and "version".
func Requested(a call.Args) (packages []drivers.Package, _ error) {
	items, isList := value.Items(a.Value("pkgs"))
	if !isList && a.Value("pkgs") != nil {
		return nil, call.Invalid("pkgs must be a list")
	}
	if !isList && a.Text("name") != "" {
		return []drivers.Package{{Name: a.Text("name"), Version: a.Text("version")}}, nil
	}
	for _, item := range items {
		pinned, ok := item.(*value.Dict)
		if !ok {
			pinned = value.DictOf(value.Str(item), nil)
		}
		for name, version := range pinned.All() {
			if version == nil {
				version = ""
			}
			packages = append(packages, drivers.Package{Name: value.Str(name), Version: value.Str(version)})
		}
	}
	return packages, nil
}

// Refresh updates the index of packages, where the platform has one.
func Refresh(ctx context.Context, j *call.Job) error {
	if !Has[drivers.PackageIndex](j) {
		return nil
	}
	_, err := Read(ctx, j, func(ctx context.Context, p drivers.PackageIndex) (struct{}, error) {
		return struct{}{}, p.RefreshPackages(ctx)
	})
	return err
}

// Altered is the packages after some work.
type Altered struct {
	// Now maps names to versions, and Changes maps names to {old, new}.
	Now, Changes *value.Dict
}

// InstallParams are the parameters that Install reads.
func InstallParams() call.Params {
	return call.Params{call.Text("fromrepo").Or(nil), call.Flag("install_recommends", true)}
}

// Install installs packages.
func Install(ctx context.Context, j *call.Job, packages []drivers.Package, a call.Args) (Altered, error) {
	opts := drivers.InstallOptions{Repository: a.Text("fromrepo"), NoRecommends: a.Value("install_recommends") == false}
	if opts != (drivers.InstallOptions{}) {
		return alter(ctx, j, func(ctx context.Context, p drivers.PackageIndex) error {
			return p.InstallPackagesWith(ctx, packages, opts)
		})
	}
	return alter(ctx, j, func(ctx context.Context, p drivers.Packages) error { return p.InstallPackages(ctx, packages) })
}

// Uninstall removes packages.
func Uninstall(ctx context.Context, j *call.Job, names []string) (Altered, error) {
	return alter(ctx, j, func(ctx context.Context, p drivers.Packages) error { return p.RemovePackages(ctx, names) })
}

// Purge removes packages with their configuration files.
func Purge(ctx context.Context, j *call.Job, names []string) (Altered, error) {
	return alter(ctx, j, func(ctx context.Context, p drivers.PackageIndex) error { return p.PurgePackages(ctx, names) })
}

// Newer returns the named packages, or else the installed ones, that have a newer version.
func Newer(ctx context.Context, j *call.Job, refresh bool, names []string) ([]drivers.Package, error) {
	if refresh {
		if err := Refresh(ctx, j); err != nil {
			return nil, err
		}
	}
	return Ask(ctx, j, drivers.PackageIndex.NewerPackages, names)
}

// Upgrade upgrades all packages.
func Upgrade(ctx context.Context, j *call.Job) (Altered, error) {
	return alter(ctx, j, func(ctx context.Context, p drivers.Packages) error { return p.UpgradePackages(ctx) })
}

// alter finds what work changed, even if it failed part of the way.
func alter[C any](ctx context.Context, j *call.Job, work func(context.Context, C) error) (Altered, error) {
	before, err := Installed(ctx, j)
	if err != nil {
		return Altered{}, err
	}
	failure := Change(ctx, j, work)
	after, err := Installed(ctx, j)
	if err != nil {
		return Altered{}, cmp.Or(failure, err)
	}
	changes := value.NewDict(0)
	for _, name := range append(before.Keys(), after.Keys()...) {
		old, _ := before.At(name.(string)).(string)
		if now, _ := after.At(name.(string)).(string); now != old {
			changes.Set(name, value.DictOf("old", old, "new", now))
		}
	}
	return Altered{after, changes}, failure
}
