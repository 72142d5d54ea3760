package module

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// runNamed is the older syntax, in which the state's name is the function.
func runNamed(ctx context.Context, c *state.Call) (state.Result, error) {
	fn := c.Job.Funcs.Find(c.Name)
	if fn == nil {
		return state.Fail("Module function %s is not available%s", c.Name, whyMissing(ctx, c.Job, c.Name)), nil
	}
	// "test: True" in the state goes to a function that has a dry run of its own. It still cannot commit.
	ownDryRun := c.Given("test") && fn.Params.Index("test") >= 0
	if c.Test() && (!ownDryRun || value.Truthy(c.Job.Opt("test"))) {
		return state.Predict("Module function %s is set to execute", c.Name), nil
	}
	if ownDryRun {
		c.Keywords.Set("test", c.Value("test"))
	}
	positional, keywords, err := arrange(fn.Params, c.Keywords)
	if err != nil {
		return state.Result{}, err
	}
	returned, err := c.Job.Call(ctx, c.Name, positional, keywords)
	if err != nil {
		return state.Fail("Module function %s threw an exception. Exception: %v", c.Name, err), nil
	}
	res := state.Succeed("Module function %s executed", c.Name).With("ret", returned)
	res.Outcome = state.OutcomeOf(succeeded(returned))
	return res, nil
}

// arrange sorts a state's arguments into a call. A parameter whose name the
// state system uses is written with "m_" before it; Python's *args and **kwargs
// are filled by their own names, or by "args" and "kwargs".
func arrange(params call.Params, given *value.Dict) (positional []value.Value, keywords *value.Dict, err error) {
	keywords = value.NewDict(0)
	var missing []string
	for _, p := range params {
		written := p.Name
		if slices.Contains([]string{"name", "names", "fun", "state", "saltenv"}, written) {
			written = "m_" + written
		}
		isRest := call.Params{p}.HasRest()
		if isRest && !given.Has(written) {
			written = call.Rest.Name
		}
		v, ok := given.Delete(written)
		switch {
		case isRest && ok:
			rest, isList := value.Items(v)
			if !isList {
				return nil, nil, fmt.Errorf("'%s' must be a list.", written)
			}
			positional = append(inOrder(params, keywords), rest...)
		case !p.Named() && ok:
			if err := spread(keywords, written, v); err != nil {
				return nil, nil, err
			}
		case ok:
			keywords.Set(p.Name, v)
		case p.Named() && !p.Optional:
			missing = append(missing, written)
		}
	}
	if missing != nil {
		return nil, nil, fmt.Errorf("The following arguments are missing: %s", strings.Join(missing, " "))
	}
	// Many functions that have **kwargs in Salt name each keyword here.
	if more, ok := given.Delete(call.Keywords.Name); ok {
		if err := spread(keywords, call.Keywords.Name, more); err != nil {
			return nil, nil, err
		}
	}
	// Salt drops the rest. Here the function takes them, or says that it cannot.
	keywords.Update(given)
	return positional, keywords, nil
}

// spread adds to keywords the mapping that was given as the named argument.
func spread(keywords *value.Dict, name string, v value.Value) error {
	more, ok := v.(*value.Dict)
	if !ok {
		return fmt.Errorf("'%s' must be a dict.", name)
	}
	keywords.Update(more)
	return nil
}

// inOrder moves the arguments of the parameters before *args out of keywords.
func inOrder(params call.Params, keywords *value.Dict) (positional []value.Value) {
	for _, p := range params[:slices.IndexFunc(params, func(p call.Param) bool { return !p.Named() })] {
		v, ok := keywords.Delete(p.Name)
		if !ok {
			v = value.Copy(p.Default)
		}
		positional = append(positional, v)
	}
	return positional
}
