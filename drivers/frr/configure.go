package frr

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/conftree"
	"saltgate/drivers/transport/cli"
)

// Lock implements drivers.Configurer. FRR has no lock.
func (d *Driver) Lock(ctx context.Context, _ string) error { return d.Discard(ctx) }

// Unlock implements drivers.Configurer.
func (d *Driver) Unlock(ctx context.Context) error { return d.Discard(ctx) }

// Discard implements drivers.Configurer.
func (d *Driver) Discard(context.Context) error {
	d.loaded, d.before, d.after = nil, nil, nil
	return nil
}

// Load implements drivers.Configurer. The router sees nothing until Commit.
func (d *Driver) Load(_ context.Context, c drivers.Candidate) error {
	change, err := parse(c.Text)
	if err != nil {
		return err
	}
	if c.Replace && change.Len() == 0 {
		return drivers.Errorf(drivers.ErrRejected, "the configuration holds no setting, and replacing with it would erase the router")
	}
	for _, line := range change.Walk() {
		// These would leave the mode, or run a command outside the transaction.
		if word, _, _ := strings.Cut(line.Text(), " "); slices.Contains([]string{"do", "end", "quit"}, word) {
			return drivers.Errorf(drivers.ErrRejected, "the line %q is not configuration", line.Text())
		}
	}
	d.loaded = append(d.loaded, load{change, c.Replace})
	return nil
}

// Diff implements drivers.Configurer.
func (d *Driver) Diff(ctx context.Context) (_ string, err error) {
	if d.before, err = d.running(ctx); err != nil {
		return "", err
	}
	d.after = predict(d.before, d.loaded)
	return formatDiff(d.before, d.after), nil
}

func formatDiff(before, after *tree) string {
	return strings.TrimSuffix(conftree.FormatDiff(conftree.Diff(before, after), " "), "\n")
}

// Commit implements drivers.Configurer.
func (d *Driver) Commit(ctx context.Context, c drivers.Commit) error {
	if c.Message != "" {
		return drivers.Errorf(drivers.ErrUnsupported, "FRR keeps no commit messages")
	}
	_, err := d.converge(ctx, d.before, d.after)
	return err
}

// Checkpoint implements drivers.Checkpointer, with the configuration itself.
func (d *Driver) Checkpoint(ctx context.Context) (string, error) { return d.runningText(ctx) }

// Restore implements drivers.Checkpointer.
func (d *Driver) Restore(ctx context.Context, checkpoint string) error {
	wanted, err := parseRunning(checkpoint)
	if err != nil {
		return err
	}
	now, err := d.running(ctx)
	if err != nil {
		return err
	}
	if now, err = d.converge(ctx, now, wanted); err != nil {
		return err
	}
	if diff := formatDiff(wanted, now); diff != "" {
		return drivers.Errorf(drivers.ErrRejected, "the router still differs from the checkpoint:\n%s", diff)
	}
	return nil
}

// Save implements drivers.Saver.
func (d *Driver) Save(ctx context.Context) error {
	output, err := d.CLI(ctx, "write memory")
	if err == nil && (!strings.Contains(output, " saved to ") || strings.Contains(output, "Can't ")) {
		return drivers.Errorf(drivers.ErrRejected, "write memory: %s", output)
	}
	return err
}

func (d *Driver) running(ctx context.Context) (*tree, error) {
	text, err := d.runningText(ctx)
	if err != nil {
		return nil, err
	}
	return parseRunning(text)
}

// converge turns one configuration into another, and returns what the router then has.
//
// FRR's daemons have no common mark for an error, and some print warnings. So
// what a line printed is held against it only if the line did not take effect.
func (d *Driver) converge(ctx context.Context, now, wanted *tree) (*tree, error) {
	// Removing one line may take others with it, so what is missing is found afterwards.
	for _, phase := range []func(before, after *tree, path []string) []command{removals, additions} {
		commands := phase(now, wanted, nil)
		if len(commands) == 0 {
			continue
		}
		said, err := d.typeAll(ctx, commands)
		if err != nil {
			return nil, err
		}
		if now, err = d.running(ctx); err != nil {
			return nil, err
		}
		for _, c := range phase(now, wanted, nil) {
			if output := said[c.String()]; output != "" {
				return nil, refusal(c.text, output)
			}
		}
	}
	return now, nil
}

func (c command) String() string { return strings.Join(append(slices.Clip(c.path), c.text), "\n") }

func refusal(line, output string) error {
	return drivers.Errorf(drivers.ErrRejected, "FRR refused the line %q: %s", line, output)
}

// typeAll stops at a line that vtysh rejects outright, and returns what the others printed.
func (d *Driver) typeAll(ctx context.Context, commands []command) (map[string]string, error) {
	said := map[string]string{}
	var path []string
	var prompt string
	for _, c := range commands {
		// A line may open a section, or make vtysh fall back to an outer one.
		if d.session.Prompt() != prompt || !slices.Equal(path, c.path) {
			if err := d.enter(ctx, c.path); err != nil {
				return nil, err
			}
			path, prompt = c.path, d.session.Prompt()
		}
		output, err := d.typeLine(ctx, c.text)
		if err != nil {
			return nil, err
		}
		said[c.String()] = output
	}
	return said, nil
}

func (d *Driver) enter(ctx context.Context, path []string) error {
	if _, err := d.session.Leave(ctx); err != nil {
		return err
	}
	if _, err := d.session.Enter(ctx, cli.Configuration); err != nil {
		return err
	}
	for _, section := range path {
		outer := d.session.Prompt()
		output, err := d.typeLine(ctx, section)
		if err != nil {
			return err
		}
		if d.session.Prompt() == outer {
			return refusal(section, cmp.Or(output, "it opens no section, but lines are indented under it"))
		}
	}
	return nil
}

func (d *Driver) typeLine(ctx context.Context, line string) (string, error) {
	transcript, err := d.session.Type(ctx, []string{line})
	if err != nil {
		return "", err
	}
	_, output, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(transcript), d.session.Prompt()), "\n")
	return strings.TrimSpace(output), nil
}
