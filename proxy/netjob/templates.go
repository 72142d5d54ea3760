package netjob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/render"
)

// Templates are the templates of one change, and their variables.
type Templates struct {
	// Source is a template's text. If it is empty, Names are rendered and joined.
	Source string
	Names  []string
	// Engine must be jinja. Env is empty for the job's.
	Engine, Env string
	// Context is laid over Defaults.
	Defaults, Context *value.Dict
}

// Render returns the configuration.
func (t Templates) Render(ctx context.Context, j *call.Job) (string, error) {
	if t.Engine != "jinja" {
		return "", fmt.Errorf("Invalid templating engine! Choose between: jinja (%s is not supported)", t.Engine)
	}
	variables := t.Defaults.Clone()
	variables.Update(t.Context)
	if t.Source != "" || len(t.Names) == 0 {
		return renderOne(ctx, j, render.Template{Source: t.Source, Env: t.Env, Context: variables})
	}
	var config strings.Builder
	for _, name := range t.Names {
		template, err := render.Fetch(ctx, j, name, t.Env)
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("Source file %s not found in saltenv '%s'", name, template.Env)
		} else if err != nil {
			return "", err
		}
		template.Context = value.DictOf("source", name)
		template.Context.Update(variables)
		text, err := renderOne(ctx, j, template)
		if err != nil {
			return "", err
		}
		// Without a break, one template's last command would run into the next one's first.
		if config.Len() > 0 && !strings.HasSuffix(config.String(), "\n") {
			config.WriteByte('\n')
		}
		config.WriteString(text)
	}
	return config.String(), nil
}

func renderOne(ctx context.Context, j *call.Job, template render.Template) (string, error) {
	text, err := render.Text(ctx, j, template)
	if err != nil {
		return "", err
	}
	return cleanText(text)
}
