package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
)

// isKeyword reports whether an argument belongs to the state system, not to the function.
func isKeyword(name string) bool {
	switch name {
	case "onlyif", "unless", "creates", "check_cmd", "cmd_opts_exclude", "retry", "failhard", "no_log", "fire_event",
		"saltenv", "test", "reload_grains", "reload_pillar":
		return true
	case "reload_modules", "force_reload_modules", "aggregate", "parallel":
		return true // There are no modules to reload, and the others only save time.
	}
	return compile.IsKeyword(name) || isUnsupported(name)
}

// isUnsupported reports whether Salt has a keyword for every state that we
// honour only where the function has such a parameter.
func isUnsupported(name string) bool {
	switch name {
	case "runas", "runas_password", "umask", "provider", "beacon":
		return true
	}
	return false
}

// refuse finds the arguments that cannot be honoured, before any state has run.
func (t Table) refuse(plan *compile.Plan) error {
	var faults compile.Errors
	for _, step := range plan.Steps {
		fn := t[step.Function()]
		if fn == nil || step.Trial {
			continue
		}
		var unknown []string
		for key, v := range step.Args.All() {
			name := value.Str(key)
			if !isKeyword(name) && !takes(fn, name) {
				unknown = append(unknown, "'"+name+"'")
			}
			if isUnsupported(name) && value.Truthy(v) && fn.Params.Index(name) < 0 {
				faults = append(faults, fmt.Sprintf("State '%s' in SLS '%s' has '%s', which saltgate does not support for %s; remove it", step.ID, step.SLS, name, step.Function()))
			}
			if name == "retry" {
				if _, err := readRetry(v); err != nil {
					faults = append(faults, fmt.Sprintf("The retry of state '%s' in SLS '%s' is not valid: %v", step.ID, step.SLS, err))
				}
			}
		}
		if unknown != nil && missing(fn, step.Chunk) == nil {
			return invalid(step.Function(), unknown)
		}
	}
	if faults != nil {
		return faults
	}
	return nil
}

// Check returns the compile.Errors that keep a chunk from being called.
func (t Table) Check(ctx context.Context, j *call.Job, c *compile.Chunk) error {
	if faults := t.check(ctx, j, turn{Chunk: c}); faults != nil {
		return faults
	}
	return nil
}

func (t Table) check(ctx context.Context, j *call.Job, c turn) (faults compile.Errors) {
	if _, isText := c.Name.(string); !isText {
		return compile.Errors{fmt.Sprintf("ID '%s' in SLS '%s' is not formed as a string, but is a %s", value.Str(c.Name), c.SLS, value.TypeName(c.Name))}
	}
	name := c.Function()
	fn := t[name]
	if c.reacting && !t.Watches(name) {
		name, fn = c.Module+".mod_watch", nil
	}
	if reason := whyNot(ctx, j, name, fn); reason != nil {
		if c.SLS != "" {
			return compile.Errors{fmt.Sprintf("State '%s' was not found in SLS '%s'", name, c.SLS), "Reason: " + reason.Error()}
		}
		faults = compile.Errors{fmt.Sprintf("Specified state '%s' was not found", name)}
		if lacking, ok := errors.AsType[*call.UnavailableError](reason); ok && lacking.Reason != "" {
			faults = append(faults, lacking.Reason)
		}
		return faults
	}
	return missing(fn, c.Chunk)
}

// whyNot says why a state function, which is nil if we lack it, cannot be used.
func whyNot(ctx context.Context, j *call.Job, name string, fn *state.Func) error {
	cfg := j.Minion.Config()
	switch off := cfg.Texts("disable_states"); {
	case fn == nil:
		return j.Unavailable(ctx, call.StatesDir, name)
	case slices.Contains(off, name) || slices.Contains(off, call.Module(name)):
		return &call.UnavailableError{Name: name, Reason: "It is listed in disable_states."}
	case fn.Uses != "" && !cfg.Allows(fn.Uses):
		return &call.UnavailableError{Name: name, Reason: "disable_modules or whitelist_modules rules out " + fn.Uses + "."}
	}
	return nil
}

// missing returns a fault for each parameter that a chunk must give, and does not.
func missing(fn *state.Func, c *compile.Chunk) (faults compile.Errors) {
	for _, p := range fn.Params[1:] {
		if p.Named() && !p.Optional && !c.Args.Has(p.Name) {
			faults = append(faults, fmt.Sprintf("Missing parameter %s for state %s", p.Name, c.Function()))
		}
	}
	return faults
}

// takes reports whether an argument goes to the function.
func takes(fn *state.Func, name string) bool {
	return fn.Params.Index(name) >= 0 || fn.Params.HasKeywords() && !isKeyword(name)
}

// invalid is Salt's error for arguments that a function does not have.
func invalid(function string, quoted []string) error {
	last := len(quoted) - 1
	if last == 0 {
		return call.Invalid("%s is an invalid keyword argument for '%s'", quoted[0], function)
	}
	return call.Invalid("%s and %s are invalid keyword arguments for '%s'", strings.Join(quoted[:last], ", "), quoted[last], function)
}

// keywordsFor returns a private copy of the arguments that go to the function.
func keywordsFor(fn *state.Func, c *compile.Chunk) *value.Dict {
	keywords := value.NewDict(c.Args.Len() + 1)
	keywords.Set("name", c.Name)
	for key, v := range c.Args.All() {
		if name := value.Str(key); takes(fn, name) {
			keywords.Set(name, value.Copy(v))
		}
	}
	return keywords
}
