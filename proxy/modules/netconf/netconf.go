// Package netconf is the module that sends NETCONF's operations to the device of a netconf proxy.
package netconf

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"saltgate/drivers"
	device "saltgate/drivers/netconf"
	protocol "saltgate/drivers/transport/netconf"
	"saltgate/drivers/xmlreply"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

const (
	monitoring = "urn:ietf:params:xml:ns:yang:ietf-netconf-monitoring"
	filterHelp = " filter is a subtree filter's XML. xpath, or a filter that begins with /, is an expression, and namespaces maps its prefixes."
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	filtering := call.Params{call.Text("filter").Or(nil), call.Text("xpath").Or(nil), call.Dict("namespaces").Or(nil)}
	funcs := []call.Func{
		{Name: "netconf.capabilities", Doc: "Return the capabilities in the device's hello.", Run: capabilities},
		{Name: "netconf.get", Doc: "Return configuration and state, as XML." + filterHelp, Params: filtering, Run: get},
		{
			Name: "netconf.get_config", Doc: "Return the running, candidate or startup configuration, as XML." + filterHelp,
			Params: append(call.Params{call.Text("source").Or(protocol.Running)}, filtering...), Run: getConfig,
		},
		{
			Name: "netconf.get_schema", Doc: "Return the text of one of the device's models.",
			Params: call.Params{call.Text("identifier"), call.Text("version").Or(nil), call.Text("format").Or(nil)}, Run: getSchema,
		},
		{
			Name: "netconf.edit_config",
			Doc: "Apply the XML that goes inside <config>, as net.load_config does. default_operation is merge or replace. " +
				"target=candidate holds the change for net.commit.",
			Params: slices.Concat(call.Params{call.Text("config"), call.Text("target").Or(protocol.Running), call.Text("default_operation").Or("merge")},
				netjob.ModeParams(false), netjob.TimerParams(), call.Params{netjob.AutoConfirmParam()}),
			Holds: func(j *call.Job, given *value.Dict) bool {
				return netjob.Holds(j, given) || given.At("target") == protocol.Candidate && netjob.AlwaysHolds(j, given)
			},
			Run: editConfig,
		},
		{
			Name: "netconf.rpc", Doc: "Send one operation, given as XML, and return what is in the reply. A dry run takes only the standard operations that read.",
			Params: call.Params{call.Text("rpc")}, Run: rpc,
		},
	}
	for i, fn := range funcs {
		funcs[i].Supports = drivers.Supports[*device.Driver]
		funcs[i].Run = func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			if !drivers.Supports[*device.Driver](netjob.Platform(j)) {
				return netjob.Failure(netjob.NotImplemented(j, fn.Name)), nil
			}
			return fn.Run(ctx, j, a)
		}
	}
	return funcs
}

func capabilities(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	return netjob.Reply(netjob.Read(ctx, j, "capabilities", func(d *device.Driver, _ context.Context) (value.Value, error) {
		return value.ListOf(d.Capabilities()), nil
	})), nil
}

func get(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	return read(ctx, j, a, "get", "")
}

func getConfig(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	source := a.Text("source")
	if !slices.Contains([]string{protocol.Running, protocol.Candidate, protocol.Startup}, source) {
		return nil, call.Invalid("source must be running, candidate or startup")
	}
	return read(ctx, j, a, "get-config", protocol.Source(source))
}

func read(ctx context.Context, j *call.Job, a call.Args, operation, source string) (value.Value, error) {
	subtree, xpath := a.Text("filter"), a.Text("xpath")
	if xpath == "" && strings.HasPrefix(subtree, "/") {
		subtree, xpath = "", subtree
	}
	selection, err := filter(subtree, xpath, a.Dict("namespaces"))
	if err != nil {
		return nil, call.Invalid("%v", err)
	}
	data, err := netjob.Read(ctx, j, operation, func(d *device.Driver, ctx context.Context) (*xmlreply.Node, error) {
		if xpath != "" && !d.Offers("xpath") {
			return nil, drivers.Errorf(drivers.ErrUnsupported, "the device does not offer XPath; give a subtree filter")
		}
		return d.Data(ctx, xmlreply.Nest("", operation, source, selection))
	})
	return netjob.Reply(xmlreply.FormatAll(data.All("*")), err), nil
}

