package junos

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// Config implements drivers.ConfigGetter. Junos has no startup configuration apart from the committed one.
func (d *Driver) Config(ctx context.Context, q drivers.ConfigQuery) (config drivers.Config, err error) {
	format := cmp.Or(q.Format, "text")
	if !slices.Contains([]string{"text", "set", "xml", "json"}, format) {
		return config, drivers.Errorf(drivers.ErrUnsupported, "the format must be text, set, xml or json, not %q", format)
	}
	if q.Sanitized && format != "text" && format != "set" {
		return config, drivers.Errorf(drivers.ErrUnsupported, "only the text and set formats can be sanitized")
	}
	if q.Wants("candidate") {
		config.Candidate, err = d.wholeConfig(ctx, "candidate", format)
	}
	if q.Wants("running") && err == nil {
		config.Running, err = d.wholeConfig(ctx, "committed", format)
	}
	if q.Sanitized {
		config.Candidate, config.Running = sanitize(config.Candidate), sanitize(config.Running)
	}
	return config, err
}

func (d *Driver) wholeConfig(ctx context.Context, database, format string) (string, error) {
	body, err := d.RPC(ctx, wrap("get-configuration", attr("format", format)+attr("database", database), ""))
	switch {
	case err != nil:
		return "", err
	case format == "xml":
		return body.Outer(), nil
	case len(body.Children) > 0:
		return "", fmt.Errorf("the device cannot give its configuration as %s: it answered <%s>", format, body.Name)
	}
	return body.Content, nil
}

const quotedOrWord = `(?:"(?:[^"\\]|\\.)*"|[^\s;{"]+)`

var (
	// A hash or an encrypted secret, whatever its statement.
	encrypted = netparse.Pattern(`"\$\w+\$(?:[^"\\]|\\.)*"`)
	// What Junos marks as secret, or has been loaded in clear and not yet committed.
	markedSecret = netparse.Pattern(`"(?:[^"\\]|\\.)*"(; ## SECRET-DATA)`)
	namedSecret  = netparse.Pattern(`((?:^|\s)(?:[\w-]*(?:password|secret)(?:-value)?|authentication-key|privacy-key|ascii-text|hexadecimal) )"(?:[^"\\]|\\.)*"`)
	urlPassword  = netparse.Pattern(`(://[^\s:/@]+:)[^\s"]+@`)
	// A trap group's name is the community of its traps.
	snmpCommunity = netparse.Pattern(`((?:^\s*(?:\w+: )?|\ssnmp |\ssnmp-community \S+ )(?:community|community-name|trap-group) )` + quotedOrWord)
	// NAPALM hides this form anywhere, a policy's too.
	plainCommunity = netparse.Pattern(`^(\s+community\s+)\w+(;|\s+\{)`)
)

// sanitize hides the secrets in a configuration, as text or set commands.
func sanitize(config string) string {
	const hidden = "${1}" + netparse.Removed
	var out strings.Builder
	out.Grow(len(config))
	snmpIndent := -1
	for line := range strings.Lines(config) {
		statement := strings.TrimSpace(line)
		if indent := len(line) - len(strings.TrimLeft(line, " \t")); snmpIndent < 0 && strings.HasSuffix(" "+statement, " snmp {") {
			snmpIndent = indent
		} else if indent == snmpIndent && statement == "}" {
			snmpIndent = -1
		}
		if snmpIndent >= 0 || strings.Contains(line, " snmp ") {
			line = snmpCommunity().ReplaceAllString(line, hidden)
		} else if strings.HasPrefix(statement, "community") {
			line = plainCommunity().ReplaceAllString(line, hidden+"$2")
		}
		if strings.Contains(line, `"`) && !strings.HasPrefix(statement, "ssh-") {
			line = encrypted().ReplaceAllString(line, netparse.Removed)
			line = markedSecret().ReplaceAllString(line, netparse.Removed+"$1")
			line = namedSecret().ReplaceAllString(line, hidden)
		}
		if strings.Contains(line, "://") {
			line = urlPassword().ReplaceAllString(line, hidden+"@")
		}
		out.WriteString(line)
	}
	return out.String()
}
