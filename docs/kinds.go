package docs

import (
	"slices"
	"strings"

	"saltgate/internal/value"
)

// Kind is the sort of file that a yaml block shows.
type Kind int

// The kinds of block.
const (
	Unknown Kind = iota
	// Options are a proxy's configuration, or those keys of a pillar that saltgate acts on.
	Options
	States
	Roster
)

// KindOf tells a block's kind by its first key.
func KindOf(block *value.Dict) Kind {
	for key, v := range block.All() {
		body, _ := v.(*value.Dict)
		switch {
		case slices.Contains([]string{"master", "saltgate", "proxy", "schedule", "beacons", "mine_functions", "mine_interval"}, value.Str(key)):
			return Options
		case body.Has("host") || body.Has("proxy"):
			return Roster
		case slices.ContainsFunc(body.Keys(), func(name value.Value) bool { return strings.Contains(value.Str(name), ".") }):
			return States
		}
	}
	return Unknown
}
