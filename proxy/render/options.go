package render

import (
	"fmt"
	"strings"

	"saltgate/internal/jinja/syntax"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Options returns one of Salt's options, or nil.
type Options func(name string) value.Value

// UseMasterOptions makes j's scope render as a state run does: with the
// master's renderer and Jinja options in place of the minion's.
func UseMasterOptions(j *call.Job, masterOpts *value.Dict) {
	overrides := value.DictOf(
		"renderer", "jinja|yaml", "jinja_env", value.NewDict(0), "jinja_sls_env", value.NewDict(0),
		"jinja_trim_blocks", false, "jinja_lstrip_blocks", false,
	)
	for _, name := range overrides.Keys() {
		if v, ok := masterOpts.Get(name); ok {
			overrides.Set(name, value.Copy(v))
		}
	}
	j.SetOpts(overrides)
}

// jinjaOptions returns how to read a source, and the source without a "#jinja2:" header.
func jinjaOptions(source string, isSLS bool, opt Options) (syntax.Options, string, error) {
	o, name := syntax.Defaults(), "jinja_env"
	if isSLS {
		name = "jinja_sls_env"
	}
	settings, _ := opt(name).(*value.Dict)
	if err := apply(&o, settings); err != nil {
		return o, "", fmt.Errorf("%s: %w", name, err)
	}
	o.TrimBlocks = o.TrimBlocks || value.Truthy(opt("jinja_trim_blocks"))
	o.LstripBlocks = o.LstripBlocks || value.Truthy(opt("jinja_lstrip_blocks"))
	settings, source = cutHeader(source)
	if err := apply(&o, settings); err != nil {
		return o, "", fmt.Errorf("#jinja2: %w", err)
	}
	if err := o.Check(); err != nil {
		return o, "", fmt.Errorf("%s: %w", name, err)
	}
	return o, source, nil
}

// cutHeader takes out the line of JSON with which a file sets its own options.
// As in Salt, a line that is not a JSON object is ordinary text.
func cutHeader(source string) (settings *value.Dict, rest string) {
	start := 0
	if isShebang(source) {
		start = strings.IndexByte(source, '\n') + 1
	}
	line, after, _ := strings.Cut(source[start:], "\n")
	if json, ok := strings.CutPrefix(line, "#jinja2:"); ok {
		parsed, _ := pyjson.Loads(json)
		if settings, ok = parsed.(*value.Dict); ok {
			return settings, source[:start] + after
		}
	}
	return nil, source
}

// apply sets the options that Salt passes on to Jinja. It has no use for other keys, nor has Salt.
func apply(o *syntax.Options, settings *value.Dict) error {
	if settings.Len() == 0 {
		return nil
	}
	flags := map[string]*bool{"trim_blocks": &o.TrimBlocks, "lstrip_blocks": &o.LstripBlocks, "keep_trailing_newline": &o.KeepTrailingNewline}
	texts := map[string]*string{
		"block_start_string": &o.BlockStart, "block_end_string": &o.BlockEnd,
		"variable_start_string": &o.VariableStart, "variable_end_string": &o.VariableEnd,
		"comment_start_string": &o.CommentStart, "comment_end_string": &o.CommentEnd,
		"line_statement_prefix": &o.LineStatement, "line_comment_prefix": &o.LineComment,
		"newline_sequence": &o.Newline,
	}
	for key, v := range settings.All() {
		name := strings.ToLower(value.Str(key))
		text, isText := v.(string)
		switch {
		case flags[name] != nil:
			*flags[name] = value.Truthy(v)
		case texts[name] == nil:
		case isText || v == nil:
			*texts[name] = text
		default:
			return fmt.Errorf("%s must be text, not %s", name, value.TypeName(v))
		}
	}
	return nil
}
