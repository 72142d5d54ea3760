package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"saltgate/internal/store"
)

// pillarHeader marks the files that a later run may replace.
const pillarHeader = "# Written by saltgate-sim.\n"

// topFile has no entry for each device, since the master would match every one for every pillar.
const topFile = `base:
  %q:
    - simulated_pool
{%%- if opts.id != %[1]q %%}
  "*":
    - ignore_missing: True
    - simulated.{{ opts.id }}
{%%- endif %%}
`

func (f fleet) writePillar(dir, control string) error {
	write := func(name string, text []byte) error {
		path := filepath.Join(dir, name+".sls")
		if old, err := os.ReadFile(path); err == nil && !bytes.HasPrefix(old, []byte(pillarHeader)) {
			return fmt.Errorf("%s was not written by saltgate-sim; choose another folder", path)
		}
		return store.WriteFile(path, append([]byte(pillarHeader), text...))
	}
	writeProxy := func(name string, proxy map[string]any) error {
		text, err := yaml.Marshal(map[string]any{"proxy": proxy})
		return errors.Join(err, write(name, text))
	}
	if err := write("top", fmt.Appendf(nil, topFile, control)); err != nil {
		return err
	}
	ids := make([]string, len(f))
	for i, d := range f {
		ids[i] = d.Name
		if err := writeProxy("simulated/"+d.Name, d.Pillar()); err != nil {
			return err
		}
	}
	return writeProxy("simulated_pool", map[string]any{"proxytype": "deltaproxy", "ids": ids})
}
