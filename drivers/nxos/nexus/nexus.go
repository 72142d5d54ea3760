// Package nexus is what the two NX-OS drivers, nxos and nxos_ssh, do alike:
// changing the configuration, and the getters whose replies have the same form on both.
package nexus

import (
	"cmp"
	"context"
	"iter"
	"regexp"
	"strings"
	"sync"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
)

// Link is NX-API or SSH. A command that the switch refuses is ErrRejected.
type Link interface {
	// Text runs commands in one shell, and returns all that they print. Each
	// may take patience on top of the timeout.
	Text(ctx context.Context, patience time.Duration, commands ...string) (string, error)
	// JSON returns a command's structured form, which is empty if it has nothing to show.
	JSON(ctx context.Context, command string) (jsonreply.Object, error)
	// Configure enters commands, each a line or a whole banner, into the running configuration.
	Configure(ctx context.Context, commands []string) error
}

// Options are the optional_args that both drivers have.
type Options struct {
	// FileSystem is where a replacing configuration is put.
	FileSystem string
}

const usualFileSystem = "bootflash:"

// ReadOptions takes the arguments that both drivers have.
func ReadOptions(args *drivers.Args) (o Options) {
	args.String(&o.FileSystem, "dest_file_system")
	if netparse.Word("", o.FileSystem) != nil {
		args.Refuse("dest_file_system", "must be one word, such as bootflash:")
	}
	return o
}

// Switch is the shared part of a driver, which embeds it.
type Switch struct {
	link       Link
	files      drivers.FileCopier
	fileSystem string
	// patience is what a checkpoint or a rollback may take on top of the timeout.
	patience time.Duration
	// merging is the text loaded for a merge, and replacing says that a whole configuration was uploaded.
	merging   string
	replacing bool
}

// New returns the shared part of a driver.
func New(link Link, files drivers.FileCopier, o Options, timeout time.Duration) *Switch {
	return &Switch{link: link, files: files, fileSystem: cmp.Or(o.FileSystem, usualFileSystem), patience: timeout}
}

// Rows yields the rows of TABLE_name, if it is there. The table may be a list,
// and a lone row is not in one.
func Rows(holder jsonreply.Object, name string) iter.Seq[jsonreply.Object] {
	return func(yield func(jsonreply.Object) bool) {
		for table := range holder.Maybe().List("TABLE_" + name) {
			for row := range table.Maybe().List("ROW_" + name) {
				if !yield(row) {
					return
				}
			}
		}
	}
}

// EachRow runs a command, and hands read each row of its table, which it must not keep.
func EachRow(ctx context.Context, link Link, command, table string, read func(row jsonreply.Object)) error {
	reply, err := link.JSON(ctx, command)
	if err != nil {
		return err
	}
	for row := range Rows(reply, table) {
		read(row)
	}
	return reply.Done()
}

// Parse runs a command, and returns what parse makes of its text.
func Parse[T any](ctx context.Context, link Link, command string, parse func(t *netparse.Table, output string) T) (result T, err error) {
	output, err := link.Text(ctx, 0, command)
	if err != nil {
		return result, err
	}
	t := netparse.Table{Command: command}
	result = parse(&t, output)
	return result, t.Err()
}

// Config implements drivers.ConfigGetter. NX-OS has no candidate.
func (s *Switch) Config(ctx context.Context, q drivers.ConfigQuery) (config drivers.Config, err error) {
	if err := q.OnlyText(); err != nil {
		return config, err
	}
	read := func(command string) (string, error) {
		text, err := s.link.Text(ctx, 0, command)
		if text = withoutTimes(text); q.Sanitized {
			text = netparse.Sanitize(text)
		}
		return text, err
	}
	if q.Wants("running") {
		command := "show running-config"
		if q.Full {
			command += " all"
		}
		if config.Running, err = read(command); err != nil {
			return config, err
		}
	}
	if q.Wants("startup") {
		config.Startup, err = read("show startup-config")
	}
	return config, err
}

var headerTimes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)!Command: show .*$|!Time:.*\d{4}\s*$|Startup config saved at:.*$`)
})

// withoutTimes takes from the remarks at the top those that change from one reading to the next.
func withoutTimes(config string) string {
	end := 0
	for line := range strings.Lines(config) {
		if text := strings.TrimSpace(line); text != "" && text[0] != '!' {
			end++ // With one more byte, the end of the header is not the end of a line.
			break
		}
		end += len(line)
	}
	return strings.TrimSpace(headerTimes().ReplaceAllString(config[:end], "") + config[end:])
}
