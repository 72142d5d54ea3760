package netjob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/render"
)

// SaltEnv is the parameter for the environment of a function's files. As in
// Salt, it is base whichever environment the state is from; None is the job's.
func SaltEnv() call.Param { return call.Text("saltenv").Or("base") }

// ReadText returns the text at a salt:// URL, or at a local path that the minion may read.
func ReadText(ctx context.Context, j *call.Job, location, saltenv string) (string, error) {
	file, err := render.Fetch(ctx, j, location, saltenv)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is not available: %w", location, fs.ErrNotExist)
	}
	if err != nil {
		return "", err
	}
	text, err := cleanText(file.Source)
	if err != nil {
		return "", fmt.Errorf("%s: %w", location, err)
	}
	return text, nil
}

// TextOrFile returns the file that the parameter path names, or else the
// parameter text. The function must also have the parameter SaltEnv.
func TextOrFile(ctx context.Context, j *call.Job, a call.Args, text, path string) (string, error) {
	if location := a.Text(path); location != "" {
		return ReadText(ctx, j, location, a.Text("saltenv"))
	}
	if a.Value(text) == nil {
		return "", call.Invalid("give %s or %s", text, path)
	}
	return cleanText(a.Text(text))
}

// cleanText drops what a Windows editor adds, which a device would take for part of a command.
func cleanText(text string) (string, error) {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New("the text is not UTF-8; save it as UTF-8")
	}
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), nil
}

// Strings reads one text, or a list of them. what names them in an error.
func Strings(given value.Value, what string) ([]string, error) {
	items, isList := value.Items(given)
	if !isList && given != nil {
		items = []value.Value{given}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		text, err := call.Text(what).Convert(item)
		if err != nil {
			return nil, err
		}
		texts[i] = text.(string)
	}
	return texts, nil
}

// Setting returns a top-level option from the configuration, or else from the pillar, or nil.
func Setting(j *call.Job, name string) value.Value {
	if v := j.Opt(name); value.Truthy(v) {
		return v
	}
	return value.Copy(j.PillarAt(name))
}

// TextSetting returns the first that is set of an argument and Setting.
func TextSetting(j *call.Job, given, name string) string {
	if given != "" {
		return given
	}
	text, _ := Setting(j, name).(string)
	return text
}
