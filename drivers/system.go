package drivers

import (
	"context"
	"net/netip"
	"time"
)

// FileTree is a Host that can also list, link, copy and move.
type FileTree interface {
	// Details describes a path, or with follow what it leads to, if anything.
	Details(ctx context.Context, path string, follow bool) (FileDetails, error)
	// List describes what a directory holds, by name, and with deep all below it too. It follows no link below path.
	List(ctx context.Context, path string, deep bool) ([]FileDetails, error)
	ReadLink(ctx context.Context, path string) (string, error)
	// RealPath resolves every link in a path.
	RealPath(ctx context.Context, path string) (string, error)
	// Symlink makes path a link, in one step, in place of anything but a directory. The mode is not used.
	Symlink(ctx context.Context, path, target string, access Access) error
	// Rename never moves a path into a directory that is at the new one.
	Rename(ctx context.Context, from, to string) error
	// Copy copies a file, in one step, or lays a directory over another. Owners and modes are kept.
	Copy(ctx context.Context, from, to string) error
	// Touch makes a file if there is none, and sets its times to now.
	Touch(ctx context.Context, path string) error
	// Checksum returns a file's md5, sha1, sha256 or the like, in hexadecimal.
	Checksum(ctx context.Context, path, algorithm string) (string, error)
}

// FileDetails is all that stat says of a path.
type FileDetails struct {
	Path string
	// Type is file, dir, link, char, block, pipe or socket.
	Type              string
	Mode, Inode, Size int
	Owner
	Accessed, Modified, Changed time.Time
}

// System is a driver for a general-purpose operating system.
type System interface {
	SystemFacts(ctx context.Context) (SystemFacts, error)
	NICs(ctx context.Context) ([]NIC, error)
	// Filesystems returns what df lists, and with all the pseudo ones too.
	Filesystems(ctx context.Context, all bool) ([]Filesystem, error)
	Activity(ctx context.Context) (Activity, error)
	// Reboot restarts the system in so many minutes, and returns what it says to that.
	Reboot(ctx context.Context, minutes int) (string, error)
}

// SystemFacts are what grains are made from. What a system cannot say is empty.
type SystemFacts struct {
	Kernel, KernelRelease, KernelVersion, Machine string
	// Release holds the variables of os-release.
	Release map[string]string
	// Architecture is the package manager's name for the machine.
	Architecture, Init        string
	Hostname, FQDN, MachineID string
	CPUModel                  string
	CPUFlags                  []string
	CPUs, MemoryKB, SwapKB    int
	NICs                      []NIC
	// Self, Home, Path and Shell are those that commands run with.
	Self              Owner
	Home, Path, Shell string
}

// NIC is a network interface of a System.
type NIC struct {
	Name, Parent, Hardware string
	Up                     bool
	Addresses              []NICAddress
}

// NICAddress is one of an interface's addresses.
type NICAddress struct {
	netip.Prefix
	Broadcast, Label, Scope string
	Secondary               bool
}

// Filesystem is one that is mounted. Sizes are in blocks of 1024 bytes.
type Filesystem struct {
	Device, Mount         string
	Size, Used, Available int
	// Capacity is as df prints it, such as "41%".
	Capacity string
}

// Activity is how long a system has been up, and how busy it is.
type Activity struct {
	// Now is by the system's own clock.
	Now    time.Time
	Uptime time.Duration
	// Load is the average over 1, 5 and 15 minutes.
	Load     [3]float64
	Sessions int
}

// Accounts is a driver with Unix users and groups. One that does not exist is nil.
type Accounts interface {
	// Account and AccountGroup take a name or a number.
	Account(ctx context.Context, name string) (*Account, error)
	AccountGroup(ctx context.Context, name string) (*AccountGroup, error)
	// AccountNames lists the users.
	AccountNames(ctx context.Context) ([]string, error)
	SaveAccount(ctx context.Context, c AccountChange) error
	SaveAccountGroup(ctx context.Context, c GroupChange) error
	// RemoveAccount with purge removes the home too, and with force a user who is logged in.
	RemoveAccount(ctx context.Context, name string, purge, force bool) error
	RemoveAccountGroup(ctx context.Context, name string) error
}

// Account is a user.
type Account struct {
	Name, Passwd, Home, Shell string
	UID, GID                  int
	// Details are the full name, room number, work phone, home phone and the rest.
	Details [5]string
	// Groups are sorted, and include the primary one, which is Group.
	Group  string
	Groups []string
	// Hash is the password's, or nil if the login may not read it.
	Hash *string
}

// AccountGroup is a group.
type AccountGroup struct {
	Name    string   `json:"name"`
	Passwd  string   `json:"passwd"`
	GID     int      `json:"gid"`
	Members []string `json:"members"`
}

// AccountChange makes or changes a user. What is empty or nil stays as it is, or gets the system's default.
type AccountChange struct {
	Name string
	New  bool
	// UID is a number, and Group a name or a number.
	UID, Group, Home, Shell string
	Groups                  []string
	Details                 *[5]string
	Hash                    *string
	// WithHome makes a new user's home, and moves an old one's.
	WithHome, SharedUID bool
	// System and OwnGroup are for a new user.
	System   bool
	OwnGroup *bool
}

// GroupChange makes or changes a group.
type GroupChange struct {
	Name, GID              string
	New, System, SharedGID bool
	// Members, if not nil, replaces them.
	Members []string
}
