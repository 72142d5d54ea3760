package linux

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"saltgate/drivers"
)

// A packageManager is apt or dnf.
type packageManager interface {
	installed(ctx context.Context) ([]drivers.Package, error)
	newer(ctx context.Context, names []string) ([]drivers.Package, error)
	install(ctx context.Context, packages []drivers.Package, opts drivers.InstallOptions) error
	// run does one of refresh, remove, purge and upgrade.
	run(ctx context.Context, verb string, names []string) error
}

var (
	// packageName leaves out options, globs, files, and apt's "name-", which removes.
	packageName    = regexp.MustCompile(`^\w([\w+.:-]*[\w+])?$`)
	packageVersion = regexp.MustCompile(`^([\w*][\w+.:~^*-]*)?$`)
)

// managerFor checks the names, and returns the host's package manager.
func (d *Driver) managerFor(ctx context.Context, names []string) (packageManager, error) {
	for _, name := range names {
		if !packageName.MatchString(name) {
			return nil, fmt.Errorf("%q cannot be the name of a package", name)
		}
	}
	if d.manager != nil {
		return d.manager, nil
	}
	switch out, err := d.ask(ctx, "package_manager"); {
	case err != nil:
		return nil, err
	case out == "apt\n":
		d.manager = apt{d}
	case out == "dnf\n":
		d.manager = dnf{d}
	default:
		return nil, drivers.Errorf(drivers.ErrUnsupported, "the host has neither apt nor dnf")
	}
	return d.manager, nil
}

func (d *Driver) runManager(ctx context.Context, verb string, names []string) error {
	manager, err := d.managerFor(ctx, names)
	if err != nil {
		return err
	}
	return manager.run(ctx, verb, names)
}

// InstalledPackages implements drivers.Packages.
func (d *Driver) InstalledPackages(ctx context.Context) ([]drivers.Package, error) {
	manager, err := d.managerFor(ctx, nil)
	if err != nil {
		return nil, err
	}
	return manager.installed(ctx)
}

// NewerPackages implements drivers.PackageIndex.
func (d *Driver) NewerPackages(ctx context.Context, names []string) ([]drivers.Package, error) {
	manager, err := d.managerFor(ctx, names)
	if err != nil {
		return nil, err
	}
	return manager.newer(ctx, names)
}

// InstallPackages implements drivers.Packages.
func (d *Driver) InstallPackages(ctx context.Context, packages []drivers.Package) error {
	return d.InstallPackagesWith(ctx, packages, drivers.InstallOptions{})
}

// InstallPackagesWith implements drivers.PackageIndex.
func (d *Driver) InstallPackagesWith(ctx context.Context, packages []drivers.Package, opts drivers.InstallOptions) error {
	var names []string
	for _, p := range packages {
		if names = append(names, p.Name); !packageVersion.MatchString(p.Version) || strings.HasSuffix(p.Version, "-") {
			return fmt.Errorf("%q cannot be a version of %s", p.Version, p.Name)
		}
	}
	manager, err := d.managerFor(ctx, names)
	if err != nil {
		return err
	}
	return manager.install(ctx, packages, opts)
}

// RemovePackages implements drivers.Packages.
func (d *Driver) RemovePackages(ctx context.Context, names []string) error {
	return d.runManager(ctx, "remove", names)
}

// PurgePackages implements drivers.PackageIndex.
func (d *Driver) PurgePackages(ctx context.Context, names []string) error {
	return d.runManager(ctx, "purge", names)
}

// UpgradePackages implements drivers.Packages.
func (d *Driver) UpgradePackages(ctx context.Context) error { return d.runManager(ctx, "upgrade", nil) }

// RefreshPackages implements drivers.PackageIndex.
func (d *Driver) RefreshPackages(ctx context.Context) error { return d.runManager(ctx, "refresh", nil) }

type apt struct{ *Driver }

func (a apt) installed(ctx context.Context) ([]drivers.Package, error) {
	out, err := a.await(ctx, "apt_installed")
	return parseDpkg(out), err
}

// parseDpkg reads the host's architecture, and then a line for each package.
func parseDpkg(out string) (packages []drivers.Package) {
	native, lines, _ := strings.Cut(out, "\n")
	for line := range strings.Lines(lines) {
		words := strings.Fields(line)
		if len(words) != 6 || !slices.Contains([]string{"installed", "triggers-pending", "triggers-awaited"}, words[2]) {
			continue
		}
		if words[5] != native && words[5] != "all" {
			words[3] += ":" + words[5]
		}
		packages = append(packages, drivers.Package{Name: words[3], Version: words[4]})
	}
	return packages
}

