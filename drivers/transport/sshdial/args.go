package sshdial

import (
	"time"

	"saltgate/drivers"
)

const oldAlgorithmsArg = "old_algorithms"

// ReadArgs takes the optional_args that say how to log in over SSH: netmiko's,
// those of NAPALM's NETCONF drivers, and our own jump_host and old_algorithms.
func ReadArgs(s *drivers.Settings, args *drivers.Args) {
	args.String(&s.SSH.KeyFile, "key_file", "ssh_private_key_file")
	args.Secret(&s.SSH.Passphrase, "passphrase")
	args.Bool(&s.SSH.UseKeys, "use_keys", "look_for_keys")
	args.Bool(&s.SSH.Agent, "allow_agent")
	args.String(&s.SSH.ConfigFile, "ssh_config_file", "ssh_config")
	args.Bool(&s.SSH.OldAlgorithms, oldAlgorithmsArg)
	args.String(&s.SSH.JumpHost, "jump_host")
	if s.SSH.JumpHost != "" {
		if _, err := parseJumps(s.SSH.JumpHost); err != nil {
			args.Refuse("jump_host", "must be written [user@]host[:port]")
		}
	}
	readHostKeyArgs(s, args)

	// One timeout bounds the whole login and each reply, so it is the longest that was asked for.
	args.Seconds(&s.SSH.ConnectTimeout, "conn_timeout")
	for _, name := range []string{"auth_timeout", "banner_timeout", "read_timeout_override"} {
		var wait time.Duration
		args.Seconds(&wait, name)
		s.Timeout = max(s.Timeout, wait)
	}
	// TCP keepalive is always on, and a signature is chosen by what the device says it takes.
	args.Accept("keepalive", "disable_sha2_fix")
}

func readHostKeyArgs(s *drivers.Settings, args *drivers.Args) {
	args.Bool(&s.SSH.Strict, "ssh_strict")
	args.Bool(&s.SSH.SystemKnownHosts, "system_host_keys")
	var useFile bool
	var file string
	args.Bool(&useFile, "alt_host_keys")
	args.String(&file, "alt_key_file")
	if useFile {
		s.SSH.KnownHosts = file
	}
}
