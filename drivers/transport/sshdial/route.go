package sshdial

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kevinburke/ssh_config"

	"saltgate/drivers"
	"saltgate/internal/secret"
)

// maxHops ends a loop of jump hosts.
const maxHops = 8

// A hop is one login on the way to a device. The last is the device's own.
type hop struct {
	address, user string
	password      secret.Text
	// keyFile must be readable, while spareKeys are used if they are.
	keyFile   string
	spareKeys []string
	agent     bool
	isJump    bool
}

func (h hop) describe(err error) error {
	if h.isJump {
		return fmt.Errorf("jump host: %w", err)
	}
	return err
}

// target is a host as ssh's command line names it, before ssh_config has its say.
type target struct{ host, port, user, keyFile string }

type router struct {
	settings drivers.Settings
	config   *ssh_config.Config
}

// route returns the hops to the device. The settings win over their ssh_config_file.
func route(s drivers.Settings, usualPort int) ([]hop, error) {
	r := router{s, &ssh_config.Config{}}
	if path := s.SSH.ConfigFile; path != "" {
		text, err := os.ReadFile(expandHome(path))
		if err != nil {
			return nil, fmt.Errorf("ssh_config_file: %w", err)
		}
		if r.config, err = ssh_config.DecodeBytes([]byte(strings.TrimPrefix(string(text), "\uFEFF"))); err != nil {
			return nil, fmt.Errorf("ssh_config_file %s: %w", path, err)
		}
	}
	t := target{host: s.Host, user: s.User, keyFile: s.SSH.KeyFile}
	if s.Port != 0 && s.Port != usualPort { // netmiko takes the usual port for none.
		t.port = strconv.Itoa(s.Port)
	}
	device := r.hop(t, usualPort, s.SSH.UseKeys)
	device.password, device.agent = s.Password, s.SSH.Agent
	hops := []hop{device}
	jumps, err := r.jumps(s.Host, s.SSH.JumpHost)
	for ; err == nil && len(jumps) > 0; jumps, err = r.jumps(jumps[0].host, "") {
		var before []hop
		for _, jump := range jumps {
			before = append(before, r.jumpHop(jump, device.user))
		}
		if hops = append(before, hops...); len(hops) > maxHops {
			return nil, fmt.Errorf("more than %d jump hosts lead to %s; check ssh_config_file for a loop", maxHops-1, s.Host)
		}
	}
	return hops, err
}

func (r router) get(host, key string) string {
	value, _ := r.config.Get(host, key) // It fails only on an Include that Decode has already read.
	if strings.EqualFold(value, "none") {
		return ""
	}
	return value
}

func (r router) hop(t target, usualPort int, usualKeys bool) hop {
	host := strings.ReplaceAll(cmp.Or(r.get(t.host, "HostName"), "%h"), "%h", t.host)
	port := cmp.Or(t.port, r.get(t.host, "Port"), strconv.Itoa(usualPort))
	h := hop{address: net.JoinHostPort(host, port), user: cmp.Or(t.user, r.get(t.host, "User")), keyFile: t.keyFile}
	identities, _ := r.config.GetAll(t.host, "IdentityFile")
	for _, path := range identities {
		h.spareKeys = append(h.spareKeys, strings.NewReplacer("%d", "~", "%h", host, "%r", h.user).Replace(path))
	}
	if usualKeys {
		h.spareKeys = append(h.spareKeys, "~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa")
	}
	return h
}

// jumpHop logs in to a jump_host as to the device. One from ssh_config_file is
// treated as ssh would treat it, and is shown the device's password only if
// the account has the same name.
func (r router) jumpHop(t target, deviceUser string) hop {
	s := r.settings
	explicit := s.SSH.JumpHost != ""
	h := r.hop(t, Port, s.SSH.UseKeys || !explicit)
	if me, err := user.Current(); h.user == "" && !explicit && err == nil {
		h.user = me.Username
	}
	h.user = cmp.Or(h.user, deviceUser)
	h.isJump, h.agent = true, s.SSH.Agent || !explicit
	if s.SSH.KeyFile != "" {
		h.spareKeys = append(h.spareKeys, s.SSH.KeyFile)
	}
	if explicit || h.user == deviceUser {
		h.password = s.Password
	}
	return h
}

// jumps returns the jump hosts that lead to host, the nearest first.
func (r router) jumps(host, list string) ([]target, error) {
	if list = cmp.Or(list, r.get(host, "ProxyJump")); list != "" {
		jumps, err := parseJumps(list)
		if err != nil || jumps[0].host == host && host != r.settings.Host {
			return nil, err // "Host *" also matches the jump host itself.
		}
		return jumps, nil
	}
	command := r.get(host, "ProxyCommand")
	if command == "" {
		return nil, nil
	}
	jump, ok := parseProxyCommand(command)
	if !ok {
		return nil, drivers.Errorf(drivers.ErrUnsupported,
			"ssh_config_file %s: saltgate runs no ProxyCommand, and understands only \"ssh -W %%h:%%p HOST\" and \"ssh HOST nc %%h %%p\"; use ProxyJump for %s",
			r.settings.SSH.ConfigFile, host)
	}
	if jump.host == host && host != r.settings.Host {
		return nil, nil
	}
	return []target{jump}, nil
}

// parseJumps reads [user@]host[:port], or several with commas between.
func parseJumps(list string) ([]target, error) {
	var jumps []target
	for item := range strings.SplitSeq(list, ",") {
		u, err := url.Parse("ssh://" + strings.TrimPrefix(strings.TrimSpace(item), "ssh://"))
		if err != nil || u.Hostname() == "" || u.Path != "" || strings.Contains(u.User.String(), ":") {
			return nil, fmt.Errorf("a jump host must be written [user@]host[:port]")
		}
		jumps = append(jumps, target{host: u.Hostname(), port: u.Port(), user: u.User.Username()})
	}
	return jumps, nil
}

// parseProxyCommand recognises the commands that only do what ProxyJump does.
func parseProxyCommand(command string) (t target, ok bool) {
	words := strings.Fields(strings.TrimPrefix(command, "exec "))
	if len(words) == 0 || filepath.Base(words[0]) != "ssh" {
		return t, false
	}
	var forward, ignored string
	valued := map[string]*string{"-W": &forward, "-l": &t.user, "-p": &t.port, "-i": &t.keyFile, "-F": &ignored, "-o": &ignored}
	var operands []string
	for words = words[1:]; len(words) > 0; words = words[1:] {
		switch into := valued[words[0]]; {
		case into != nil && len(words) > 1:
			words = words[1:]
			*into = strings.Trim(words[0], `"'`)
		case !strings.HasPrefix(words[0], "-"):
			operands = append(operands, strings.Trim(words[0], `"'`))
		case strings.Trim(words[0], "-qaAxTC") != "":
			return t, false
		}
	}
	if len(operands) == 0 {
		return t, false
	}
	t.host = operands[0]
	if at := strings.LastIndexByte(t.host, '@'); at >= 0 {
		t.user, t.host = t.host[:at], t.host[at+1:]
	}
	switch forward + strings.Join(operands[1:], " ") {
	case "%h:%p", "[%h]:%p", "nc %h %p":
		return t, true
	}
	return t, false
}

func expandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if home, err := os.UserHomeDir(); ok && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
