// Package ios drives Cisco IOS and IOS-XE over SSH or telnet, with the commands
// and results of NAPALM's ios driver.
package ios

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/cli"
	"saltgate/drivers/transport/sshdial"
)

// Platform is the ios driver.
var Platform = &drivers.Platform{Name: "ios", Driver: (*Driver)(nil), ReadArgs: readArgs, Open: open}

// terminal is the part of a cli.Session that the driver uses.
type terminal interface {
	drivers.Driver
	Run(ctx context.Context, command string) (string, error)
	Do(ctx context.Context, c cli.Command) (cli.Reply, error)
	Enter(ctx context.Context, mode string) (string, error)
	Leave(ctx context.Context) (string, error)
	SendConfig(ctx context.Context, lines []string, stay bool) (string, error)
}

// Driver is a login to one switch or router.
type Driver struct {
	sshdial.SCP
	term    terminal
	options options
	change  candidate
}

var dialect = sync.OnceValues(func() (*cli.Dialect, error) {
	p, err := cli.Builtin("cisco_iosxe")
	if err != nil {
		return nil, err
	}
	// The prompt command allows names that scrapligo's patterns do not.
	const name = `(?m)^[^\s#>%!+*][^#>\n]{0,78}`
	p.PrivilegeLevels["exec"].Pattern = name + `>`
	p.PrivilegeLevels["privilege-exec"].Pattern = name + `#`
	p.PrivilegeLevels[cli.Configuration].Pattern = name + `\((?:conf|cfg|ca-|cs-|dhcp-|ipsec-|isakmp-|tcl-)[^()\s]*\)#`
	p.FailedWhenContains = refusalMarks()
	cli.OnOpen(p, "terminal width 511", "terminal length 0")
	d, err := cli.Compile(p)
	if err == nil {
		d.Banners = true
	}
	return d, err
})

// refusalMarks are what IOS prints for a command or a line of configuration that it does not take.
func refusalMarks() []string {
	return []string{
		"% Invalid", "%Invalid", "% Incomplete command", "% Ambiguous command", "% Unknown command", "% Bad ", "%Error", "% Error",
		"Command authorization failed", "% Authorization failed", "Command rejected", "Bad mask ", " overlaps with ",
	}
}

func open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	language, err := dialect()
	if err != nil {
		return nil, err
	}
	d := &Driver{SCP: sshdial.SCP{Settings: s, Pins: pins}, options: drivers.OptionsOf[options](s).orUsual()}
	login := cli.Open
	if d.options.noEnable {
		login = cli.OpenUnprivileged
	}
	if d.term, err = login(ctx, s, pins, language); err != nil {
		return nil, err
	}
	return d, nil
}

// Alive implements drivers.Driver.
func (d *Driver) Alive() bool { return d.term.Alive() }

// Close implements drivers.Driver.
func (d *Driver) Close() error { return d.term.Close() }

// CLI returns what the device prints, even if that is a refusal, as NAPALM does.
func (d *Driver) CLI(ctx context.Context, command string) (string, error) {
	// An earlier job may have left the session in configuration mode.
	if _, err := d.term.Leave(ctx); err != nil {
		return "", err
	}
	output, err := d.term.Run(ctx, command)
	return tidy(output), err
}

// SendConfig implements drivers.Terminal.
func (d *Driver) SendConfig(ctx context.Context, lines []string, stay bool) (string, error) {
	return d.term.SendConfig(ctx, lines, stay)
}

// CanCommit is false: a line takes effect as it is typed.
func (*Driver) CanCommit() bool { return false }

// SendCommit implements drivers.Terminal.
func (*Driver) SendCommit(context.Context) (string, error) {
	return "", drivers.Errorf(drivers.ErrUnsupported, "IOS has no commit command")
}

// tidy blanks the two lines that "exec prompt timestamp" adds, and trims.
func tidy(output string) string {
	return blankLines(output, "Load for five secs", "Time source is ")
}

// blankLines empties the lines that start with any of the prefixes, and trims the whole.
func blankLines(text string, prefixes ...string) string {
	var out strings.Builder
	done := 0
	for at := 0; at < len(text); {
		line, _, _ := strings.Cut(text[at:], "\n")
		if hasAnyPrefix(line, prefixes...) {
			out.WriteString(text[done:at])
			done = at + len(line)
		}
		at += len(line) + 1
	}
	if done == 0 {
		return strings.TrimSpace(text)
	}
	return strings.TrimSpace(out.String() + text[done:])
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// refusal returns the line with which output turns a command down, or "". Only
// the start counts, since a description further down may say anything.
func refusal(output string) string {
	lines := 0
	for line := range netparse.Lines(output) {
		if line = strings.TrimSpace(line); hasAnyPrefix(line, refusalMarks()...) {
			return line
		}
		if lines++; lines == 3 {
			break
		}
	}
	return ""
}

func rejected(command, why string) error {
	return drivers.Errorf(drivers.ErrRejected, "the device refused %q: %s", command, why)
}

// show runs a command that every device has.
func (d *Driver) show(ctx context.Context, command string) (string, error) {
	output, err := d.CLI(ctx, command)
	if why := refusal(output); why != "" {
		return "", rejected(command, why)
	}
	return output, err
}

// showIfKnown runs a command that only some devices have. Any other refusal, as by TACACS, is still an error.
func (d *Driver) showIfKnown(ctx context.Context, command string) (output string, known bool, err error) {
	output, err = d.CLI(ctx, command)
	switch why := refusal(output); {
	case hasAnyPrefix(why, "% Invalid input", "% Incomplete", "% Ambiguous"):
		return "", false, nil
	case why != "":
		return "", false, rejected(command, why)
	}
	return output, err == nil, err
}

// showEither runs the second command on a device that does not know the first.
// One that knows neither, as a router has no VLANs, has nothing to show.
func (d *Driver) showEither(ctx context.Context, first, second string) (t *netparse.Table, output string, err error) {
	output, known, err := d.showIfKnown(ctx, first)
	if known || err != nil {
		return &netparse.Table{Command: first}, output, err
	}
	output, _, err = d.showIfKnown(ctx, second)
	return &netparse.Table{Command: second}, output, err
}

// read runs a command and returns what parse makes of its output.
func read[T any](ctx context.Context, d *Driver, command string, parse func(*netparse.Table, string) T) (result T, err error) {
	output, err := d.show(ctx, command)
	if err != nil {
		return result, err
	}
	t := &netparse.Table{Command: command}
	result = parse(t, output)
	return result, t.Err()
}

// readIfKnown is read for a feature that a device may lack, which reads as no output.
func readIfKnown[T any](ctx context.Context, d *Driver, command string, parse func(*netparse.Table, string) T) (T, error) {
	output, _, err := d.showIfKnown(ctx, command)
	t := &netparse.Table{Command: command}
	result := parse(t, output)
	return result, cmp.Or(err, t.Err())
}

// slowly runs a command that takes extra time of its own accord.
func (d *Driver) slowly(ctx context.Context, c cli.Command, extra time.Duration) (string, error) {
	if _, err := d.term.Leave(ctx); err != nil {
		return "", err
	}
	c.Timeout = d.Settings.Timeout + extra
	reply, err := d.term.Do(ctx, c)
	return tidy(reply.Output), err
}

// after returns the word that follows key, less a comma, or "".
func after(words []string, key string) string {
	for i := 1; i < len(words); i++ {
		if words[i-1] == key {
			return strings.TrimRight(words[i], ",;")
		}
	}
	return ""
}

func startsWithDigit(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }
