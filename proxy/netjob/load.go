package netjob

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Change is configuration to load, and what to do with it.
type Change struct {
	Text string
	// Build, if set, makes Text from what it reads on the device, in the change's own turn. "" is nothing to do.
	Build   func(context.Context, drivers.Driver) (string, error)
	Replace bool
	// Test only reads the diff, as does any change in a job that is a dry run. Hold keeps the candidate for a later commit.
	Test, Hold bool
	// Debug returns the text too.
	Debug bool
	Terms devices.Terms
}

// Loaded is what became of a change.
type Loaded struct {
	devices.Result
	Failed  bool
	Comment string
	// Config is the text, if the change asked for it.
	Config string
}

// Load makes a change, as one transaction.
func Load(ctx context.Context, j *call.Job, c Change) (loaded Loaded) {
	dryRun := c.Test || j.DryRun()
	method := "load_merge_candidate"
	if c.Replace {
		method = "load_replace_candidate"
	}
	var err error
	// A held candidate is asked about too, since whoever commits it sees no template.
	if !dryRun {
		err = j.MayCommit(ctx)
	}
	if err == nil {
		err = OnDevice[drivers.Configurer](j, method, func(device *devices.Device) (err error) {
			loaded.Result, err = c.run(ctx, device, Origin(j), dryRun)
			return err
		})
	}
	if c.Debug {
		loaded.Config = c.Text
	}
	switch {
	case err != nil:
		loaded.Failed, loaded.Comment = true, err.Error()
	case dryRun:
		loaded.Comment = "Configuration discarded."
	case c.Hold && (c.Terms.RevertIn > 0 || !c.Terms.At.IsZero()):
		loaded.Comment = "With commit=False no timer is set: give it to net.commit."
	case c.Hold:
	case loaded.Diff == "":
		loaded.Comment = "Already configured."
	default:
		loaded.Comment = Pending(j, loaded.Result)
	}
	return loaded
}

func (c *Change) run(ctx context.Context, device *devices.Device, by devices.Origin, dryRun bool) (devices.Result, error) {
	change := devices.Change{JID: by.JID}
	if c.Build == nil {
		if err := RefuseMasks(c.Text); err != nil {
			return devices.Result{}, err
		}
		change.Candidates = []drivers.Candidate{{Text: c.Text, Replace: c.Replace}}
	} else {
		change.Derive = func(ctx context.Context, d drivers.Driver) (_ drivers.Candidate, err error) {
			if c.Text, err = c.Build(ctx, d); err != nil || c.Text == "" {
				return drivers.Candidate{}, err
			}
			return drivers.Candidate{Text: c.Text, Replace: c.Replace}, RefuseMasks(c.Text)
		}
	}
	switch {
	case dryRun:
		return device.DryRun(ctx, change)
	case c.Hold:
		return device.Hold(ctx, change)
	}
	c.Terms.Origin = by
	return device.Configure(ctx, change, c.Terms)
}

// maskedSecret finds Salt's mask, or NAPALM's, where a secret belongs. A banner's row of stars has no such keyword.
var maskedSecret = sync.OnceValue(func() *regexp.Regexp {
	const keyword = `password|passphrase|secret|key|psk|community|md5`
	return regexp.MustCompile(`(?:(?:` + keyword + `|key-string|authentication|auth|priv)(?: [\w-]{1,12}){0,3}|snmp-server host(?: \S+)+)"?:? "?(?:\*{10}|<removed>)"?(?:[\s;,}]|$)|` +
		`(?:` + keyword + `)[\w-]*>\s*\*{10}\s*</`)
})

// RefuseMasks keeps a sanitised backup, or a masked pillar value, from becoming a device's password.
func RefuseMasks(config string) error {
	number := 0
	for line := range strings.Lines(config) {
		number++
		if (strings.Contains(line, "**") || strings.Contains(line, "<removed>")) && maskedSecret().MatchString(line) {
			return fmt.Errorf("line %d of the configuration has a mask where a secret belongs; load the real value", number)
		}
	}
	return nil
}

// Pending returns the comment on a commit that is put off or awaits confirmation, and "" for any other.
func Pending(j *call.Job, r devices.Result) string {
	due := r.Due.Format(timeLayout)
	switch r.Outcome {
	case devices.Scheduled:
		return fmt.Sprintf("Changes discarded for now, and scheduled commit at: %s.\nThe commit ID is: %s.\n"+
			"To discard this commit, you can execute: \n\nsalt %s net.cancel_commit %[2]s", due, r.ID, j.Minion.ID())
	case devices.Unconfirmed:
		by := "The device's own timer will revert it."
		if r.Timer == devices.OurTimer {
			by = "The device has no timer for this, so saltgate's will revert it, which needs the device to be reachable."
		}
		return fmt.Sprintf("The commit ID is: %[2]s.\nThis commit will be reverted at: %[1]s, unless confirmed.\n%[4]s\n"+
			"To confirm the commit and avoid reverting, you can execute:\n\nsalt %[3]s net.confirm_commit %[2]s", due, r.ID, j.Minion.ID(), by)
	}
	return ""
}

// Timing returns the keys that a reply gains from a commit that is put off or awaits confirmation.
func (l Loaded) Timing() *value.Dict {
	switch l.Outcome {
	case devices.Scheduled:
		return value.DictOf("commit_id", l.ID)
	case devices.Unconfirmed:
		return value.DictOf("commit_id", l.ID, "revert_timer", string(l.Timer))
	}
	return nil
}

// MayStand reports whether the change, or part of it, may be in force.
func (l Loaded) MayStand() bool {
	return l.Outcome == devices.Committed || l.Outcome == devices.Unconfirmed || l.Outcome == devices.Unknown
}

// Reply is the return of a function that loads configuration.
func (l Loaded) Reply() *value.Dict {
	reply := value.DictOf(
		"result", !l.Failed, "comment", l.Comment, "already_configured", !l.Failed && l.Diff == "", "loaded_config", l.Config, "diff", l.Diff,
	)
	reply.Update(l.Timing())
	return reply
}
