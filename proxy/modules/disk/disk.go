// Package disk is Salt's disk module, for a Linux host.
package disk

import (
	"context"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{{
		Name: "disk.usage", Doc: "Return the size and use of each filesystem. With args=a, the pseudo ones too.",
		Params: call.Params{call.Text("args").Or(nil)}, Supports: drivers.Supports[drivers.System], Run: usage,
	}}
}

func usage(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if strings.Trim(a.Text("args"), "akP") != "" {
		return nil, call.Invalid("disk.usage supports only the flags a, k and P")
	}
	filesystems, err := host.Ask(ctx, j, drivers.System.Filesystems, strings.Contains(a.Text("args"), "a"))
	all := value.NewDict(len(filesystems))
	for _, f := range filesystems {
		all.Set(f.Mount, value.DictOf("filesystem", f.Device, "1K-blocks", strconv.Itoa(f.Size),
			"used", strconv.Itoa(f.Used), "available", strconv.Itoa(f.Available), "capacity", f.Capacity))
	}
	return all, err
}
