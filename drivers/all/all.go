// Package all is the one list of platforms.
package all

import (
	"saltgate/drivers"
)

// Platforms returns every platform.
func Platforms() drivers.Registry {
	return drivers.Registry{}
}
