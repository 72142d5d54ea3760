package ios

import (
	"cmp"
	"context"
	"crypto/md5"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/cli"
)

var (
	askErase  = netparse.Pattern(`^Erase .* before copying\? ?\[confirm\] ?$`)
	askUsual  = netparse.Pattern(`^(?:Destination|Source) filename \[.*\]\? ?$|(?i:over ?write|all username).*\[confirm\] ?$`)
	directory = netparse.Pattern(`Directory of (\S*:)`)
	freeSpace = netparse.Pattern(`(\d{1,15}) (\w+) free`)
)

// fileCommand runs a command that reads or writes whole configurations. It
// answers the questions that NAPALM avoids by configuring "file prompt quiet",
// so that a dry run leaves the configuration alone.
func (d *Driver) fileCommand(ctx context.Context, command string) (string, error) {
	return d.slowly(ctx, cli.Command{Text: command, Answers: fileAnswers()}, d.fileTime())
}

func fileAnswers() []cli.Answer {
	return []cli.Answer{{Question: askErase(), Text: "n"}, {Question: askUsual()}}
}

// fileTime is added to a timeout that was left at its default, which is short for a slow flash card.
func (d *Driver) fileTime() time.Duration {
	if d.Settings.Timeout == drivers.DefaultTimeout {
		return 4 * time.Minute
	}
	return 0
}

// pathOf returns where a file of ours goes, on dest_file_system or else the device's default one.
func (d *Driver) pathOf(ctx context.Context, name string) (string, error) {
	if d.options.fileSystem == "" {
		listing, err := d.show(ctx, "dir")
		if err != nil {
			return "", err
		}
		m := directory().FindStringSubmatch(listing)
		if m == nil {
			return "", fmt.Errorf("cannot tell the device's file system from %.100q; set dest_file_system in optional_args", listing)
		}
		d.options.fileSystem = strings.Clone(m[1])
	}
	return d.options.fileSystem + "/" + name, nil
}

func (d *Driver) exists(ctx context.Context, file string) (bool, error) {
	listing, err := d.CLI(ctx, "dir "+file)
	if why := refusal(listing); why != "" && !strings.HasPrefix(why, "%Error") {
		return false, rejected("dir "+file, why)
	}
	return strings.Contains(listing, "Directory of") && !containsAny(listing, "Error opening", "No such file"), err
}

// holds reports whether the file is text, to the byte.
func (d *Driver) holds(ctx context.Context, file, text string) (bool, error) {
	output, err := d.fileCommand(ctx, "verify /md5 "+file)
	if why := refusal(output); why != "" && !strings.HasPrefix(why, "%Error") {
		return false, rejected("verify /md5 "+file, why)
	}
	return strings.Contains(output, fmt.Sprintf("%x", md5.Sum([]byte(text)))), err
}

// upload stores text, which ends in a line end, and returns the file's path once its checksum is right.
func (d *Driver) upload(ctx context.Context, name, text string) (string, error) {
	file, err := d.pathOf(ctx, name)
	if err != nil {
		return "", err
	}
	there, err := d.exists(ctx, file)
	if there {
		there, err = d.holds(ctx, file, text)
	}
	if there || err != nil {
		return file, err
	}
	if err := d.checkSpace(ctx, len(text)); err != nil {
		return "", err
	}
	if d.options.inline {
		err = d.typeFile(ctx, d.options.fileSystem+name, text)
	} else {
		err = d.copyFile(ctx, file, text)
	}
	if err != nil {
		return "", err
	}
	if whole, err := d.holds(ctx, file, text); !whole {
		return "", cmp.Or(err, fmt.Errorf("File transfer to remote device failed: the checksum of %s is not that of what was sent", file))
	}
	return file, nil
}

func (d *Driver) checkSpace(ctx context.Context, size int) error {
	listing, err := d.show(ctx, "dir "+d.options.fileSystem)
	m := freeSpace().FindStringSubmatch(listing)
	if m == nil {
		return err // The checksum shows whether the file fitted.
	}
	free, _ := strconv.Atoi(m[1])
	if strings.EqualFold(m[2], "kbytes") {
		free *= 1000
	}
	if free <= size {
		return drivers.Errorf(drivers.ErrRejected, "Insufficient space available on remote device: %s has %d bytes free, and the change takes %d", d.options.fileSystem, free, size)
	}
	return nil
}

func (d *Driver) copyFile(ctx context.Context, file, text string) error {
	const enabler = "ip scp server enable"
	output, err := d.show(ctx, "show running-config | inc "+enabler)
	if err != nil {
		return err
	}
	if !strings.Contains("\n"+output, "\n"+enabler) {
		return drivers.Errorf(drivers.ErrRejected, "SCP file transfers are not enabled. Configure '%s' on the device, or set inline_transfer: True in optional_args", enabler)
	}
	return d.PutFile(ctx, file, path.Base(file), int64(len(text)), strings.NewReader(text))
}

// typeFile writes a file through the device's Tcl shell, between braces, where nothing is interpreted.
func (d *Driver) typeFile(ctx context.Context, file, text string) error {
	for line := range netparse.Lines(text) {
		// A tab or a question mark would be taken by the line editor.
		if strings.ContainsAny(line, "{}?") || strings.HasSuffix(line, `\`) || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r == 0x7f }) {
			return drivers.Errorf(drivers.ErrUnsupported,
				"inline_transfer cannot carry braces, question marks, control characters or a last backslash, so use SCP for the line %.100q", netparse.Sanitize(line))
		}
	}
	if _, err := d.term.Enter(ctx, "tclsh"); err != nil {
		return err
	}
	// puts adds the last line end.
	body := strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r")
	put := cli.Command{Text: fmt.Sprintf(`puts [open "%s" w+] {%s}`, file, body), Label: "puts " + file, Timeout: d.Settings.Timeout + d.fileTime()}
	if _, err := d.term.Do(ctx, put); err != nil {
		return err
	}
	_, err := d.term.Leave(ctx) // This closes the file.
	return err
}
