package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/call"
)

// Text renders t as Jinja alone, whatever its first line says.
func Text(ctx context.Context, j *call.Job, t Template) (string, error) {
	source, err := prepare(ctx, j, &t)
	if err != nil {
		return "", err
	}
	text, err := (&renderer{job: j, Template: t}).render(ctx, source)
	return text, scrub(j, err)
}

// Data renders t through the pipeline that its shebang names, or else t.Renderer.
// A pipeline that ends in jinja gives a string.
func Data(ctx context.Context, j *call.Job, t Template) (value.Value, error) {
	source, err := prepare(ctx, j, &t)
	if err != nil {
		return nil, err
	}
	steps, err := pipeline(t, source, j.Opt)
	if err != nil {
		return nil, err
	}
	if len(steps) == 0 || strings.TrimSpace(source) == "" {
		return value.NewDict(0), nil
	}
	r := &renderer{job: j, Template: t, inPipeline: true}
	var result value.Value = source
	for _, step := range steps {
		text, ok := result.(string)
		if !ok {
			return nil, fmt.Errorf("the renderer '%s' needs text, but the one before it made a %s%s", step, value.TypeName(result), t.in())
		}
		if result, err = r.step(ctx, step, text); err != nil {
			return nil, scrub(j, err)
		}
	}
	// Jinja makes every line end in LF, and Salt gives a file that had CRLF its own back.
	if text, ok := result.(string); ok && strings.Contains(source, "\r\n") && !strings.Contains(text, "\r\n") {
		result = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return result, nil
}

// prepare waits for the device's facts, fills in t's environment, and returns its text.
func prepare(ctx context.Context, j *call.Job, t *Template) (string, error) {
	if err := j.Minion.Ready(ctx); err != nil {
		return "", err
	}
	t.Env = cmp.Or(t.Env, j.SaltEnv())
	return t.text()
}

// text returns the source without a byte-order mark, if it is UTF-8.
func (t Template) text() (string, error) {
	if utf8.ValidString(t.Source) {
		return strings.TrimPrefix(t.Source, "\ufeff"), nil
	}
	line := 1
	for text := range strings.Lines(t.Source) {
		if !utf8.ValidString(text) {
			break
		}
		line++
	}
	return "", fmt.Errorf("the text is not valid UTF-8, so save it in that encoding; line %d%s", line, t.in())
}

// name is what messages call the template. It is empty for a text that came in an argument.
func (t Template) name() string {
	if t.Path == "" || t.Local {
		return t.Path
	}
	return saltScheme + t.Path
}

// in is the end of a message about the template.
func (t Template) in() string {
	if t.Path == "" {
		return ""
	}
	return " in " + t.name()
}

// pipeline returns the names of the renderers that source goes through.
func pipeline(t Template, source string, opt Options) (steps []string, err error) {
	names := t.Renderer
	if names == "" {
		names = value.Str(opt("renderer"))
	}
	if t.Path == "" {
		source = strings.TrimSpace(source)
	}
	if line, _, _ := strings.Cut(source, "\n"); isShebang(line) {
		names = strings.TrimSpace(line[len("#!"):])
	}
	if format, old := strings.CutSuffix(names, "_jinja"); old {
		names = "jinja|" + format
	}
	allowed, _ := value.Items(opt("renderer_whitelist"))
	refused, _ := value.Items(opt("renderer_blacklist"))
	for part := range strings.SplitSeq(names, "|") {
		switch name, argument, _ := strings.Cut(strings.TrimSpace(part), " "); {
		case len(allowed) > 0 && !value.Contains(allowed, name) || value.Contains(refused, name):
		case !slices.Contains([]string{"jinja", "yaml", "json"}, name):
			return nil, fmt.Errorf("The renderer '%s' is not available%s: saltgate has jinja, yaml and json", name, t.in())
		case argument != "" && name == "jinja":
			return nil, fmt.Errorf("Unknown renderer option: %s%s", argument, t.in())
		default:
			steps = append(steps, name)
		}
	}
	return steps, nil
}

// isShebang reports whether a first line names renderers, and not an interpreter.
func isShebang(line string) bool {
	return strings.HasPrefix(line, "#!") && !strings.HasPrefix(line, "#!/")
}

func (r *renderer) step(ctx context.Context, name, text string) (data value.Value, err error) {
	switch name {
	case "jinja":
		r.rendered = true
		return r.render(ctx, text)
	case "yaml":
		if data, err = yaml.Load(text); !value.Truthy(data) {
			data = value.NewDict(0)
		}
	default:
		if strings.HasPrefix(text, "#!") {
			// The line's end stays, so that errors have the file's line numbers.
			_, rest, _ := strings.Cut(text, "\n")
			text = "\n" + rest
		}
		if strings.TrimSpace(text) == "" {
			return value.NewDict(0), nil
		}
		data, err = pyjson.Loads(text)
	}
	switch {
	case err == nil:
		return data, nil
	case r.rendered:
		return nil, fmt.Errorf("%w%s, counting the lines that Jinja made", err, r.in())
	}
	return nil, fmt.Errorf("%w%s", err, r.in())
}

// scrubbed is an error with the device's secrets masked. It hides its cause's
// type, since a failed rendering is not a missing file or a wrong argument of the job's.
type scrubbed struct {
	message string
	cause   error
}

func (e *scrubbed) Error() string { return e.message }

// Is lets callers tell that the job was stopped, or refused as a dry run.
func (e *scrubbed) Is(target error) bool {
	return slices.Contains([]error{context.Canceled, context.DeadlineExceeded, call.ErrDryRun}, target) && errors.Is(e.cause, target)
}

func scrub(j *call.Job, err error) error {
	if err == nil {
		return nil
	}
	return &scrubbed{j.Minion.Spec().Settings.Scrub(err.Error()), err}
}
