package iosxrnetconf

import (
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/transport/netconf"
	"saltgate/drivers/xmlreply"
	"saltgate/internal/textedit"
)

// Config is get_config, in the login's encoding.
func (d *Driver) Config(ctx context.Context, q drivers.ConfigQuery) (config drivers.Config, err error) {
	if q.Full || q.Sanitized {
		return config, drivers.Errorf(drivers.ErrUnsupported, "full and sanitized are not implemented for this platform")
	}
	if !d.options.xml || q.Format != "xml" {
		if err := q.OnlyText(); err != nil {
			return config, err
		}
	}
	if q.Wants(netconf.Running) {
		config.Running, err = d.configText(ctx, netconf.Running)
	}
	if err == nil && q.Wants(netconf.Candidate) {
		config.Candidate, err = d.configText(ctx, netconf.Candidate)
	}
	return config, err
}

func (d *Driver) configText(ctx context.Context, datastore string) (string, error) {
	if !d.options.xml {
		data, err := d.GetConfig(ctx, datastore, netconf.Subtree(model("cli-cfg", "cli")))
		return data.Text("cli"), err
	}
	data, err := d.GetConfig(ctx, datastore)
	if err != nil {
		return "", err
	}
	data.Children = slices.DeleteFunc(data.Children, d.foreign)
	if len(data.Children) == 0 {
		data.Content = ""
	}
	return data.Format(), nil
}

// foreign reports whether a model is a second view, such as OpenConfig's, of what the router's own models hold.
func (d *Driver) foreign(top *xmlreply.Node) bool {
	namespace := top.Namespace(top.Prefix())
	if len(d.native) > 0 {
		return !d.native[namespace]
	}
	return strings.HasPrefix(namespace, "http://openconfig.net/yang")
}

// Load adds to the candidate.
func (d *Driver) Load(ctx context.Context, c drivers.Candidate) error {
	config, err := d.encode(c)
	if err != nil {
		return err
	}
	return d.LoadCandidate(ctx, config, c.Replace)
}

func (d *Driver) encode(c drivers.Candidate) (string, error) {
	if !d.options.xml {
		return model("cli-cfg", "cli", xmlreply.EscapeLines(c.Text)), netconf.CheckText(c.Text)
	}
	tops, err := netconf.ReadCandidate(c.Text, c.Replace)
	// The diff would not show what it changes.
	if i := slices.IndexFunc(tops, d.foreign); i >= 0 {
		return "", drivers.Errorf(drivers.ErrUnsupported, "Unexpected YANG model reference in config (%s); use the router's own models", tops[i].Namespace(tops[i].Prefix()))
	}
	return xmlreply.FormatAll(tops), err
}

// Diff is the router's own for text, and a unified diff for XML.
func (d *Driver) Diff(ctx context.Context) (string, error) {
	if d.options.xml {
		config, err := d.Config(ctx, drivers.ConfigQuery{Retrieve: "all"})
		if err != nil {
			return "", err
		}
		return textedit.Diff(config.Running, config.Candidate), nil
	}
	reply, err := d.Call(ctx, model("cli-diff-act", "get-cli-config-diff"))
	return withoutFrame(reply.Text("*")), err
}

// withoutFrame takes the heading and the closing "end" off a diff.
func withoutFrame(diff string) string {
	for _, heading := range []string{"Building config", "!! IOS", "!!"} {
		if strings.HasPrefix(diff, heading) {
			_, diff, _ = strings.Cut(diff, "\n")
			diff = strings.TrimSpace(diff)
		}
	}
	if last := strings.LastIndexByte(diff, '\n') + 1; strings.TrimSpace(diff[last:]) == "end" {
		diff = diff[:last]
	}
	return strings.TrimSpace(diff)
}

// Rollback undoes the last commit. The router does that in a session of its own, so the lock is freed first.
func (d *Driver) Rollback(ctx context.Context) error {
	if err := d.Unlock(ctx); err != nil {
		return err
	}
	_, err := d.Call(ctx, model("cfgmgr-rollback-act", "roll-back-configuration-last", xmlreply.Element("count", "1")))
	return err
}
