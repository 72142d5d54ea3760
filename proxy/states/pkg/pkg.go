// Package pkg is Salt's pkg states, for any platform that has packages.
package pkg

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []state.Func {
	name, refresh := call.Text("name"), call.Flag("refresh", nil)
	params := call.Params{name, call.Text("version").Or(nil), call.Any("pkgs").Or(nil), refresh}
	installing := slices.Concat(params, host.InstallParams())
	return []state.Func{
		{Name: "pkg.installed", Uses: "pkg.install", Doc: "Make sure that packages are installed. A version may end in *.", Params: installing, Run: installed, OnWatch: installed},
		{Name: "pkg.removed", Uses: "pkg.install", Doc: "Make sure that packages are not installed.", Params: params, Run: removed, OnWatch: removed},
		{Name: "pkg.latest", Uses: "pkg.install", Doc: "Make sure that packages are at their newest versions.", Params: installing, Run: latest, OnWatch: latest},
		{Name: "pkg.uptodate", Uses: "pkg.install", Doc: "Make sure that every installed package is at its newest version.", Params: call.Params{name, refresh}, Run: uptodate},
	}
}

// survey is the packages that a state names, by whether they are installed at the version that it gives.
type survey struct {
	present, lacking []drivers.Package
	versions         *value.Dict
	// pinned is whether any has a version.
	pinned bool
	rpm    bool
}

// has reports whether a package is installed at its version, which may leave out the epoch, and an RPM's release.
func (s survey) has(versions *value.Dict, p drivers.Package) bool {
	installed, ok := versions.At(p.Name).(string)
	return ok && slices.ContainsFunc(strings.Split(installed, ","), func(version string) bool {
		if !strings.Contains(p.Version, ":") {
			version = version[strings.IndexByte(version, ':')+1:]
		}
		if s.rpm && !strings.Contains(p.Version, "-") {
			version, _, _ = strings.Cut(version, "-")
		}
		return p.Version == "" || pyre.Fnmatch(version, p.Version)
	})
}

func takeSurvey(ctx context.Context, c *state.Call) (s survey, _ error) {
	packages, err := host.Requested(c.Args)
	if err != nil {
		return s, err
	}
	s.rpm = c.Job.Minion.Grains().At("os_family") == "RedHat"
	if s.versions, err = host.Installed(ctx, c.Job); err != nil {
		return s, err
	}
	for _, p := range packages {
		if strings.ContainsAny(p.Version, "<>=") || p.Version == "latest" {
			return s, fmt.Errorf("the version '%s' of %s is not supported: give a version or a glob, or use pkg.latest", p.Version, p.Name)
		}
		if s.pinned = s.pinned || p.Version != ""; s.has(s.versions, p) {
			s.present = append(s.present, p)
		} else {
			s.lacking = append(s.lacking, p)
		}
	}
	return s, nil
}

// describe lists packages as "name" or "name=version".
func describe(packages []drivers.Package) string {
	words := make([]string, len(packages))
	for i, p := range packages {
		words[i] = strings.TrimSuffix(p.Name+"="+p.Version, "=")
	}
	return strings.Join(words, ", ")
}

func sortedNames(packages []drivers.Package) string {
	return strings.Join(slices.Sorted(slices.Values(host.Names(packages))), ", ")
}

// expected returns a dry run's result, with the version that each package would get.
func expected(res state.Result, packages []drivers.Package, versions *value.Dict, unversioned string) state.Result {
	res.Changes = value.NewDict(len(packages))
	for _, p := range packages {
		old, _ := versions.At(p.Name).(string)
		res.Changes.Set(p.Name, value.DictOf("new", cmp.Or(p.Version, unversioned), "old", old))
	}
	return res
}

// predictInstall names the versions that the index has now, without a refresh.
func predictInstall(ctx context.Context, c *state.Call, packages []drivers.Package) (state.Result, error) {
	if host.Has[drivers.PackageIndex](c.Job) {
		newest, err := host.Newer(ctx, c.Job, false, host.Names(packages))
		if err != nil {
			return state.Result{}, err
		}
		versions := host.Versions(newest)
		for i, p := range packages {
			version, _ := versions.At(p.Name).(string)
			packages[i].Version = cmp.Or(p.Version, version)
		}
	}
	return expected(state.Predict("The following packages would be installed/updated: %s", strings.Join(host.Names(packages), ", ")), packages, nil, "installed"), nil
}

