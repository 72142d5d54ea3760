package junos

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"saltgate/drivers/junos"
	"saltgate/drivers/xmlreply"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

const executionFailed = "Execution failed due to"

func reading() []function {
	dest := call.Text("dest").Or(nil)
	return []function{
		{"facts", "Return the facts that PyEZ gathers.", nil, "Could not display facts due to", facts},
		{"facts_refresh", "Return the facts that PyEZ gathers, and refresh the grains.", nil, executionFailed, refreshFacts},
		{
			"rpc", "Send an RPC, with the keywords as its arguments, and return the reply as xml, text or json. A dry run takes only those that read.",
			call.Params{call.Text("cmd").Or(nil), dest, call.Text("format").Or("xml"), call.Keywords}, "RPC execution failed due to", rpc,
		},
		{
			"cli", "Run an operational command, and return the reply as text, xml or json. A dry run takes only commands that read, such as show.",
			call.Params{call.Text("command").Or(nil), call.Text("format").Or("text"), dest}, executionFailed, cli,
		},
		{"ping", "Ping from the device. The keywords are those of the ping RPC.", call.Params{call.Text("dest_ip").Or(nil), call.Keywords}, executionFailed, ping},
	}
}

func facts(ctx context.Context, j *call.Job, _ call.Args) (*value.Dict, error) {
	found, err := netjob.Read(ctx, j, "facts", (*junos.Driver).PyEZFacts)
	return value.DictOf("facts", found), err
}

func refreshFacts(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	reply, err := facts(ctx, j, a)
	if err != nil {
		return nil, err
	}
	return reply, j.Minion.RefreshGrains(ctx)
}

func readFormat(a call.Args, usual string) (string, error) {
	switch format := a.Text("format"); format {
	case "":
		return usual, nil
	case "xml", "text", "json":
		return format, nil
	}
	return "", errors.New("format must be xml, text or json")
}

func send(ctx context.Context, j *call.Job, name, format string, keywords *value.Dict) (*xmlreply.Node, error) {
	// PyEZ keeps these to itself. A warning fails no RPC here, and filter_xml does nothing on Salt's connections.
	keywords = keywords.Clone()
	keywords.Delete("ignore_warning")
	keywords.Delete("filter_xml")
	tidy, _ := keywords.Delete("normalize")
	request, err := junos.NewRequest(name, format, keywords)
	if err != nil {
		return nil, err
	}
	take := netjob.Alter[*junos.Driver, *xmlreply.Node]
	if request.OnlyReads {
		take = netjob.Read
	}
	body, err := take(ctx, j, name, func(d *junos.Driver, ctx context.Context) (*xmlreply.Node, error) { return d.RPC(ctx, request.XML) })
	if err == nil && value.Truthy(tidy) {
		normalize(body)
	}
	return body, err
}

// normalize is XPath's normalize-space, on the text of every element.
func normalize(n *xmlreply.Node) {
	n.Content = strings.Join(strings.FieldsFunc(n.Content, func(r rune) bool { return r <= ' ' }), " ")
	for _, child := range n.Children {
		normalize(child)
	}
}

func rpc(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	if a.Text("cmd") == "" {
		return nil, plain("Please provide the rpc to execute.")
	}
	format, err := readFormat(a, "xml")
	if err != nil {
		return nil, err
	}
	body, err := send(ctx, scope(j, a), a.Text("cmd"), format, a.Keywords)
	if err != nil {
		return nil, err
	}
	reply, text, err := decode(body, format)
	if err != nil {
		return nil, err
	}
	return value.DictOf("rpc_reply", reply), save(ctx, j, a, "dest", text)
}

func cli(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	command := a.Text("command")
	if command == "" {
		return nil, plain("Please provide the CLI command to be executed.")
	}
	format, err := readFormat(a, "text")
	if err != nil {
		return nil, err
	}
	var reply value.Value
	text, err := netjob.Send(ctx, scope(j, a), "cli", []string{command}, func(d *junos.Driver, ctx context.Context) (text string, err error) {
		if format == "text" {
			text, err = d.CLI(ctx, command)
			reply = text
			return text, err
		}
		body, err := d.Command(ctx, command, format)
		if err == nil {
			reply, text, err = decode(body, format)
		}
		return text, err
	})
	if err != nil {
		return nil, err
	}
	return message(reply), save(ctx, j, a, "dest", text)
}

func ping(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	const usualCount = 5
	if a.Text("dest_ip") == "" {
		return nil, plain("Please specify the destination ip to ping.")
	}
	keywords := value.DictOf("host", a.Text("dest_ip"), "count", usualCount)
	keywords.Update(a.Keywords)
	body, err := send(ctx, j, "ping", "", keywords)
	if err != nil {
		return nil, err
	}
	return message(document(body)), nil
}

// save writes text to the file that a parameter names, if it names one. A state run that only predicts writes nothing.
func save(ctx context.Context, j *call.Job, a call.Args, param, text string) error {
	path := a.Text(param)
	if path == "" || j.DryRun() {
		return nil
	}
	if err := netjob.SaveText(ctx, j, path, text); err != nil {
		return plain(fmt.Sprintf("The call succeeded, but %s could not be written: %v", param, err))
	}
	return nil
}

// decode returns a reply as a value, and as the text for a file.
func decode(body *xmlreply.Node, format string) (value.Value, string, error) {
	if format == "xml" {
		return document(body), body.Outer(), nil
	}
	if output := body.Find("configuration-output"); output != nil {
		body = output
	}
	if len(body.Children) > 0 {
		return nil, "", fmt.Errorf("the device answered in XML, not as %s", format)
	}
	if format == "text" {
		return body.Content, body.Content, nil
	}
	return decodeJSON(body.Content)
}

func document(n *xmlreply.Node) *value.Dict { return value.DictOf(n.Name, content(n)) }

// content is an element as jxmlease gives it: its text, or its children by name, with a list for a name that repeats.
func content(n *xmlreply.Node) value.Value {
	if len(n.Children) == 0 {
		return strings.TrimSpace(n.Content)
	}
	children := value.NewDict(0)
	for _, child := range n.Children {
		switch earlier := children.At(child.Name).(type) {
		case nil:
			children.Set(child.Name, content(child))
		case *value.List:
			earlier.Append(content(child))
		default:
			children.Set(child.Name, value.NewList(earlier, content(child)))
		}
	}
	return children
}
