package drivers

import "context"

// FactsGetter is get_facts.
type FactsGetter interface {
	Facts(ctx context.Context) (Facts, error)
}

// MoreFactsGetter is a platform with grains beyond NAPALM's facts.
type MoreFactsGetter interface {
	MoreFacts(ctx context.Context) (Table[string, string], error)
}

// Facts identify a device. Uptime is in seconds.
type Facts struct {
	Uptime        float64  `json:"uptime"`
	Vendor        string   `json:"vendor"`
	OSVersion     string   `json:"os_version"`
	SerialNumber  string   `json:"serial_number"`
	Model         string   `json:"model"`
	Hostname      string   `json:"hostname"`
	FQDN          string   `json:"fqdn"`
	InterfaceList []string `json:"interface_list"`
}

// ConfigGetter is get_config.
type ConfigGetter interface {
	Config(ctx context.Context, q ConfigQuery) (Config, error)
}

// ConfigQuery says which configurations to read, and how.
type ConfigQuery struct {
	// Retrieve is "all", "running", "startup" or "candidate".
	Retrieve string
	// Full includes the lines that hold default values.
	Full bool
	// Sanitized removes secrets.
	Sanitized bool
	// Format is "text", or another that the platform has.
	Format string
}

// Wants reports whether the query asks for "running", "startup" or "candidate".
func (q ConfigQuery) Wants(part string) bool { return q.Retrieve == "all" || q.Retrieve == part }

// OnlyText refuses any other format, for a platform that has none.
func (q ConfigQuery) OnlyText() error {
	if q.Format != "" && q.Format != "text" {
		return Errorf(ErrUnsupported, "this platform gives its configuration as text, not as %q", q.Format)
	}
	return nil
}

// Config holds the configurations that were asked for. The others are "".
type Config struct {
	Startup   string `json:"startup"`
	Running   string `json:"running"`
	Candidate string `json:"candidate"`
}

// EnvironmentGetter is get_environment.
type EnvironmentGetter interface {
	Environment(ctx context.Context) (Environment, error)
}

// Environment is the health of the hardware.
type Environment struct {
	Fans        Table[string, Fan]         `json:"fans"`
	Temperature Table[string, Temperature] `json:"temperature"`
	Power       Table[string, PowerSupply] `json:"power"`
	CPU         Table[Label, CPU]          `json:"cpu"`
	Memory      Memory                     `json:"memory"`
}

// Fan says whether a fan works.
type Fan struct {
	Status bool `json:"status"`
}

// Temperature is a sensor's reading in degrees Celsius.
type Temperature struct {
	Temperature float64 `json:"temperature"`
	IsAlert     bool    `json:"is_alert"`
	IsCritical  bool    `json:"is_critical"`
}

// PowerSupply is a supply's state, in watts.
type PowerSupply struct {
	Status   bool    `json:"status"`
	Capacity float64 `json:"capacity"`
	Output   float64 `json:"output"`
}

// CPU is a processor's load in percent.
type CPU struct {
	Usage float64 `json:"%usage"`
}

// Memory is in the platform's own unit. AvailableRAM is the total, not what is free.
type Memory struct {
	AvailableRAM int `json:"available_ram"`
	UsedRAM      int `json:"used_ram"`
}

// UsersGetter is get_users, by user name.
type UsersGetter interface {
	Users(ctx context.Context) (Table[string, User], error)
}

// User is a local account. Password is its hash, and only EOS gives a Role.
type User struct {
	Role     *string  `json:"role,omitempty"`
	Level    int      `json:"level"`
	Password string   `json:"password"`
	SSHKeys  []string `json:"sshkeys"`
}

// SNMPGetter is get_snmp_information.
type SNMPGetter interface {
	SNMPInformation(ctx context.Context) (SNMPInformation, error)
}

// SNMPInformation is the SNMP agent's configuration.
type SNMPInformation struct {
	ChassisID string                       `json:"chassis_id"`
	Location  string                       `json:"location"`
	Contact   string                       `json:"contact"`
	Community Table[string, SNMPCommunity] `json:"community"`
}

// SNMPCommunity is what a community may do.
type SNMPCommunity struct {
	ACL  string `json:"acl"`
	Mode string `json:"mode"`
}

// NTPPeersGetter is get_ntp_peers, by address.
type NTPPeersGetter interface {
	NTPPeers(ctx context.Context) (Table[string, struct{}], error)
}

// NTPServersGetter is get_ntp_servers, by address.
type NTPServersGetter interface {
	NTPServers(ctx context.Context) (Table[string, NTPServer], error)
}

// NTPServer is a configured server. Only EOS gives any of its fields.
type NTPServer struct {
	Port            *int    `json:"port,omitempty"`
	Version         *int    `json:"version,omitempty"`
	AssociationType *string `json:"association_type,omitempty"`
	IBurst          *bool   `json:"iburst,omitempty"`
	Prefer          *bool   `json:"prefer,omitempty"`
	NetworkInstance *string `json:"network_instance,omitempty"`
	SourceAddress   *string `json:"source_address,omitempty"`
	KeyID           *int    `json:"key_id,omitempty"`
	Address         *string `json:"address,omitempty"`
}

// NTPStatsGetter is get_ntp_stats.
type NTPStatsGetter interface {
	NTPStats(ctx context.Context) ([]NTPAssociation, error)
}

// NTPAssociation is the state of one time source.
type NTPAssociation struct {
	Remote       string  `json:"remote"`
	Synchronized bool    `json:"synchronized"`
	ReferenceID  string  `json:"referenceid"`
	Stratum      int     `json:"stratum"`
	Type         string  `json:"type"`
	When         string  `json:"when"`
	HostPoll     int     `json:"hostpoll"`
	Reachability int     `json:"reachability"`
	Delay        float64 `json:"delay"`
	Offset       float64 `json:"offset"`
	Jitter       float64 `json:"jitter"`
}
