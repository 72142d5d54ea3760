package netmiko

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/scrapli/scrapligo/platform"

	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/cli"
)

// kind is what a device_type stands for.
type kind struct {
	// definition is scrapligo's name for the platform.
	definition string
	commit     string
	// discard is set where what was typed belongs to the session, and is lost on leaving configuration mode.
	discard string
}

// kinds goes by netmiko's names and by scrapligo's.
var kinds = sync.OnceValue(func() map[string]kind {
	all := map[string]kind{}
	for _, k := range []struct{ definition, commit, discard, others string }{
		{platform.AristaEos, "", "", ""},
		{platform.ArubaWlc, "", "", "aruba_os"},
		{platform.CiscoIosxe, "", "", "cisco_ios cisco_xe"},
		{platform.CiscoIosxr, "commit", "abort", "cisco_xr"},
		{platform.CiscoNxos, "", "", ""},
		{platform.CumulusLinux, "", "", ""},
		{platform.CumulusVtysh, "", "", ""},
		{platform.HpComware, "", "", "h3c_comware"},
		{platform.HuaweiVrp, "", "", "huawei"},
		{platform.IpinfusionOcnos, "commit", "abort transaction", ""},
		{platform.JuniperJunos, "commit", "", "juniper"},
		{platform.NokiaSrl, "commit stay", "discard stay", ""},
		{platform.NokiaSros, "commit", "discard", ""},
		{platform.NokiaSrosClassic, "", "", "alcatel_sros"},
		{platform.PaloAltoPanos, "commit", "", ""},
		{platform.RuijieRgos, "", "", "ruijie_os"},
		{platform.VyattaVyos, "commit", "discard", "vyos"},
	} {
		for name := range strings.FieldsSeq(k.definition + " " + k.others) {
			all[name] = kind{k.definition, k.commit, k.discard}
		}
	}
	all["huawei_vrpv8"] = kind{platform.HuaweiVrp, "commit", "clear configuration candidate"}
	return all
})

func kindNames() string { return strings.Join(slices.Sorted(maps.Keys(kinds())), ", ") }

// The questions on leaving configuration mode. No answer commits anything.
var (
	askCommit = netparse.Pattern(`(?i)uncommitted (?:changes|configurations) found.*commit them before exiting.*: ?$`)
	askExit   = netparse.Pattern(`Exit with uncommitted changes\? \[yes,no\] \(\w+\) ?$`)
	askDrop   = netparse.Pattern(`Discard uncommitted changes\? \[y,n\] ?$`)
	// Junos asks this in an exclusive or private session. Staying shows that something was not committed.
	askDiscard = netparse.Pattern(`Discard uncommitted changes\? \[yes,no\] \(\w+\) ?$`)
)

type dialect struct {
	*cli.Dialect
	// text is that of the file it was compiled from.
	text string
	// guarded names its usual mode, if that takes a secret.
	guarded string
}

// dialects compiles each definition once for all the devices that use it.
type dialects struct {
	mu       sync.Mutex
	compiled map[options]dialect
}

func (all *dialects) get(o options) (dialect, error) {
	var text []byte
	var err error
	if o.file != "" {
		if text, err = os.ReadFile(o.file); err != nil {
			return dialect{}, fmt.Errorf("platform_file: %w", err)
		}
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if d, ok := all.compiled[o]; ok && d.text == string(text) {
		return d, nil
	}
	d, err := compile(o, text)
	if err != nil {
		return d, fmt.Errorf("platform_file %s: %w", o.file, err)
	}
	if all.compiled == nil {
		all.compiled = map[options]dialect{}
	}
	all.compiled[o] = d
	return d, nil
}

func compile(o options, text []byte) (dialect, error) {
	p, err := cli.Parse(text)
	if o.file == "" {
		p, err = cli.Builtin(o.definition)
	}
	if err != nil {
		return dialect{}, err
	}
	mend(o.definition, p)
	d, err := cli.Compile(p)
	if err != nil {
		return dialect{}, err
	}
	d.Banners = true
	d.Answers = []cli.Answer{
		{Question: askCommit(), Text: "no"}, {Question: askExit(), Text: "yes"}, {Question: askDrop(), Text: "y"}, {Question: askDiscard(), Text: "no"},
	}
	compiled := dialect{Dialect: d, text: string(text)}
	if home := p.PrivilegeLevels[p.DefaultDesiredPrivilegeLevel]; home != nil && home.EscalateAuth {
		compiled.guarded = p.DefaultDesiredPrivilegeLevel
	}
	return compiled, nil
}

// mend fits one of scrapligo's definitions to prompts that it misses, and to netmiko's commands.
func mend(name string, p *platform.Platform) {
	// The line above the prompt is part of it, and no output.
	const editing = `(?:\[edit[^\n]*\]\n)?[\w@()/:.-]+# ?$`
	config := p.PrivilegeLevels[cli.Configuration]
	switch name {
	case platform.ArubaWlc: // "(wlc) *[mynode] (config) #"
		const host = `(?m)^\([^()\n]+\) (?:[*^]*\[[^\]\n]*\] )?[*^]*`
		p.PrivilegeLevels["exec"].Pattern, p.PrivilegeLevels["privilege-exec"].Pattern, config.Pattern = host+`>$`, host+`#$`, host+`\([^\n]+\) ?#$`
	case platform.CiscoIosxe:
		cli.OnOpen(p, "terminal width 511", "terminal length 0") // Sites have allowed these in TACACS.
	case platform.CiscoNxos: // Its "config-s" would also rule out (config-subif).
		config.NotContains = []string{"config-tcl"}
	case platform.CumulusVtysh:
		config.Pattern, config.Deescalate = `(?im)^[\w.\-]+\(config[\w\-]*\)#\s*$`, "end"
	case platform.HuaweiVrp: // VRP 8 marks whether there is anything to commit, and a firewall its role in a pair.
		p.PrivilegeLevels["exec"].Pattern, config.Pattern = `(?m)^(?:HRP_\w)?<[\w.\-@/:]+>$`, `(?m)^(?:HRP_\w)?\[[~*]?[\w.\-@/:]+\]$`
		config.Deescalate = "return"
	case platform.JuniperJunos:
		const role = `(?m)^(?:\{[\w:-]+\}\n?)?`
		p.PrivilegeLevels["exec"].Pattern = role + `[\w@()/:.-]+> ?$`
		for name, level := range p.PrivilegeLevels {
			if strings.HasPrefix(name, cli.Configuration) {
				level.Pattern = role + editing
			}
		}
		// A bad value has only a caret under it in common with other refusals.
		p.FailedWhenContains = append(p.FailedWhenContains, "  ^\n", "error: ")
		root := p.PrivilegeLevels["root-shell"] // root logs in to the shell, where exit logs out.
		root.Pattern, root.Deescalate = `(?m)^[^\n]*root@[^\n]*[%#] ?$`, "cli"
	case platform.PaloAltoPanos:
		config.Pattern = `(?m)^` + editing
	case platform.RuijieRgos: // "sw(config-if-GigabitEthernet 0/1)#"
		config.Pattern = `(?m)^[\w.@/:-]+\(config[^()\n]*\)#$`
	case platform.VyattaVyos:
		config.Pattern, config.Deescalate = `(?m)^`+editing, "exit discard"
	}
}
