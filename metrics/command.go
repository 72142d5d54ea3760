package metrics

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
	"github.com/spf13/pflag"

	"saltgate/proxy/config"
)

// proxyOf returns the proxy that a process's command line starts, if any. One whose
// id is neither there nor in its configuration goes by that configuration's folder.
func proxyOf(proc procfs.Proc) (id, program string) {
	command, _ := proc.CmdLine()
	program, args := programOf(command)
	if program == "" {
		return "", ""
	}
	flags := proxyFlags()
	named, dir := flags.String("proxyid", "", ""), flags.StringP("config-dir", "c", "", "")
	// Salt's words after its flags are its role. Ours would be another command, such as status.
	if flags.Parse(args) != nil || program == "saltgate" && flags.NArg() > 0 {
		return "", ""
	}
	if id = *named; id == "" {
		folder := configFolder(proc, *dir)
		if filepath.IsAbs(folder) {
			_, id, _ = config.Load(folder, "")
		}
		id = cmp.Or(id, folder)
	}
	return strings.ToValidUTF8(id, "\uFFFD"), program
}

// programOf finds a proxy's program in a command line. Salt rewrites its own as one string.
func programOf(command []string) (program string, args []string) {
	words := strings.Fields(strings.Join(command, " "))
	if len(words) == 0 {
		return "", nil
	}
	switch first := filepath.Base(words[0]); {
	case first == "saltgate", first == "salt-proxy" && words[0] == command[0]:
		// Salt's program comes after its interpreter or in one string, so that is the link to saltgate.
		return "saltgate", words[1:]
	case strings.Contains(first, "python"):
		for words = words[1:]; len(words) > 1 && strings.HasPrefix(words[0], "-"); words = words[1:] {
			if words[0] == "-X" || words[0] == "-W" {
				words = words[1:]
			}
		}
	case first == "run" && len(words) > 1 && words[1] == "proxy": // The packages of Salt 3005.
		return "salt-proxy", words[2:]
	}
	if len(words) > 0 && filepath.Base(words[0]) == "salt-proxy" {
		return "salt-proxy", words[1:]
	}
	return "", nil
}

// proxyFlags knows the short flags, and those that take no value. Like Salt, it takes the start of a name for the name.
func proxyFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		for _, whole := range []string{"proxyid", "config-dir"} {
			if strings.HasPrefix(whole, name) {
				name = whole
			}
		}
		return pflag.NormalizedName(name)
	})
	flags.BoolP("daemon", "d", false, "")
	flags.StringP("log-level", "l", "", "")
	flags.StringP("user", "u", "", "")
	flags.Bool("pprof", false, "")
	flags.Bool("disable-keepalive", false, "")
	return flags
}

// configFolder goes by a process's environment and working folder, which only its owner may see.
func configFolder(proc procfs.Proc, named string) string {
	environment, _ := proc.Environ()
	dir := cmp.Or(named, config.UsualDir(func(name string) string {
		if at := slices.IndexFunc(environment, func(pair string) bool { return strings.HasPrefix(pair, name+"=") }); at >= 0 {
			return environment[at][len(name)+1:]
		}
		return ""
	}))
	if !filepath.IsAbs(dir) {
		cwd, _ := proc.Cwd()
		return filepath.Join(cwd, dir)
	}
	return filepath.Clean(dir)
}
