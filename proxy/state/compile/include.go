package compile

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/render"
)

// anyEnv stands, in an include, for whichever selected environment has the file.
const anyEnv = "_xenv"

// include takes one entry of a file's include list: a name, or {env: name}.
func (l *loader) include(ctx context.Context, entry value.Value, from render.Template) error {
	env := from.Env
	if pair, ok := entry.(*value.Dict); ok && pair.Len() == 1 {
		for key, name := range pair.All() {
			env, entry = value.Str(key), name
		}
	}
	written, ok := entry.(string)
	if !ok {
		l.faults.add("Badly formatted include %s found in include in SLS '%s:%s'", value.Str(entry), from.Env, from.SLS)
		return nil
	}
	name, ok := absolute(written, from)
	if !ok {
		l.faults.add("Attempted relative include of '%s' within SLS '%s:%s' goes beyond top level package ", written, from.Env, from.SLS)
		return nil
	}
	if len(l.includers) >= maxIncludeDepth {
		l.faults.add("SLS '%s:%s' is included past the limit of %d levels", env, name, maxIncludeDepth)
		return nil
	}
	env, err := l.includeEnv(ctx, env, name, from)
	if env == "" || err != nil {
		return err
	}
	l.includers = append(l.includers, from.SLS)
	defer func() { l.includers = l.includers[:len(l.includers)-1] }()
	return l.takeAll(ctx, env, name, func(sls string) {
		if l.selection.Has(env) {
			l.faults.add("Specified SLS %s in saltenv %s is not available on the salt master or through a configured fileserver", sls, env)
		} else {
			l.unknownInclude(env, sls, env)
		}
	})
}

// absolute resolves a name that starts with dots against the file that has it.
func absolute(name string, from render.Template) (string, bool) {
	rest := strings.TrimLeft(name, ".")
	up := len(name) - len(rest)
	if up == 0 {
		return name, true
	}
	parts := strings.Split(from.SLS, ".")
	if strings.HasSuffix(from.Path, "/init.sls") && parts[len(parts)-1] != "init" {
		parts = append(parts, "init")
	}
	if up > len(parts) {
		return "", false
	}
	return strings.Join(append(parts[:len(parts)-up], rest), "."), true
}

// includeEnv returns the environment to include from, or "" after noting a fault.
func (l *loader) includeEnv(ctx context.Context, env, name string, from render.Template) (string, error) {
	switch env {
	case from.Env:
		return env, nil
	case anyEnv:
		return l.searchEnvs(ctx, name, from.Env)
	}
	known, err := l.hasEnv(ctx, env)
	if !known {
		l.faults.add("Nonexistent saltenv '%s' found in include of '%s' within SLS '%s:%s'", env, name, from.Env, from.SLS)
		env = ""
	}
	return env, err
}

func (l *loader) searchEnvs(ctx context.Context, name, own string) (string, error) {
	var searched, found []string
	for _, group := range l.selection {
		searched = append(searched, group.Env)
		names, err := l.expand(ctx, group.Env, name)
		if err == nil {
			_, err = l.find(ctx, group.Env, names[0])
		}
		if err == nil {
			found = append(found, group.Env)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	switch {
	case slices.Contains(found, own):
		return own, nil
	case len(found) == 1:
		return found[0], nil
	case len(found) == 0:
		l.unknownInclude(anyEnv, name, strings.Join(searched, ", "))
	default:
		l.faults.add("Ambiguous include: Specified SLS %s: %s is available on the salt master in multiple available saltenvs: %s", anyEnv, name, strings.Join(found, ", "))
	}
	return "", nil
}

func (l *loader) unknownInclude(env, name, searched string) {
	l.faults.add("Unknown include: Specified SLS %s: %s is not available on the salt master in saltenv(s): %s ", env, name, searched)
}
