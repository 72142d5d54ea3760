// Package version names this build, and the Salt release whose answers it gives.
package version

import "runtime/debug"

// The Salt release that minions report as theirs.
const (
	SaltMajor = 3008
	SaltMinor = 7
)

// release is set by the linker in a packaged build.
var release string

// Saltgate returns this build's version.
func Saltgate() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
