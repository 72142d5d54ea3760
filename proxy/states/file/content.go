package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/host"
	"saltgate/proxy/render"
	"saltgate/proxy/state"
)

// originOf returns the parameter that gives a file's content, or "" if none does.
func originOf(c *state.Call) (origin string, _ error) {
	for _, param := range []string{"contents", "contents_pillar", "contents_grains"} {
		if c.Value(param) == nil {
			continue
		}
		if origin != "" {
			return "", errors.New("Only one of 'contents', 'contents_pillar', and 'contents_grains' is permitted")
		}
		origin = param
	}
	switch {
	case !value.Truthy(c.Value("source")):
		return origin, nil
	case origin != "":
		return "", errors.New("'source' cannot be used in combination with 'contents', 'contents_pillar', or 'contents_grains'")
	}
	return "source", nil
}

// contentOf returns what the file should hold. A source's template also gets the variables in about.
func contentOf(ctx context.Context, c *state.Call, origin string, about *value.Dict) (_ string, err error) {
	var t render.Template
	variables := value.NewDict(0)
	switch origin {
	case "":
		return "", nil
	case "source":
		var source string
		if t, source, err = fetch(ctx, c); err != nil && c.Test() {
			return "", err
		} else if err != nil {
			return "", fmt.Errorf("Unable to manage file: %w", err)
		}
		variables = value.DictOf("source", source)
		variables.Update(about)
	default:
		if t.Source, err = inline(c, origin); err != nil {
			return "", err
		}
	}
	switch engine := c.Text("template"); engine {
	case "":
		return t.Source, nil
	case "jinja":
		variables.Update(c.Dict("defaults"))
		variables.Update(c.Dict("context"))
		t.Context = variables
		content, err := render.Text(ctx, c.Job, t)
		if err != nil {
			return "", fmt.Errorf("Unable to manage file: %w", err)
		}
		return content, nil
	default:
		return "", fmt.Errorf("Specified template format %s is not supported", engine)
	}
}

// fetch reads the first source that exists, on the master or on the file's own host.
func fetch(ctx context.Context, c *state.Call) (t render.Template, source string, err error) {
	for _, source = range state.Texts(state.ListOf(c.Value("source"))) {
		if name := strings.TrimPrefix(source, "file://"); path.IsAbs(name) {
			t = render.Template{}
			t.Source, err = host.Of(c.Job).ReadFile(ctx, name)
		} else if strings.HasPrefix(source, "salt://") {
			t, err = render.Fetch(ctx, c.Job, source, "")
		} else {
			err = errors.New("a source must be a salt:// URL or an absolute path")
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return t, source, err
		}
	}
	if _, several := value.Items(c.Value("source")); several {
		return t, "", errors.New("none of the specified sources were found")
	}
	return t, "", fmt.Errorf("Source file %s not found in saltenv '%s'", source, c.Job.SaltEnv())
}

// inline returns the content that the state, the pillar or the grains hold, as whole lines.
func inline(c *state.Call, origin string) (string, error) {
	given := c.Value(origin)
	if origin != "contents" {
		noun, data := "Pillar", c.Job.Pillar
		if origin == "contents_grains" {
			noun, data = "Grain", c.Job.Grains
		}
		var parts []value.Value
		for _, key := range state.Texts(state.ListOf(given)) {
			part, found := value.Lookup(data(), key, c.Text("contents_delimiter"))
			if !found || part == nil {
				return "", fmt.Errorf("%s %s does not exist", noun, key)
			}
			parts = append(parts, part)
		}
		if _, several := value.Items(given); several {
			given = strings.Join(state.Texts(parts), "\n")
		} else {
			given = parts[0]
		}
	}
	if !value.Truthy(given) && !c.Flag("allow_empty") {
		shown := "'contents'"
		if origin != "contents" {
			shown = origin + " " + value.Str(c.Value(origin))
		}
		return "", fmt.Errorf("%s value would result in empty contents. Set allow_empty to True to allow the managed file to be empty.", shown)
	}
	if raw, binary := given.(value.Bytes); binary {
		return string(raw), nil
	}
	var content strings.Builder
	for _, part := range state.Texts(state.ListOf(given)) {
		for line := range strings.Lines(part) {
			content.WriteString(strings.TrimRight(line, "\r\n") + "\n")
		}
	}
	if !c.Flag("contents_newline") {
		return strings.TrimRight(content.String(), "\n"), nil
	}
	return content.String(), nil
}
