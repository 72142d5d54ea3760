package ios

import (
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/conftree"
	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/cli"
)

// candidate is the change under way. IOS has no candidate store, so it is kept as a file on the device.
type candidate struct {
	// text has no "end", after which IOS would read no further.
	text    string
	replace bool
	// path is the file that holds it, once one does.
	path string
}

// Lock implements drivers.Configurer. IOS has no lock that "copy" would respect.
func (d *Driver) Lock(context.Context, string) error {
	d.change = candidate{}
	return nil
}

// Unlock implements drivers.Configurer.
func (d *Driver) Unlock(context.Context) error {
	d.change = candidate{}
	return nil
}

// Load implements drivers.Configurer. IOS checks the lines only when they are committed.
func (d *Driver) Load(ctx context.Context, c drivers.Candidate) error {
	next, err := d.change.with(c)
	if err != nil {
		return drivers.Errorf(drivers.ErrRejected, "%w", err)
	}
	name := d.options.mergeFile
	if next.replace {
		name = d.options.replaceFile
	}
	if next.path, err = d.upload(ctx, name, next.file(d.options.inline)); err == nil {
		d.change = next
	}
	return err
}

func (c candidate) with(more drivers.Candidate) (candidate, error) {
	statements, err := conftree.Statements(more.Text)
	if err != nil {
		return c, err
	}
	var text strings.Builder
	for _, s := range statements {
		if s.Text != "end" {
			text.WriteString(strings.Repeat(" ", s.Indent) + s.Text + "\n")
		}
	}
	switch {
	case more.Replace:
		return candidate{text: text.String(), replace: true}, nil
	case !c.replace:
		return candidate{text: c.text + text.String()}, nil
	}
	// "configure replace" reads a configuration, not commands, so a merge on top of one is worked out here.
	whole, err := conftree.Parse(c.text)
	if err != nil {
		return c, err
	}
	change, err := conftree.Parse(text.String())
	if err != nil {
		return c, err
	}
	whole.Merge(change)
	return candidate{text: whole.Format(" "), replace: true}, nil
}

// file returns the text as IOS must read it. A banner's ^C stands for a
// control character, which a file can hold but a terminal cannot carry.
func (c candidate) file(typed bool) string {
	statements, _ := conftree.Statements(c.text) // It has been read once already.
	var text strings.Builder
	for _, s := range statements {
		if words := strings.SplitN(s.Text, " ", 3); typed {
			s.Text = cli.TypableBanner(s.Text)
		} else if len(words) == 3 && words[0] == "banner" && strings.HasPrefix(words[2], "^C") {
			s.Text = strings.Replace(s.Text, "^C", "\x03", 2)
		}
		text.WriteString(strings.Repeat(" ", s.Indent) + s.Text + "\n")
	}
	return text.String() + "end\n"
}

// Discard implements drivers.Configurer. It overwrites the candidate's file as NAPALM does.
func (d *Driver) Discard(ctx context.Context) error {
	change := d.change
	d.change = candidate{}
	if change.path == "" {
		return nil
	}
	source := "null:"
	if change.replace {
		source = "running-config"
	}
	// A refusal is no failure: the file is never used without being written again.
	_, err := d.fileCommand(ctx, "copy "+source+" "+change.path)
	return err
}

// Diff implements drivers.Configurer, with the device's own comparison.
func (d *Driver) Diff(ctx context.Context) (string, error) {
	switch {
	case d.change.path == "":
		return "", nil
	case d.change.replace:
		return d.replaceDiff(ctx)
	}
	lines, err := d.mergeLines(ctx)
	return strings.TrimSpace(strings.Join(lines, "\n")), err
}

