package netparse

import (
	"regexp"
	"strings"
	"sync"
)

// Removed stands for a secret in a sanitised configuration.
const Removed = "<removed>"

// A secretRule rewrites the lines that hold its keyword and match its pattern.
// The keyword spares most lines the pattern.
type secretRule struct {
	keyword string
	pattern *regexp.Regexp
	rewrite string
}

// secretRules are tried in order, and the first to match a line settles it.
// Where NAPALM hides a secret, the result has NAPALM's form. The rest are
// secrets that it leaves in the clear.
var secretRules = sync.OnceValue(func() []secretRule {
	const (
		rest   = "$1 " + Removed
		middle = "$1 " + Removed + "$2"
		cipher = `(?: (?:\d{1,2}a?|sha512|md5|scrypt|yescrypt|encrypted|clear))?`
	)
	var rules []secretRule
	for _, r := range [][3]string{
		{"community", `^(\s*snmp-server community) .*`, rest},
		{"community", `^(\s*snmp mib community-map) \S+(.*)`, middle},
		{"snmp-server", `^(\s*snmp-server host \S+) ((?:use-vrf|filter-vrf|source-interface) .*)`, "$1 $2"},
		{"snmp-server", `^(\s*snmp-server host \S+(?: vrf \S+)?(?: traps| informs)?(?: version (?:1|2c|3(?: auth| noauth| priv)?))?) +\S+(.*)`, "$1 " + Removed + " $2"},
		{"snmp-server", `^(\s*snmp-server user \S+(?: \S+)? auth md5) \S+ priv \S+ (localizedkey( engineID \S+)?)\s*$`, "$1 " + Removed + " priv " + Removed + " $2$3"},
		{"snmp-server", `^(\s*snmp-server user .*? auth \S+) \S+( priv(?: (?:3?des(?:56)?|aes[-\d]*)(?: \d{3})?)?) \S+(.*)`, middle + " " + Removed + "$3"},
		{"snmp-server", `^(\s*snmp-server user .*? auth \S+) \S+(.*)`, middle},
		{"username", `^(\s*username .+? (?:password|secret)` + cipher + `) .+`, rest},
		// NAPALM's recorded results keep this one form, and ours must equal them.
		{"enable", `^enable password \S+$`, "$0"},
		{"enable", `^(\s*enable (?:algorithm-type \S+ )?(?:password|secret)(?: level \d+)?` + cipher + `) .+`, rest},
		{"aaa root", `^(\s*aaa root secret` + cipher + `) .+`, rest},
		{"password", `^(\s+password) (?:encryption|strength-check|minimum|policy)\b(.*)`, "$0"},
		{"password", `^(\s+(?:neighbor \S+ )?password) .+`, rest},
		{"secret", `^(\s+secret) .+`, rest},
		{"wpa", `^(.*wpa(?:-psk| psk set-key) (?:ascii|hex)(?: \d)?) .+`, rest},
		{"key", `^(\s*tacacs-server (?:.+? )?key) .+`, rest},
		{"key", `^(crypto isakmp key)(?: \d)? .+?( (?:address|hostname) .*)`, middle},
		{"key", `^(\s+ip ospf (?:message-digest-key \d+ \S+|authentication-key)) .+`, rest},
		{"key-string", `^(\s+standby \d+ authentication md5 key-string) .+?( timeout \d+)?$`, "$1 " + Removed + " $2"},
		{"key-string", `^(\s+(?:.* )?key-string) .+`, rest},
		{"authentication", `^(\s+(?:standby|vrrp|glbp)(?: \d+)?(?: peer)? authentication) (?:ietf-)?md5 key-chain .*`, "$0"},
		{"authentication", `^(\s+(?:(?:vrrp|glbp) \d+ (?:peer )?)?authentication text) .+`, rest},
		{"authentication", `^(\s+(?:(?:standby|vrrp)(?: \d+)?|ip nhrp) authentication) .+`, rest},
		{"key", `^(\s*ntp authentication-key \d+ \S+) .+`, rest},
		{"key 7", `^(.*key 7) \d.+`, rest},
		{"key", `^(\s*(?:radius-server|server-private|client) (?:.+? )?(?:server-)?key` + cipher + `) .+`, rest},
		{"key", `^(\s+(?:server-key|pac key|authentication-key|isis authentication key|authentication key)` + cipher + `) .+`, rest},
		{"pre-shared-key", `^(\s*(?:.* )?pre-shared-key(?: local| remote| (?:address|hostname) .*? key)?` + cipher + `) .+`, rest},
		{"password", `^(\s*(?:ppp (?:chap|pap)(?: sent-username \S+)?|ip (?:ftp|http client|sftp)|vtp|isis|mpls ldp neighbor .*?|ip msdp) password` + cipher + `) .+`, rest},
		{"-password", `^(\s+(?:area|domain)-password) .+`, rest},
		{"authentication ipsec", `^(.* authentication ipsec spi \d+ \S+) .+`, rest},
		{"://", `^(.*://[^\s:/@]+:)\S+(@.*)`, "${1}" + Removed + "$2"},
	} {
		rules = append(rules, secretRule{r[0], regexp.MustCompile(r[1]), r[2]})
	}
	return rules
})

// Sanitize hides the passwords, keys and communities in a configuration in the
// style of IOS, which NX-OS and EOS share.
func Sanitize(config string) string {
	var out strings.Builder
	out.Grow(len(config))
	section := ""
	for whole := range strings.Lines(config) {
		line := strings.TrimRight(whole, "\r\n")
		if !strings.HasPrefix(line, " ") {
			section = line
		}
		out.WriteString(sanitizeLine(section, line))
		out.WriteString(whole[len(line):])
	}
	return out.String()
}

func sanitizeLine(section, line string) string {
	body := strings.TrimLeft(line, " ")
	if strings.HasPrefix(body, "key ") && keyIsSecret(section) {
		return line[:len(line)-len(body)] + "key " + Removed
	}
	for _, rule := range secretRules() {
		if !strings.Contains(line, rule.keyword) {
			continue
		}
		if match := rule.pattern.FindStringSubmatchIndex(line); match != nil {
			return string(rule.pattern.ExpandString(nil, rule.rewrite, line, match))
		}
	}
	return line
}

// keyIsSecret tells the sections where "key" gives a secret from those, such as a key chain, where it gives a number.
func keyIsSecret(section string) bool {
	for _, prefix := range []string{"tacacs server ", "radius server ", "aaa group server ", "crypto isakmp client "} {
		if strings.HasPrefix(section, prefix) {
			return true
		}
	}
	return false
}
