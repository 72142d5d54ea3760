package junos

import (
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/xmlreply"
	"saltgate/internal/value"
)

var xmlName = netparse.Pattern(`^[A-Za-z][A-Za-z0-9.-]*$`)

func isName(text string) bool { return xmlName().MatchString(text) }

// changeRPCs would go behind the back of the transaction, and leave locks or commits that it knows nothing of.
var changeRPCs = []string{
	"cancel-commit", "close-configuration", "close-session", "commit", "commit-configuration", "copy-config", "delete-config", "discard-changes",
	"edit-config", "load-config", "load-configuration", "lock", "lock-configuration", "open-configuration", "unlock", "unlock-configuration",
}

// Request is an RPC that a user named.
type Request struct {
	XML string
	// OnlyReads is true if it is known to change nothing.
	OnlyReads bool
}

// NewRequest builds an RPC as PyEZ does from a method's name and keywords. The
// format is "" to name none. For get-config, the keywords are attributes, apart from filter.
func NewRequest(name, format string, keywords *value.Dict) (r Request, err error) {
	name = strings.ReplaceAll(name, "_", "-")
	if !isName(name) {
		return r, fmt.Errorf("%q is not the name of an RPC", name)
	}
	if slices.Contains(changeRPCs, strings.ToLower(name)) {
		return r, drivers.Errorf(drivers.ErrUnsupported, "%s cannot be sent raw; use junos.lock, load, commit, rollback and unlock", name)
	}
	var attrs, inner string
	for key, v := range keywords.All() {
		argument, part := strings.ReplaceAll(value.Str(key), "_", "-"), ""
		switch {
		case !isName(argument):
			err = fmt.Errorf("%q is not the name of an argument", argument)
		case name != "get-config":
			part, err = arguments(argument, v)
		case argument == "filter":
			part, err = configFilter(value.Str(v))
		default:
			attrs += attr(argument, value.Str(v))
		}
		if inner += part; err != nil {
			return r, err
		}
	}
	if format != "" {
		attrs += attr("format", format)
	}
	if name == "get-config" {
		name = "get-configuration"
	}
	reads := strings.HasPrefix(name, "get-") || slices.Contains([]string{"file-compare", "file-list", "file-show", "ping", "traceroute"}, name)
	return Request{wrap(name, attrs, inner), reads}, nil
}

func configFilter(filter string) (string, error) {
	root, err := xmlreply.Parse(filter)
	if err != nil {
		return "", fmt.Errorf("the filter is not well-formed XML: %w", err)
	}
	return inConfiguration(root), nil
}

// arguments writes True as an empty element, False as none, and a list as one element for each item.
func arguments(name string, given value.Value) (xml string, _ error) {
	items, ok := value.Items(given)
	if !ok {
		items = []value.Value{given}
	}
	for _, item := range items {
		switch item := value.Plain(item).(type) {
		case bool:
			if item {
				xml += wrap(name, "", "")
			}
		case string, int, float64:
			xml += element(name, value.Str(item))
		default:
			return "", fmt.Errorf("%s must be text, a number, True or False, or a list of them", name)
		}
	}
	return xml, nil
}
