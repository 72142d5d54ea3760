package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scrapli/scrapligo/assets"
	"github.com/scrapli/scrapligo/driver/network"
	"github.com/scrapli/scrapligo/platform"
	"github.com/scrapli/scrapligo/util"
	"go.yaml.in/yaml/v3"

	"saltgate/drivers"
)

// Configuration is the name that scrapligo gives the mode for configuring.
const Configuration = "configuration"

// Dialect is a scrapligo platform definition, compiled once and shared by all
// its sessions. Set the exported fields before the first Open.
type Dialect struct {
	// Answers apply to every command and change of mode.
	Answers []Answer
	// Banners is set if the device shows no prompt inside a banner, as conftree knows them.
	Banners bool

	// modes has the deepest first, since a shallower mode's pattern often matches its prompt too.
	modes      []*mode
	home       string
	onOpen     []map[string]any
	failedWhen []string
	enter      string
	// tallPrompts is set if a prompt may have more than one line.
	tallPrompts bool
}

type mode struct {
	*network.PrivilegeLevel
	parent *mode
	depth  int
	prompt *regexp.Regexp
	// askSecret matches the question that entering the mode may ask.
	askSecret *regexp.Regexp
}

// Builtin returns one of scrapligo's platform definitions, such as
// "cisco_nxos", for the caller to adjust and Compile.
func Builtin(name string) (*platform.Platform, error) {
	file := strings.Replace(name, platform.RuijieRgos, "ruijie_rjos", 1) // Its file is misspelt.
	text, err := assets.Assets.ReadFile("platforms/" + file + ".yaml")
	if err != nil || !slices.Contains(platform.GetPlatformNames(), name) {
		return nil, drivers.Errorf(drivers.ErrUnsupported, "scrapligo has no platform %q", name)
	}
	return Parse(text)
}

// Parse reads the default variant of a scrapligo platform file.
func Parse(text []byte) (*platform.Platform, error) {
	var definition platform.Definition
	if err := yaml.Unmarshal(text, &definition); err != nil {
		return nil, err
	}
	if definition.Default == nil {
		return nil, errors.New("a platform file needs the key default")
	}
	return definition.Default, nil
}

// OnOpen replaces the commands that a definition runs after logging in.
func OnOpen(p *platform.Platform, commands ...string) {
	p.OnOpen, p.NetworkOnOpen = nil, nil
	for _, command := range commands {
		p.NetworkOnOpen = append(p.NetworkOnOpen, map[string]any{"operation": platform.OpDriverSendCommand, "command": command})
	}
}

// Compile checks a definition and prepares it for use.
func Compile(p *platform.Platform) (*Dialect, error) {
	d := &Dialect{home: p.DefaultDesiredPrivilegeLevel, failedWhen: p.FailedWhenContains, enter: "\n"}
	levels, err := d.readOptions(p)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(levels)) {
		m, err := compileMode(name, levels[name])
		if err != nil {
			return nil, fmt.Errorf("privilege level %s: %w", name, err)
		}
		d.modes = append(d.modes, m)
		d.tallPrompts = d.tallPrompts || strings.Contains(m.Pattern, `\n`)
	}
	if err := d.linkModes(); err != nil {
		return nil, err
	}
	d.onOpen = slices.Concat(p.OnOpen, p.NetworkOnOpen)
	for _, step := range d.onOpen {
		if err := d.checkStep(step); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// readOptions returns the definition's modes. A generic driver has only the one.
func (d *Dialect) readOptions(p *platform.Platform) (network.PrivilegeLevels, error) {
	prompt := `(?im)^[a-z\d.\-@()/:]{1,48}[#>$]\s*$`
	for _, option := range p.Options {
		if option == nil {
			continue
		}
		text, _ := option.Value.(string)
		switch option.Option {
		case "prompt-pattern":
			prompt = cmp.Or(text, prompt)
		case "return-char":
			d.enter = cmp.Or(text, d.enter)
		case "read-delay", "read-size", "transport-pty-height", "transport-pty-width":
			// These tune scrapligo's own reading.
		default:
			return nil, drivers.Errorf(drivers.ErrUnsupported, "the option %q is not supported in a platform file; logins are set in the pillar", option.Option)
		}
	}
	if len(p.PrivilegeLevels) > 0 {
		return p.PrivilegeLevels, nil
	}
	d.home = "exec"
	return network.PrivilegeLevels{d.home: {Pattern: prompt}}, nil
}

func compileMode(name string, level *network.PrivilegeLevel) (m *mode, err error) {
	if level == nil || level.Pattern == "" {
		return nil, errors.New("it has no pattern")
	}
	level.Name = name
	m = &mode{PrivilegeLevel: level}
	if m.prompt, err = regexp.Compile(`(?:` + level.Pattern + `) *\z`); err != nil {
		return nil, err
	}
	if level.EscalateAuth {
		m.askSecret, err = regexp.Compile(`(?:` + cmp.Or(level.EscalatePrompt, `(?i)password:`) + `) *\z`)
	}
	return m, err
}

func (d *Dialect) linkModes() error {
	for _, m := range d.modes {
		if m.parent = d.mode(m.PreviousPriv); m.parent == nil && m.PreviousPriv != "" {
			return fmt.Errorf("privilege level %s: its previous-priv %q is not defined", m.Name, m.PreviousPriv)
		}
	}
	for _, m := range d.modes {
		for above := m.parent; above != nil; above = above.parent {
			if m.depth++; m.depth > len(d.modes) {
				return fmt.Errorf("privilege level %s: previous-priv goes round in a circle", m.Name)
			}
		}
	}
	slices.SortStableFunc(d.modes, func(a, b *mode) int { return b.depth - a.depth })
	if d.mode(d.home) == nil {
		return fmt.Errorf("default-desired-privilege-level %q is not defined", d.home)
	}
	return nil
}

func (d *Dialect) checkStep(step map[string]any) error {
	needs := ""
	switch step["operation"] {
	case platform.OpDriverSendCommand:
		needs = "command"
	case platform.OpChannelWrite:
		needs = "input"
	case platform.OpChannelReturn:
	case platform.OpAcquirePriv:
		if target, ok := step["target"].(string); ok && d.mode(target) == nil {
			return fmt.Errorf("on-open: the privilege level %q is not defined", target)
		}
	default:
		return fmt.Errorf("on-open: unknown operation %v", step["operation"])
	}
	if _, ok := step[needs].(string); needs != "" && !ok {
		return fmt.Errorf("on-open: %v needs the text %s", step["operation"], needs)
	}
	return nil
}

func (d *Dialect) mode(name string) *mode {
	if i := slices.IndexFunc(d.modes, func(m *mode) bool { return m.Name == name }); i >= 0 {
		return d.modes[i]
	}
	return nil
}

// promptIn returns the mode whose prompt ends tail, or nil, and where that
// prompt starts. Of modes with the same prompt, it picks expected.
func (d *Dialect) promptIn(tail []byte, expected *mode) (*mode, int) {
	for _, m := range d.modes {
		at := m.prompt.FindIndex(tail)
		if at == nil || util.StringContainsAnySubStrs(string(tail[at[0]:]), m.NotContains) != "" {
			continue
		}
		if expected != nil && expected.Pattern == m.Pattern {
			m = expected
		}
		return m, at[0]
	}
	return nil, 0
}

// Failed reports whether output holds one of the platform's marks of a refused command.
func (d *Dialect) Failed(output string) bool {
	return util.StringContainsAnySubStrs(output, d.failedWhen) != ""
}

// HasMode reports whether the dialect defines the mode.
func (d *Dialect) HasMode(name string) bool { return d.mode(name) != nil }
