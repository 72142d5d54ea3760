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
}

// kinds goes by netmiko's names and by scrapligo's.
var kinds = sync.OnceValue(func() map[string]kind {
	all := map[string]kind{}
	for _, k := range []struct{ definition, commit, others string }{
		{platform.AristaEos, "", ""},
		{platform.ArubaWlc, "", "aruba_os"},
		{platform.CiscoIosxe, "", "cisco_ios cisco_xe"},
		{platform.CiscoIosxr, "commit", "cisco_xr"},
		{platform.CiscoNxos, "", ""},
		{platform.CumulusLinux, "", ""},
		{platform.CumulusVtysh, "", ""},
		{platform.HpComware, "", "h3c_comware"},
		{platform.HuaweiVrp, "", "huawei"},
		{platform.IpinfusionOcnos, "commit", ""},
		{platform.JuniperJunos, "commit", "juniper"},
		{platform.NokiaSrl, "commit stay", ""},
		{platform.NokiaSros, "commit", ""},
		{platform.NokiaSrosClassic, "", "alcatel_sros"},
		{platform.PaloAltoPanos, "commit", ""},
		{platform.RuijieRgos, "", "ruijie_os"},
		{platform.VyattaVyos, "commit", "vyos"},
	} {
		for name := range strings.FieldsSeq(k.definition + " " + k.others) {
			all[name] = kind{k.definition, k.commit}
		}
	}
	all["huawei_vrpv8"] = kind{platform.HuaweiVrp, "commit"}
	return all
})

func kindNames() string { return strings.Join(slices.Sorted(maps.Keys(kinds())), ", ") }

// The questions on leaving configuration mode. Neither answer commits anything.
var (
	askCommit = netparse.Pattern(`(?i)uncommitted (?:changes|configurations) found.*commit them before exiting.*: ?$`)
	askExit   = netparse.Pattern(`Exit with uncommitted changes\? \[yes,no\] \(\w+\) ?$`)
)

type dialect struct {
	*cli.Dialect
	// text is that of the file it was compiled from.
	text string
	// guarded is set if its usual mode takes a secret.
	guarded bool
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
	switch o.definition {
	case platform.CiscoIosxe:
		cli.OnOpen(p, "terminal width 511", "terminal length 0") // netmiko's, which sites have allowed in TACACS.
	case platform.CumulusVtysh: // scrapligo's pattern misses the sub-modes.
		level := p.PrivilegeLevels[cli.Configuration]
		level.Pattern, level.Deescalate = `(?im)^[\w.\-]+\(config[\w\-]*\)#\s*$`, "end"
	}
	d, err := cli.Compile(p)
	if err != nil {
		return dialect{}, err
	}
	d.Banners = true
	d.Answers = []cli.Answer{{Question: askCommit(), Text: "no"}, {Question: askExit(), Text: "yes"}}
	home := p.PrivilegeLevels[p.DefaultDesiredPrivilegeLevel]
	return dialect{d, string(text), home != nil && home.EscalateAuth}, nil
}
