package pillar

import (
	"cmp"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/linux"
	"saltgate/internal/value"
)

// readLinux reads the keys of an entry in salt-ssh's roster.
func readLinux(spec *Spec, m *mapping, platforms drivers.Registry) (err error) {
	s := &spec.Settings
	s.Host, s.User, s.Password = m.host("host"), cmp.Or(m.text("user", "username"), "root"), m.secret("passwd", "password")
	if port := m.text("port"); port != "" {
		if s.Port, err = strconv.Atoi(port); err != nil || s.Port < 1 || s.Port > math.MaxUint16 {
			m.refuse("port", "must be a number between 1 and 65535")
		}
	}
	s.Timeout = cmp.Or(m.seconds("timeout"), drivers.DefaultTimeout)
	s.SSH.KeyFile, s.SSH.Passphrase = m.text("priv"), m.secret("priv_passwd")
	if s.SSH.KeyFile == "agent-forwarding" {
		s.SSH.KeyFile, s.SSH.Agent = "", true
	} else if s.SSH.KeyFile == "" && s.Password.IsZero() {
		s.SSH.UseKeys, s.SSH.Agent = true, os.Getenv("SSH_AUTH_SOCK") != ""
	}
	readSSHOptions(&s.SSH, m)

	var sudo bool
	m.flag(&sudo, "sudo")
	if user := m.text("sudo_user"); sudo {
		s.Options = linux.Options{SudoUser: cmp.Or(user, "root")}
	}
	m.flag(&spec.AlwaysAlive, "always_alive")
	spec.Grains = m.dict("grains")
	// These are about Salt's Python payload, and the ssh program that carries it.
	m.take("thin_dir", "set_path", "python3_bin", "python2_bin", "relenv", "wipe", "rand_thin_dir", "tty", "identities_only",
		"keepalive", "keepalive_interval", "keepalive_count_max")
	spec.Platform, err = platforms.Find("linux")
	return err
}

// readSSHOptions reads a list of "Name=value". As with ssh, the first value of a name wins.
func readSSHOptions(s *drivers.SSHSettings, m *mapping) {
	given, _ := m.take("ssh_options")
	options, isList := value.Items(given)
	if !isList && given != nil {
		options = []value.Value{given}
	}
	seen := map[string]bool{}
	for _, option := range options {
		text, ok := option.(string)
		text = strings.TrimSpace(text)
		end := strings.IndexAny(text, "= \t")
		if !ok || end < 1 {
			m.refuse("ssh_options", "must be a list of Name=value")
			continue
		}
		name, setting := text[:end], strings.Trim(text[end:], "= \t\"")
		if !seen[strings.ToLower(name)] {
			if fault := applySSHOption(s, strings.ToLower(name), setting); fault != "" {
				m.refuse("ssh_options: "+name, fault)
			}
		}
		seen[strings.ToLower(name)] = true
	}
	if s.AsOpenSSH = s.Strict || s.KnownHosts != ""; s.AsOpenSSH {
		s.KnownHosts = cmp.Or(s.KnownHosts, "~/.ssh/known_hosts")
	}
}

func applySSHOption(s *drivers.SSHSettings, name, setting string) (fault string) {
	switch name {
	case "userknownhostsfile":
		s.KnownHosts = setting
	case "proxyjump":
		if !strings.EqualFold(setting, "none") {
			s.JumpHost = setting
		}
	case "connecttimeout":
		seconds, err := strconv.ParseUint(setting, 10, 31)
		if err != nil {
			return "must be a number of seconds"
		}
		s.ConnectTimeout = time.Duration(seconds) * time.Second
	case "stricthostkeychecking":
		switch strings.ToLower(setting) {
		case "yes", "true", "ask":
			s.Strict = true
		case "accept-new", "no", "false", "off":
		default:
			return "must be yes, accept-new or no"
		}
	default:
		return "is not supported; the options are UserKnownHostsFile, StrictHostKeyChecking, ProxyJump and ConnectTimeout"
	}
	return ""
}
