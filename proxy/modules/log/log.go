// Package log is Salt's log module, with which templates write to the minion's log.
package log

import (
	"context"
	"log/slog"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	at := func(name string, level slog.Level) call.Func {
		return call.Func{
			Name: "log." + name, Doc: "Log message at the level " + level.String() + ".", Params: call.Params{call.Any("message")},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				j.Log().Log(ctx, level, value.Str(a.Value("message")))
				return true, nil
			},
		}
	}
	return []call.Func{
		at("debug", slog.LevelDebug), at("info", slog.LevelInfo), at("warning", slog.LevelWarn),
		at("error", slog.LevelError), at("critical", slog.LevelError), at("exception", slog.LevelError),
	}
}
