package drivers

import (
	"context"
	"time"
)

// Host is a machine with files and commands. A missing path is fs.ErrNotExist.
type Host interface {
	// Run waits for a command. One that fails or times out is not an error.
	Run(ctx context.Context, c Command) (Exit, error)
	// Self returns the owner that new files get.
	Self(ctx context.Context) (Owner, error)
	// Stat describes what a path leads to. A link that leads nowhere is described too.
	Stat(ctx context.Context, path string) (FileInfo, error)
	ReadFile(ctx context.Context, path string) ([]byte, error)
	// WriteFile replaces a file, or a link's target, in one step: it is never
	// seen in part, or with wider access. What access leaves out stays as it was.
	WriteFile(ctx context.Context, path string, data []byte, access Access) error
	// Mkdir makes one directory.
	Mkdir(ctx context.Context, path string, access Access) error
	// SetAccess changes the owner and mode of what a path leads to.
	SetAccess(ctx context.Context, path string, access Access) error
	// Remove removes a file, a link, or a directory with all that is in it.
	Remove(ctx context.Context, path string) error
}

// Command is a program to run.
type Command struct {
	// Args is the program and its arguments. No shell reads them.
	Args []string
	// Dir and User are empty for the login's own.
	Dir, User string
	// Env holds "NAME=value" entries to add to the environment.
	Env   []string
	Stdin string
	// Combined sends standard error to standard output.
	Combined bool
	// Timeout is 0 for none.
	Timeout time.Duration
}

// Exit is how a command ended.
type Exit struct {
	// Status is the negative of the signal's number if a signal ended it.
	PID, Status    int
	Stdout, Stderr string
	TimedOut       bool
}

// FileInfo describes a file or a directory.
type FileInfo struct {
	// IsLink is about the path itself, and all else about what it leads to.
	IsLink, IsFile, IsDir bool
	// Mode is the twelve permission bits, as chmod numbers them.
	Mode int
	Owner
}

// Owner is a user and a group. One that has no name has its number there.
type Owner struct {
	User, Group string
	UID, GID    int
}

// Access is an owner and a mode. Each part may be left out.
type Access struct {
	// User and Group are names or numbers.
	User, Group string
	Mode        *int
}

// Package is a software package. In a request, an empty Version is any.
type Package struct{ Name, Version string }

// InstallOptions say how to install packages.
type InstallOptions struct {
	// Repository, if set, is apt's target release, or the only repository that dnf may use.
	Repository   string
	NoRecommends bool
}

// Packages is a driver that installs software.
type Packages interface {
	InstalledPackages(ctx context.Context) ([]Package, error)
	InstallPackages(ctx context.Context, packages []Package) error
	RemovePackages(ctx context.Context, names []string) error
	// UpgradePackages upgrades all that is installed.
	UpgradePackages(ctx context.Context) error
}

// PackageIndex is a driver that has repositories, and knows what could be installed.
type PackageIndex interface {
	InstallPackagesWith(ctx context.Context, packages []Package, opts InstallOptions) error
	// PurgePackages removes packages with their configuration files.
	PurgePackages(ctx context.Context, names []string) error
	RefreshPackages(ctx context.Context) error
	// NewerPackages returns the newest version of each named package that lacks
	// it; with no names, of each that is installed.
	NewerPackages(ctx context.Context, names []string) ([]Package, error)
}

// Services is a driver that starts and stops services.
type Services interface {
	ServiceNames(ctx context.Context) ([]string, error)
	ServiceRunning(ctx context.Context, name string) (bool, error)
	// ServiceEnabled reports whether a service starts at boot.
	ServiceEnabled(ctx context.Context, name string) (bool, error)
	StartService(ctx context.Context, name string) error
	StopService(ctx context.Context, name string) error
	RestartService(ctx context.Context, name string) error
}

// ServiceManager is a driver that can also reload services, and set which start at boot.
type ServiceManager interface {
	// ServiceExists also knows names that ServiceNames leaves out, such as a timer's.
	ServiceExists(ctx context.Context, name string) (bool, error)
	ReloadService(ctx context.Context, name string) error
	EnableService(ctx context.Context, name string, atBoot bool) error
}

// OutcomeReporter marks a driver whose pkg.* and service.* functions answer, as
// those of Salt's dummy proxy do, with the state reached and not with what changed.
type OutcomeReporter interface{ ReportsOutcomes() }