func (d *Driver) replaceDiff(ctx context.Context) (string, error) {
	output, err := d.compare(ctx, "show archive config differences system:/running-config "+d.change.path)
	noise := []string{"Contextual Config Diffs", "No changes were found", "ntp clock-period"}
	if !d.options.ownFilePromptConfig {
		noise = append(noise, "file prompt quiet") // NAPALM leaves it on the devices that it has managed.
	}
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return containsAny(line, noise...) })
	return strings.TrimSpace(strings.Join(lines, "\n")), err
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func (d *Driver) compare(ctx context.Context, command string) (string, error) {
	output, err := d.fileCommand(ctx, command)
	first, _, _ := strings.Cut(output, "\n")
	if err == nil && (refusal(output) != "" || hasAnyPrefix(first, "Error", "%") || containsAny(first, "error code 5", "returned error 5", "not a valid config file")) {
		return output, rejected(command, output)
	}
	return output, err
}

func (d *Driver) mergeLines(ctx context.Context) (lines []string, err error) {
	output, err := d.compare(ctx, "show archive config incremental-diffs "+d.change.path+" ignorecase")
	cannotCompare := strings.HasPrefix(refusal(output), "% Invalid input")
	switch {
	case cannotCompare:
		output, lines = d.change.text, []string{"! incremental-diff failed; falling back to echo of merge file"}
	case err != nil:
		return nil, err
	case strings.Contains(output, "No changes were found") && !strings.Contains(output, "re-ordered"):
		return nil, nil
	}
	var commands strings.Builder
	negates := false
	for line := range netparse.Lines(output) {
		command := strings.TrimSpace(line)
		if command == "" || command == "end" || containsAny(command, "List of Commands", "No changes were found") {
			continue
		}
		commands.WriteString(line + "\n")
		if mark := "+"; cannotCompare || !strings.HasPrefix(command, "no ") {
			lines = append(lines, mark+line)
		} else {
			lines, negates = append(lines, "-"+line), true
		}
	}
	if negates || cannotCompare {
		if done, err := d.alreadyApplied(ctx, commands.String()); done || err != nil {
			return nil, err
		}
	}
	return lines, nil
}

// alreadyApplied reports whether the commands are sure to change nothing. The
// device lists every "no" command that its configuration does not show, such
// as "no shutdown", so a second apply would otherwise never be clean.
func (d *Driver) alreadyApplied(ctx context.Context, commands string) (bool, error) {
	text, err := d.configText(ctx, showRunning)
	if err != nil {
		return false, err
	}
	running, errRunning := conftree.Parse(text)
	change, errChange := conftree.Parse(commands)
	return errRunning == nil && errChange == nil && satisfies(running, change), nil
}

func satisfies(running, change *conftree.Node) bool {
	for command := range change.Children() {
		if have := running.Child(command.Text()); have != nil {
			if !satisfies(have, command) {
				return false
			}
		} else if setting := shownWhenSet(command.Text()); setting == "" || running.Has(setting) {
			return false
		}
	}
	return true
}

// shownWhenSet returns the words that start any line that a "no" command would
// remove, for the settings that are known to show in the configuration, in
// just that form, whenever they are on. For others, such as "no cdp run", absence proves nothing.
func shownWhenSet(command string) string {
	words := strings.Fields(command)
	if len(words) < 2 || words[0] != "no" {
		return ""
	}
	for _, setting := range []struct {
		start string
		words int
	}{
		{"shutdown", 1}, {"description", 1}, {"username", 2}, {"snmp-server community", 3}, {"snmp-server location", 2},
		{"snmp-server contact", 2}, {"ntp server", 3}, {"ntp peer", 3}, {"logging host", 3}, {"ip route", 3},
	} {
		if len(words) <= setting.words || !strings.HasPrefix(command+" ", "no "+setting.start+" ") {
			continue
		}
		// An IPv6 address has many spellings, and a name may be shown resolved.
		if key := words[setting.words]; setting.words == 3 && words[1] != "snmp-server" && (!netparse.IsIP(key) || strings.Contains(key, ":")) {
			return ""
		}
		return strings.Join(words[1:setting.words+1], " ")
	}
	return ""
}