func (a apt) newer(ctx context.Context, names []string) (packages []drivers.Package, _ error) {
	function := "apt_newer"
	if len(names) == 0 {
		function = "apt_upgrades"
	}
	out, err := a.await(ctx, append([]string{function}, names...)...)
	for line := range strings.Lines(out) {
		name, version, _ := strings.Cut(strings.TrimSpace(line), " ")
		packages = append(packages, drivers.Package{Name: name, Version: version})
	}
	return packages, err
}

func (a apt) install(ctx context.Context, packages []drivers.Package, opts drivers.InstallOptions) error {
	words := []string{"apt_get", "install"}
	if opts.NoRecommends {
		words = append(words, "--no-install-recommends")
	}
	if opts.Repository != "" {
		words = append(words, "--target-release="+opts.Repository)
	}
	for _, p := range packages {
		if p.Version == "" {
			words = append(words, p.Name)
		} else {
			words = append(words, "--allow-downgrades", p.Name+"="+p.Version)
		}
	}
	return a.do(ctx, words...)
}

func (a apt) run(ctx context.Context, verb string, names []string) error {
	return a.do(ctx, append([]string{"apt_get", strings.Replace(verb, "refresh", "update", 1)}, names...)...)
}

type dnf struct{ *Driver }

func (d dnf) installed(ctx context.Context) ([]drivers.Package, error) {
	out, err := d.await(ctx, "rpm_installed")
	return parseRPM(out), err
}

// parseRPM reads the host's architecture, and then a line for each package.
func parseRPM(out string) (packages []drivers.Package) {
	native, lines, _ := strings.Cut(out, "\n")
	for line := range strings.Lines(lines) {
		words := strings.Fields(line)
		if len(words) != 3 || words[2] == "src" || words[2] == "(none)" { // The last are signing keys.
			continue
		}
		if words[2] != native && words[2] != "noarch" {
			words[0] += "." + words[2]
		}
		packages = append(packages, drivers.Package{Name: words[0], Version: strings.TrimPrefix(words[1], "0:")})
	}
	return packages
}

func (d dnf) query(ctx context.Context, which string, names []string) ([]drivers.Package, error) {
	out, err := d.await(ctx, append([]string{"dnf_query", which}, names...)...)
	return slices.DeleteFunc(parseRPM(out), func(p drivers.Package) bool { return len(names) > 0 && !slices.Contains(names, p.Name) }), err
}

func (d dnf) newer(ctx context.Context, names []string) ([]drivers.Package, error) {
	upgrades, err := d.query(ctx, "--upgrades", names)
	if err != nil || len(names) == 0 {
		return upgrades, err
	}
	have, err := d.installed(ctx)
	absent := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(have, func(p drivers.Package) bool { return p.Name == name })
	})
	if err != nil || len(absent) == 0 {
		return upgrades, err
	}
	available, err := d.query(ctx, "--available", absent)
	return append(upgrades, available...), err
}

func (d dnf) install(ctx context.Context, packages []drivers.Package, opts drivers.InstallOptions) error {
	words := []string{"quietly", "dnf", "-y", "install"}
	if opts.NoRecommends {
		words = append(words, "--setopt=install_weak_deps=False")
	}
	if opts.Repository != "" {
		words = append(words, "--disablerepo=*", "--enablerepo="+opts.Repository)
	}
	for _, p := range packages {
		words = append(words, rpmSpec(p))
	}
	return d.do(ctx, words...)
}

var withArchitecture = regexp.MustCompile(`^(.*?)(\.(?:i[3-6]86|x86_64|aarch64|armv7hl|ppc64le|s390x|noarch))?$`)

// rpmSpec is name-version.architecture.
func rpmSpec(p drivers.Package) string {
	if p.Version == "" {
		return p.Name
	}
	m := withArchitecture.FindStringSubmatch(p.Name)
	return m[1] + "-" + p.Version + m[2]
}

func (d dnf) run(ctx context.Context, verb string, names []string) error {
	words := map[string][]string{"refresh": {"makecache", "--refresh"}, "remove": {"remove"}, "purge": {"remove"}, "upgrade": {"upgrade"}}[verb]
	return d.do(ctx, slices.Concat([]string{"quietly", "dnf", "-y"}, words, names)...)
}
