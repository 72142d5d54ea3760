package junos

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/drivers/junos"
	"saltgate/drivers/xmlreply"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

func loadParams() call.Params {
	return call.Params{
		call.Text("path").Or(nil), call.Text("format").Or(nil), call.Flag("overwrite", nil), call.Flag("replace", false),
		call.Flag("merge", false), call.Flag("update", false), call.Flag("patch", false),
		call.Any("template_vars").Or(nil), call.Any("ignore_warning").Or(nil), netjob.SaltEnv().Or(nil),
	}
}

// readCandidate renders the file that loadParams name.
func readCandidate(ctx context.Context, j *call.Job, a call.Args) (c drivers.Candidate, err error) {
	path := a.Text("path")
	if path == "" {
		return c, plain("Please provide the salt path where the configuration is present")
	}
	o := junos.LoadOptions{Format: a.Text("format")}
	if o.Format == "" {
		o.Format = formatByName(path)
	}
	if o.Action, c.Replace, err = readAction(a); err != nil {
		return c, err
	}
	ignore := a.Value("ignore_warning")
	if items, isList := value.Items(ignore); isList {
		ignore = items
	}
	if o.Ignore, err = junos.ReadWarnings(ignore); err != nil {
		return c, fmt.Errorf("ignore_warning %w", err)
	}
	template := netjob.Templates{Names: []string{path}, Engine: "jinja", Env: a.Text("saltenv")}
	if a.Given("template_vars") {
		template.Context = value.DictOf("template_vars", a.Value("template_vars"))
	}
	if c.Text, err = template.Render(ctx, j); err != nil {
		return c, err
	}
	if c.Options = o; strings.TrimSpace(c.Text) == "" {
		return c, plain("Template failed to render: it is empty")
	}
	return c, netjob.RefuseMasks(c.Text)
}

func formatByName(path string) string {
	for _, format := range []string{"set", "xml", "json"} {
		if strings.HasSuffix(path, format) {
			return format
		}
	}
	return "text"
}

// readAction also reports whether the text is to be the whole configuration.
func readAction(a call.Args) (action string, whole bool, _ error) {
	chosen := slices.DeleteFunc([]string{"overwrite", "replace", "update", "merge", "patch"}, func(name string) bool { return !a.Flag(name) })
	switch {
	case len(chosen) > 1:
		return "", false, plain("Only one config_action is allowed. Provided: " + value.Repr(value.ListOf(chosen)))
	case a.Flag("overwrite"):
		return "", true, nil
	case len(chosen) == 1:
		return chosen[0], a.Flag("update"), nil
	case a.Value("overwrite") == false:
		return "merge", false, nil
	}
	return "", false, nil
}

func commitParams() call.Params {
	return call.Params{
		call.Text("comment").Or(nil), call.Any("confirm").Or(nil), call.Flag("sync", false), call.Flag("force_sync", false),
		call.Flag("full", false), call.Flag("detail", false),
	}
}

// readTerms reads commitParams. With detail, the device's account of the commit will be the message of reply.
func readTerms(j *call.Job, a call.Args, reply *value.Dict) (devices.Terms, error) {
	o := junos.CommitOptions{Sync: a.Flag("sync"), ForceSync: a.Flag("force_sync"), Full: a.Flag("full")}
	if a.Flag("detail") {
		o.Detail = func(account *xmlreply.Node) { reply.Set("message", document(account)) }
	}
	terms := devices.Terms{Origin: netjob.Origin(j), Message: a.Text("comment"), Options: o}
	const usualMinutes, mostMinutes = 10, 65535
	switch confirm := a.Value("confirm"); {
	case confirm == true:
		terms.RevertIn = usualMinutes * time.Minute
	case value.Truthy(confirm):
		given, _ := call.Int("confirm").Convert(confirm)
		minutes, _ := given.(int)
		if minutes < 1 || minutes > mostMinutes {
			return terms, plain(fmt.Sprintf("confirm must be True, or a number of minutes from 1 to %d", mostMinutes))
		}
		terms.RevertIn = time.Duration(minutes) * time.Minute
	}
	return terms, nil
}

func rollbackParams() call.Params { return call.Params{call.Int("id").Or(nil), call.Int("d_id").Or(0)} }

func readRollback(a call.Args) (int, error) {
	n := a.Int("d_id")
	if a.Value("id") != nil {
		n = a.Int("id")
	}
	if n < 0 || n > junos.MaxRollback {
		return 0, fmt.Errorf("the id must be from 0 to %d", junos.MaxRollback)
	}
	return n, nil
}
