package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"saltgate/internal/store"
	"saltgate/proxy/config"
)

// levels are Salt's names for the levels of a log.
var levels = map[string]slog.Level{
	"all": slog.LevelDebug, "garbage": slog.LevelDebug, "trace": slog.LevelDebug, "debug": slog.LevelDebug, "profile": slog.LevelInfo,
	"info": slog.LevelInfo, "warn": slog.LevelWarn, "warning": slog.LevelWarn, "error": slog.LevelError, "critical": slog.LevelError,
	"quiet": slog.LevelError + 1,
}

type logFlags struct{ level, file, fileLevel, format string }

func (f *logFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.level, "log-level", "l", "", "the `level` of the log: debug, info, warning (the default), error or quiet")
	flags.StringVar(&f.file, "log-file", "", "the log's `file`, besides standard error (default log_file, /var/log/salt/proxy)")
	flags.StringVar(&f.fileLevel, "log-file-level", "", "the `level` of the log's file")
	flags.StringVar(&f.format, "log-format", "", "the log's `format`: text (the default) or json")
}

// logger logs to standard error and to the log's file.
func (f *logFlags) logger(cfg *config.Config) (*slog.Logger, error) {
	format, level := cmp.Or(f.format, cfg.Saltgate.LogFormat), cmp.Or(f.level, cfg.Text("log_level"))
	console, err := newHandler(os.Stderr, format, level)
	if err != nil {
		return nil, err
	}
	if named := cmp.Or(f.file, cfg.Text("log_file")); strings.Contains(named, "://") {
		return nil, fmt.Errorf("log_file %s is not supported: name a file, or let systemd send standard error to syslog", named)
	}
	file := store.Log(filepath.Clean(cmp.Or(f.file, cfg.Path("log_file"))))
	kept, err := newHandler(file, format, cmp.Or(f.fileLevel, cfg.Text("log_level_logfile"), level))
	if err != nil {
		return nil, err
	}
	if _, err := file.Write(nil); err != nil {
		slog.New(console).Warn("logging to standard error only; set log_file to a file that this user can write", "error", err)
		return slog.New(console), nil
	}
	return slog.New(slog.NewMultiHandler(console, kept)), nil
}

func newHandler(w io.Writer, format, level string) (slog.Handler, error) {
	least, known := levels[strings.ToLower(level)]
	switch {
	case !known:
		return nil, fmt.Errorf("%q is no log level; use debug, info, warning, error or quiet", level)
	case format == "json":
		return slog.NewJSONHandler(w, &slog.HandlerOptions{Level: least}), nil
	case format == "text":
		return slog.NewTextHandler(w, &slog.HandlerOptions{Level: least}), nil
	}
	return nil, fmt.Errorf("%q is no log format; use text or json", format)
}
