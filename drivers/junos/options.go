package junos

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/transport/sshdial"
)

type options struct {
	noLock, keepLock, private bool
	ignore                    Warnings
	// configAttrs go on the <get-configuration> of a getter.
	configAttrs string
	sshPort     int
}

func readArgs(s *drivers.Settings, args *drivers.Args) {
	var o options
	sshdial.ReadArgs(s, args)
	if s.Password.IsZero() && s.SSH.KeyFile == "" {
		s.SSH.Agent, s.SSH.UseKeys = true, true // As in PyEZ.
	}
	args.Port(&o.sshPort, "ssh_port")
	args.Bool(&o.noLock, "lock_disable")
	args.Bool(&o.keepLock, "config_lock")
	args.Bool(&o.private, "config_private")
	o.keepLock = o.keepLock && !o.noLock
	if o.keepLock && o.private {
		args.Refuse("config_private", "cannot go with config_lock: Junos opens no private candidate under a lock")
	}
	given, name := args.Take("ignore_warning")
	var err error
	if o.ignore, err = ReadWarnings(given); err != nil {
		args.Refuse(name, err.Error())
	}
	o.configAttrs = readConfigAttrs(args)
	// A device that is down is tried again anyway, and no reply is too large for the parser.
	args.Accept("auto_probe", "huge_tree")
	s.Options = o
}

func readConfigAttrs(args *drivers.Args) (attrs string) {
	database, inherit, groups := "committed", "inherit", "groups"
	args.Choice(&database, []string{"committed", "candidate"}, "junos_config_database")
	args.String(&inherit, "junos_config_inherit")
	args.String(&groups, "junos_config_groups")
	given, name := args.Take("junos_config_options")
	if given == nil {
		return attr("database", database) + attr("inherit", inherit) + attr("groups", groups)
	}
	all, ok := given.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		text, isText := all[key].(string)
		ok = ok && isText && isName(key) && (key != "format" || text == "xml")
		attrs += attr(key, text)
	}
	if !ok {
		args.Refuse(name, "must map attributes of get-configuration to text, and leave the format XML")
	}
	return attrs
}

// Warnings says which of Junos's warnings do not fail a load: one regular expression a line.
type Warnings string

// ReadWarnings reads PyEZ's ignore_warning: a bool, a regular expression, or a []any of them.
func ReadWarnings(given any) (Warnings, error) {
	switch given {
	case nil, false, "":
		return "", nil
	case true:
		return "^", nil
	}
	list, ok := given.([]any)
	if !ok {
		list = []any{given}
	}
	patterns := make([]string, len(list))
	for i, item := range list {
		if patterns[i], ok = item.(string); !ok || strings.Contains(patterns[i], "\n") {
			return "", errors.New("must be True, False, a regular expression or a list of them")
		}
		if _, err := compile(patterns[i]); err != nil {
			return "", fmt.Errorf("has a bad regular expression: %w", err)
		}
	}
	return Warnings(strings.Join(patterns, "\n")), nil
}

func (w Warnings) cover(message string) bool {
	return w != "" && slices.ContainsFunc(strings.Split(string(w), "\n"), func(pattern string) bool {
		re, err := compile(pattern)
		return err == nil && re.MatchString(message)
	})
}

// compile reads a pattern that ignores case, as those of Junos and PyEZ do.
func compile(pattern string) (*regexp.Regexp, error) { return regexp.Compile("(?i)" + pattern) }
