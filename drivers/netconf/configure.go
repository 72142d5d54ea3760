package netconf

import (
	"context"
	"encoding/xml"
	"errors"
	"slices"
	"strings"
	"time"

	"saltgate/drivers"
	protocol "saltgate/drivers/transport/netconf"
	"saltgate/drivers/xmlreply"
)

const withDefaults = `<with-defaults xmlns="urn:ietf:params:xml:ns:yang:ietf-netconf-with-defaults">report-all</with-defaults>`

// edit is one load.
type edit struct {
	tops    []*xmlreply.Node
	replace bool
}

func (d *Driver) reportsDefaults() bool {
	return slices.ContainsFunc(d.Capabilities(), func(capability string) bool {
		words := strings.FieldsFunc(capability, func(r rune) bool { return strings.ContainsRune("?&=,", r) })
		return strings.Contains(capability, ":capability:with-defaults:") && slices.Contains(words, "report-all")
	})
}

// Lock locks each datastore that can be written.
func (d *Driver) Lock(ctx context.Context, name string) error {
	if d.waiting = nil; len(d.Locks) == 0 {
		return drivers.Errorf(drivers.ErrUnsupported, "the device offers neither a candidate nor a writable running configuration")
	}
	return d.Store.Lock(ctx, name)
}

// Load adds to the candidate. Where there is none, it sends nothing.
func (d *Driver) Load(ctx context.Context, c drivers.Candidate) error {
	tops, err := protocol.ReadCandidate(c.Text, c.Replace)
	if err != nil {
		return err
	}
	return d.load(ctx, edit{tops, c.Replace})
}

func (d *Driver) load(ctx context.Context, e edit) error {
	if d.Offers(protocol.Candidate) {
		return d.LoadCandidate(ctx, xmlreply.FormatAll(e.tops), e.replace)
	}
	if e.replace {
		d.waiting = nil
	}
	d.waiting = append(d.waiting, e)
	return nil
}

// Diff compares the candidate with the running configuration, or works out what the waiting edits would do to it.
func (d *Driver) Diff(ctx context.Context) (string, error) {
	if d.Offers(protocol.Candidate) {
		running, candidate, err := d.Both(ctx)
		if err != nil {
			return "", err
		}
		return formatDiff(compare(tree(running.Children), tree(candidate.Children))), nil
	}
	data, err := d.GetConfig(ctx, protocol.Running)
	if err != nil {
		return "", err
	}
	set := tree(data.Children)
	inForce := set
	if d.reportsDefaults() {
		if data, err = d.GetConfig(ctx, protocol.Running, withDefaults); err != nil {
			return "", err
		}
		inForce = tree(data.Children)
	}
	var changes []change
	for _, e := range d.waiting {
		if e.replace {
			changes = append(changes, compare(set, tree(e.tops))...)
		} else {
			changes = append(changes, predict(tree(e.tops), set, inForce)...)
		}
	}
	return formatDiff(changes), nil
}

// Commit commits the candidate, or sends the waiting edits. It never asks for
// <validate> first: the commit does that itself, and after one netconfd commits nothing.
func (d *Driver) Commit(ctx context.Context, c drivers.Commit) (err error) {
	if d.Offers(protocol.Candidate) {
		if err = d.Store.Commit(ctx, c); errors.Is(err, drivers.ErrRejected) {
			d.refused = d.Change()
		}
		return err
	}
	if c.Message != "" {
		return protocol.ErrNoMessage
	}
	edits := d.waiting
	d.waiting = nil
	for _, e := range edits {
		if e.replace {
			err = d.replaceRunning(ctx, e.tops)
		} else {
			err = d.Edit(ctx, protocol.Running, "", xmlreply.FormatAll(e.tops))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// replaceRunning spells out what the default operation means, since some
// servers apply it only to the elements that are sent, and some not at all.
func (d *Driver) replaceRunning(ctx context.Context, tops []*xmlreply.Node) error {
	running, err := d.GetConfig(ctx, protocol.Running)
	if err != nil {
		return err
	}
	var config strings.Builder
	write := func(top xmlreply.Node, operation string) {
		top.Attrs = append(slices.Clone(top.Attrs),
			xml.Attr{Name: xml.Name{Space: "xmlns", Local: "whole"}, Value: protocol.Base},
			xml.Attr{Name: xml.Name{Space: "whole", Local: "operation"}, Value: operation})
		config.WriteString(top.Format())
	}
	for _, top := range strays(tree(running.Children), tree(tops)) {
		write(*top.Node, "delete")
	}
	for _, top := range tops {
		write(*top, "replace")
	}
	return d.Edit(ctx, protocol.Running, "replace", config.String())
}

// Discard drops what is loaded.
func (d *Driver) Discard(ctx context.Context) error {
	d.waiting = nil
	return d.Store.Discard(ctx)
}

// Save copies the running configuration to the startup one, if the device has one.
func (d *Driver) Save(ctx context.Context) error {
	if !d.Offers(protocol.Startup) {
		return nil
	}
	return d.Do(ctx, "copy-config", protocol.Target(protocol.Startup), protocol.Source(protocol.Running))
}

// Checkpoint returns the change's name on a line, and then the running configuration.
func (d *Driver) Checkpoint(ctx context.Context) (string, error) {
	config, err := d.Config(ctx, drivers.ConfigQuery{Retrieve: protocol.Running})
	return d.Change() + "\n" + config.Running, err
}

// Restore writes only if the running configuration is not the checkpoint's.
func (d *Driver) Restore(ctx context.Context, checkpoint string) (err error) {
	name, config, _ := strings.Cut(checkpoint, "\n")
	tops, err := protocol.Fragments(config)
	if err != nil {
		return err
	}
	if d.Change() == "" {
		// A candidate is committed whole or not at all, so any difference would be somebody else's.
		if name == d.refused {
			return nil
		}
		if err := d.takeOver(ctx, name); err != nil {
			return err
		}
		defer func() {
			if !protocol.Lost(err) && d.Unlock(ctx) != nil {
				_ = d.Close() // That frees the locks.
			}
		}()
	}
	running, err := d.GetConfig(ctx, protocol.Running)
	if err != nil || compare(tree(running.Children), tree(tops)) == nil {
		return err
	}
	if err = d.load(ctx, edit{tops, true}); err == nil {
		err = d.Commit(ctx, drivers.Commit{})
	}
	if err != nil {
		return errors.Join(err, d.Discard(ctx))
	}
	return nil
}

// takeOver stops the named change's timer and takes the locks. Until the
// server has noticed that the change's session is gone, it may still be committing.
func (d *Driver) takeOver(ctx context.Context, name string) error {
	const tries, pause = 20, 250 * time.Millisecond
	for try := 1; ; try++ {
		refusal := d.Lock(ctx, name)
		if _, noTimer := d.Timer(ctx, time.Second); noTimer == nil && !protocol.Lost(refusal) {
			if err := d.Cancel(ctx, name); protocol.Lost(err) {
				return err
			}
		}
		if try == tries || !protocol.Tagged(refusal, "lock-denied", "in-use") {
			return refusal
		}
		time.Sleep(pause)
	}
}
