package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"saltgate/internal/value"
)

// Saltgate is the settings under the key "saltgate".
type Saltgate struct {
	// LocalPaths are the folders, besides its own, that a minion may use.
	LocalPaths []string
	// LocalCommands turns cmd.* on.
	LocalCommands bool
	// IgnoreCustom lists the custom Python files that do not stop a commit.
	IgnoreCustom []string
	// OldAlgorithms allows old SSH algorithms for every device.
	OldAlgorithms bool
	// StartEvents makes a pool's members fire start events.
	StartEvents bool

	// MetricsListen is the address of the metrics, "off", or "" for the first free default port.
	MetricsListen string
	// MetricsWebConfig is a Prometheus web configuration file, for TLS and basic auth.
	MetricsWebConfig string
	// Pprof serves Go's profiles beside the metrics.
	Pprof bool
	// LogFormat is "text" or "json".
	LogFormat string
	// Transcripts are globs of the minions whose sessions are written down.
	Transcripts []string
	// TrapListen is the UDP address for SNMP traps, or "" for none.
	TrapListen string

	// MasterConnections, MaxPillars and MaxLogins bound what is in flight; 0 is the default.
	MasterConnections, MaxPillars, MaxLogins int
	// ShutdownTimeout is how long running jobs get to finish.
	ShutdownTimeout time.Duration
}

func readSaltgate(v value.Value) (*Saltgate, error) {
	s := &Saltgate{LogFormat: "text", ShutdownTimeout: time.Minute}
	settings, ok := v.(*value.Dict)
	if !ok && v != nil {
		return nil, fmt.Errorf("the option saltgate must be a mapping, not a %s", value.TypeName(v))
	}
	fields := map[string]any{
		"local_paths": &s.LocalPaths, "local_commands": &s.LocalCommands, "ignore_custom": &s.IgnoreCustom,
		"old_algorithms": &s.OldAlgorithms, "start_events": &s.StartEvents,
		"metrics_listen": &s.MetricsListen, "metrics_web_config": &s.MetricsWebConfig, "pprof": &s.Pprof,
		"log_format": &s.LogFormat, "transcripts": &s.Transcripts, "trap_listen": &s.TrapListen,
		"master_connections": &s.MasterConnections, "max_pillars": &s.MaxPillars, "max_logins": &s.MaxLogins,
		"shutdown_timeout": &s.ShutdownTimeout,
	}
	var errs []error
	for key, v := range settings.All() {
		field, known := fields[value.Str(key)]
		if !known {
			errs = append(errs, fmt.Errorf("saltgate:%s is not a setting; there are %s", value.Str(key), strings.Join(slices.Sorted(maps.Keys(fields)), ", ")))
		} else if want := assign(field, v); want != "" {
			errs = append(errs, fmt.Errorf("saltgate:%s must be %s, not %s", key, want, value.Repr(v)))
		}
	}
	for _, path := range s.LocalPaths {
		if !filepath.IsAbs(path) {
			errs = append(errs, fmt.Errorf("saltgate:local_paths must be absolute, not %q", path))
		}
	}
	return s, errors.Join(errs...)
}

// assign stores v in a field, or says what the field takes.
func assign(field any, v value.Value) (want string) {
	if v == nil {
		return ""
	}
	n, isNumber := number(v)
	_, isMapping := v.(*value.Dict)
	var ok bool
	switch field := field.(type) {
	case *bool:
		want = "True or False"
		*field, ok = v.(bool)
	case *int:
		want, ok, *field = "a number above 0", isNumber && n >= 1, int(n)
	case *time.Duration:
		want, ok, *field = "a number of seconds", isNumber && n >= 0, time.Duration(n*float64(time.Second))
	case *[]string:
		want, ok, *field = "a list", !isMapping, texts(v)
	case *string:
		want = "text"
		if v == false { // YAML's reading of `off`.
			v = "off"
		}
		*field, ok = v.(string)
	}
	if ok {
		return ""
	}
	return want
}