// filter returns the request's <filter>, or "" for everything.
func filter(subtree, xpath string, namespaces *value.Dict) (string, error) {
	switch {
	case subtree != "" && xpath != "":
		return "", errors.New("give filter or xpath, not both")
	case xpath != "":
		return xpathFilter(xpath, namespaces)
	case namespaces.Len() > 0:
		return "", errors.New("namespaces goes with xpath")
	case subtree == "":
		return "", nil
	}
	tops, err := protocol.Fragments(subtree, "filter")
	if err != nil {
		return "", fmt.Errorf("filter: %w; an XPath expression goes in xpath", err)
	}
	if len(tops) == 0 {
		return "", errors.New("filter selects nothing; an XPath expression goes in xpath")
	}
	return protocol.Subtree(xmlreply.FormatAll(tops)), nil
}

func xpathFilter(expression string, namespaces *value.Dict) (string, error) {
	var declared strings.Builder
	for key, namespace := range namespaces.All() {
		prefix := value.Str(key)
		if prefix == "" || strings.ContainsFunc(prefix, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
		}) {
			return "", fmt.Errorf("namespaces: %q cannot be a prefix", prefix)
		}
		fmt.Fprintf(&declared, ` xmlns:%s="%s"`, prefix, xmlreply.Escape(value.Str(namespace)))
	}
	return fmt.Sprintf(`<filter type="xpath"%s select="%s"/>`, &declared, xmlreply.Escape(expression)), nil
}

func getSchema(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	var parameters []string
	for _, name := range []string{"identifier", "version", "format"} {
		if text := a.Text(name); text != "" {
			parameters = append(parameters, xmlreply.Element(name, text))
		}
	}
	return netjob.Reply(netjob.Read(ctx, j, "get-schema", func(d *device.Driver, ctx context.Context) (value.Value, error) {
		data, err := d.Data(ctx, xmlreply.Nest(monitoring, "get-schema", parameters...))
		if data.Has("*") { // YIN is XML.
			return xmlreply.FormatAll(data.Children), err
		}
		return data.Text(""), err
	})), nil
}

func editConfig(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	change, err := netjob.ReadTimedMode(a)
	target, operation := a.Text("target"), a.Text("default_operation")
	switch {
	case err != nil:
		return nil, err
	case target != protocol.Running && target != protocol.Candidate:
		return nil, call.Invalid("target must be running or candidate")
	case operation != "merge" && operation != "replace":
		return nil, call.Invalid("default_operation must be merge or replace")
	}
	change.Text = a.Text("config")
	change.Hold, change.Replace = change.Hold || target == protocol.Candidate, change.Replace || operation == "replace"
	return netjob.Load(ctx, j, change).Reply(), nil
}

func rpc(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	operations, err := protocol.Fragments(a.Text("rpc"), "rpc")
	if err != nil {
		return nil, call.Invalid("rpc: %v", err)
	}
	if len(operations) != 1 {
		return nil, call.Invalid("rpc must be one operation, such as <get/>")
	}
	operation, send := operations[0], netjob.Alter[*device.Driver, *xmlreply.Node]
	if onlyReads(operation) {
		send = netjob.Read
	}
	reply, err := send(ctx, j, operation.Name, func(d *device.Driver, ctx context.Context) (*xmlreply.Node, error) {
		reply, err := d.Call(ctx, operation.Format())
		if protocol.Lost(err) && !onlyReads(operation) {
			err = fmt.Errorf("%w; whether the device carried the operation out is unknown", err)
		}
		return reply, err
	})
	return netjob.Reply(xmlreply.FormatAll(reply.All("*")), err), nil
}

// onlyReads goes by the namespace too, since any model may name an operation get.
func onlyReads(operation *xmlreply.Node) bool {
	switch namespace := operation.Namespace(operation.Prefix()); operation.Name {
	case "get", "get-config":
		return protocol.IsBase(operation)
	case "get-schema":
		return namespace == monitoring
	case "get-data":
		return namespace == "urn:ietf:params:xml:ns:yang:ietf-netconf-nmda"
	}
	return false
}
