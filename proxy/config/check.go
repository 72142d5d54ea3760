package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/value"
)

// limitation is one of Salt's options that we can honour only in part.
type limitation struct {
	// allowed are the values that work, besides an empty or false one.
	allowed []string
	why     string
}

const (
	noPython    = "saltgate cannot run Python"
	noReturners = "saltgate has no returners; use master_job_cache or event_return on the master"
	needsMaster = "a proxy needs a master; `saltgate ssh` runs without one"
)

var limitations = map[string]limitation{
	"transport":               {[]string{"zeromq"}, "only zeromq is supported"},
	"master_type":             {[]string{"str", "failover"}, "use a master's name, a list of them, or failover"},
	"master_failback":         {nil, "saltgate stays with the master that it failed over to"},
	"metaproxy":               {[]string{"proxy", "deltaproxy"}, "only deltaproxy is supported"},
	"key_type":                {[]string{"rsa"}, "only rsa keys are supported"},
	"symmetric_algorithm":     {[]string{"aes-192-cbc-hmac-sha256"}, "only Salt's default cipher is supported"},
	"fips_mode":               {nil, "saltgate has no FIPS mode"},
	"open_mode":               {nil, "saltgate always checks the master's key"},
	"discovery":               {nil, "name the master"},
	"source_interface_name":   {nil, "use source_address"},
	"source_ret_port":         {nil, "saltgate opens several connections"},
	"source_publish_port":     {nil, "saltgate lets the system choose the port"},
	"file_client":             {[]string{"remote"}, needsMaster},
	"local":                   {nil, needsMaster},
	"decrypt_pillar":          {nil, "let the master decrypt the pillar"},
	"return":                  {nil, noReturners},
	"ext_job_cache":           {nil, noReturners},
	"schedule_returner":       {nil, noReturners},
	"sudo_user":               {nil, "jobs run as saltgate's own user"},
	"snapper_states":          {nil, "saltgate takes no snapshots"},
	"whitelist_state_modules": {nil, "use whitelist_modules"},
	"module_executors":        {[]string{"direct_call", "['direct_call']"}, noPython},
	"engines":                 {nil, noPython},
	"reactor":                 {nil, "use the master's reactor"},
	"id_function":             {nil, noPython},
	"providers":               {nil, noPython},
	"module_dirs":             {nil, noPython},
	"states_dirs":             {nil, noPython},
	"grains_dirs":             {nil, noPython},
	"render_dirs":             {nil, noPython},
}

var (
	// poolWide are the options that a pool's member cannot set for itself.
	poolWide = []string{"master", "master_port", "master_finger", "root_dir", "cachedir", "saltgate"}
	numbers  = []string{
		"master_port", "publish_port", "keysize", "acceptance_wait_time", "acceptance_wait_time_max", "random_startup_delay", "auth_timeout",
		"request_channel_timeout", "request_channel_tries", "max_event_size", "grains_refresh_every", "loop_interval", "mine_interval",
	}
	mappings = []string{"grains", "proxy", "schedule", "beacons"}
)

// CheckOption says why saltgate cannot run with one of Salt's options, if it cannot.
func CheckOption(name string, v value.Value) error {
	limit, limited := limitations[name]
	_, isNumber := number(v)
	_, isMapping := v.(*value.Dict)
	switch {
	case v == nil:
	case name == "saltgate":
		_, err := readSaltgate(v)
		return err
	case limited && value.Truthy(v) && !slices.Contains(limit.allowed, value.Str(v)):
		if text, ok := v.(string); ok {
			name += ": " + text
		}
		return fmt.Errorf("the option %s is not supported: %s", name, limit.why)
	case slices.Contains(numbers, name) && !isNumber:
		return fmt.Errorf("the option %s must be a number, not %s", name, value.Repr(v))
	case slices.Contains(mappings, name) && !isMapping:
		return fmt.Errorf("the option %s must be a mapping, not a %s", name, value.TypeName(v))
	}
	return nil
}

// Checked is With for options that people wrote.
func (c *Config) Checked(opts *value.Dict) (*Config, error) {
	var errs []error
	for key, v := range opts.All() {
		errs = append(errs, CheckOption(value.Str(key), v))
	}
	if env := opts.At("environment"); env != nil && opts.At("saltenv") == nil {
		opts.Set("saltenv", env)
	}
	return c.With(opts), errors.Join(errs...)
}

// Allows reports whether disable_modules and whitelist_modules let the function fun be called.
func (c *Config) Allows(fun string) bool {
	module, _, _ := strings.Cut(fun, ".")
	disabled, only := c.Texts("disable_modules"), c.Texts("whitelist_modules")
	names := append([]string{module, fun}, saltFiles[module]...)
	listed := func(list []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(list, name) })
	}
	return !listed(disabled) && (len(only) == 0 || listed(only))
}

// saltFiles are the names of Salt's files for a module, where they differ,
// since disable_modules takes those.
var saltFiles = map[string][]string{
	"cmd": {"cmdmod"}, "sys": {"sysmod"}, "net": {"napalm_network"}, "napalm": {"napalm_mod"}, "bgp": {"napalm_bgp"},
	"ntp": {"napalm_ntp"}, "snmp": {"napalm_snmp"}, "users": {"napalm_users"}, "route": {"napalm_route"},
	"probes": {"napalm_probes"}, "netmiko": {"netmiko_mod"}, "textfsm": {"textfsm_mod"},
}
