package config

import (
	"cmp"
	"path/filepath"
)

// UsualDir returns the configuration's folder for a process that names none with -c.
func UsualDir(getenv func(name string) string) string {
	if file := getenv("SALT_PROXY_CONFIG"); file != "" {
		return filepath.Dir(file)
	}
	return cmp.Or(getenv("SALT_CONFIG_DIR"), "/etc/salt")
}
