package netmiko

import (
	"slices"

	"github.com/scrapli/scrapligo/platform"
)

// AtShell implements drivers.Shell. Nothing is known of the prompts in a user's own platform file.
func (d *Driver) AtShell() bool {
	return slices.Contains([]string{"", platform.CumulusLinux, platform.VyattaVyos}, d.definition) ||
		slices.Contains([]string{"linux", "shell", "root-shell", "run", "tclsh"}, d.Mode())
}