func installed(ctx context.Context, c *state.Call) (state.Result, error) {
	s, err := takeSurvey(ctx, c)
	switch {
	case err != nil:
		return state.Result{}, err
	case s.present == nil && s.lacking == nil:
		return state.Succeed("No packages to install provided"), nil
	case s.lacking == nil && s.pinned:
		return state.Succeed("All specified packages are already installed and are at the desired version"), nil
	case s.lacking == nil:
		return state.Succeed("All specified packages are already installed"), nil
	case c.Test():
		return predictInstall(ctx, c, s.lacking)
	}
	if c.Value("refresh") != false {
		if err := host.Refresh(ctx, c.Job); err != nil {
			return state.Result{}, err
		}
	}
	altered, err := host.Install(ctx, c.Job, s.lacking, c.Args)
	res := state.Result{Changes: altered.Changes}
	if err != nil {
		return res, fmt.Errorf("An error was encountered while installing package(s): %w", err)
	}
	if failed := slices.DeleteFunc(slices.Clone(s.lacking), func(p drivers.Package) bool { return s.has(altered.Now, p) }); len(failed) > 0 {
		return res, fmt.Errorf("The following packages failed to install/update: %s", describe(failed))
	}
	switch res.Outcome = state.Succeeded; {
	case len(describe(s.lacking)) < 20:
		res.Comment = "The following packages were installed/updated: " + describe(s.lacking)
	case len(s.lacking) == 1:
		res.Comment = "1 targeted package was installed/updated."
	default:
		res.Comment = fmt.Sprintf("%d targeted packages were installed/updated.", len(s.lacking))
	}
	if s.present != nil {
		res.Comment += "\nThe following packages were already installed: " + describe(s.present)
	}
	return res, nil
}

func removed(ctx context.Context, c *state.Call) (state.Result, error) {
	s, err := takeSurvey(ctx, c)
	switch {
	case err != nil:
		return state.Result{}, err
	case s.present == nil && s.pinned:
		return state.Succeed("All specified packages (matching specified versions) are already absent"), nil
	case s.present == nil:
		return state.Succeed("All specified packages are already absent"), nil
	case c.Test():
		res := state.Predict("The following packages will be removed: %s.", sortedNames(s.present)).With()
		for _, p := range s.present {
			res.Changes.Set(p.Name, value.DictOf("new", "removed", "old", ""))
		}
		return res, nil
	}
	altered, err := host.Uninstall(ctx, c.Job, host.Names(s.present))
	res := state.Result{Outcome: state.Succeeded, Comment: "All targeted packages were removed.", Changes: altered.Changes}
	if err != nil {
		return res, fmt.Errorf("An error was encountered while removing package(s): %w", err)
	}
	if host.Has[drivers.OutcomeReporter](c.Job) {
		res.Changes = altered.Now
	}
	if left := slices.DeleteFunc(slices.Clone(s.present), func(p drivers.Package) bool { return !s.has(altered.Now, p) }); len(left) > 0 {
		return res, fmt.Errorf("The following packages failed to remove: %s.", sortedNames(left))
	}
	if s.lacking != nil {
		res.Comment = fmt.Sprintf("The following packages were not installed: %s The following packages were removed: %s.", sortedNames(s.lacking), sortedNames(s.present))
	}
	return res, nil
}

func latest(ctx context.Context, c *state.Call) (state.Result, error) {
	if !host.Has[drivers.PackageIndex](c.Job) {
		return state.Fail("State pkg.latest is not available"), nil
	}
	s, err := takeSurvey(ctx, c)
	all := slices.Concat(s.present, s.lacking)
	if err != nil || len(all) == 0 {
		return state.Succeed("No packages to install provided"), err
	}
	if c.Text("fromrepo") != "" {
		return state.Fail("pkg.latest does not support fromrepo; use pkg.installed with a version"), nil
	}
	stale, err := host.Newer(ctx, c.Job, c.Value("refresh") != false, host.Names(all))
	if err != nil {
		return state.Result{}, err
	}
	for _, p := range all {
		if !s.versions.Has(p.Name) && !slices.Contains(host.Names(stale), p.Name) {
			return state.Fail("No information found for '%s'.", p.Name), nil
		}
	}
	switch {
	case len(stale) == 0 && len(all) == 1:
		return state.Succeed("Package %s is already up-to-date", all[0].Name), nil
	case len(stale) == 0:
		return state.Succeed("All packages are up-to-date (%s).", sortedNames(all)), nil
	case c.Test():
		return expected(state.Predict("The following packages would be installed/upgraded: %s", sortedNames(stale)), stale, s.versions, ""), nil
	}
	altered, err := host.Install(ctx, c.Job, stale, c.Args)
	res := state.Succeed("The following packages were successfully installed/upgraded: %s", sortedNames(stale))
	res.Changes = altered.Changes
	if current := slices.DeleteFunc(all, func(p drivers.Package) bool { return slices.Contains(host.Names(stale), p.Name) }); len(current) > 0 {
		res.Comment += "\nThe following packages were already up-to-date: " + sortedNames(current)
	}
	if failed := slices.DeleteFunc(stale, func(p drivers.Package) bool { return altered.Changes.Has(p.Name) }); err == nil && len(failed) > 0 {
		err = fmt.Errorf("The following packages failed to update: %s", sortedNames(failed))
	}
	return res, err
}

func uptodate(ctx context.Context, c *state.Call) (state.Result, error) {
	if !host.Has[drivers.PackageIndex](c.Job) {
		return state.Fail("State pkg.uptodate is not available"), nil
	}
	stale, err := host.Newer(ctx, c.Job, c.Flag("refresh"), nil)
	if err != nil || len(stale) == 0 {
		return state.Succeed("System is already up-to-date"), err
	}
	if c.Test() {
		versions, err := host.Installed(ctx, c.Job)
		return expected(state.Predict("System update will be performed"), stale, versions, ""), err
	}
	altered, err := host.Upgrade(ctx, c.Job)
	return state.Result{Outcome: state.Succeeded, Comment: "Upgrade ran successfully", Changes: altered.Changes}, err
}
