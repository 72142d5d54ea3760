package compile

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/render"
	"saltgate/proxy/state/top"
)

const (
	// maxIncludeDepth is how deeply SLS files may include each other.
	maxIncludeDepth = 200
	// firstAutoOrder is the order given to the first state that has none.
	firstAutoOrder = 10000
)

// loader gathers SLS files into high data.
type loader struct {
	*Tree
	selection top.Selection
	high      *value.Dict
	faults    Errors
	// done holds each file that was taken, as "env:sls".
	done map[string]bool
	// includers are the files that led to the current one, outermost first.
	includers []string
	nextOrder int
}

// Load renders the selected files and all that they include, and returns their
// high data, as state.show_sls shows it. Faults in the tree come as Errors.
func (t *Tree) Load(ctx context.Context, selection top.Selection) (*value.Dict, error) {
	l := t.loader(selection)
	for _, group := range selection {
		known, err := t.hasEnv(ctx, group.Env)
		if err != nil {
			return nil, err
		}
		for _, pattern := range group.Names {
			if !known {
				l.faults.add("No matching salt environment for environment '%s' found", group.Env)
			}
			err := l.takeAll(ctx, group.Env, pattern, func(sls string) {
				l.faults.add("No matching sls found for '%s' in env '%s'", sls, group.Env)
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return l.high, l.faults.orNil()
}

// LoadFile is Load for one file that the caller has read.
func (t *Tree) LoadFile(ctx context.Context, file render.Template) (*value.Dict, error) {
	l := t.loader(nil)
	if err := l.take(ctx, file); err != nil {
		return nil, err
	}
	return l.high, l.faults.orNil()
}

func (t *Tree) loader(selection top.Selection) *loader {
	return &loader{Tree: t, selection: selection, high: value.NewDict(0), done: map[string]bool{}, nextOrder: firstAutoOrder}
}

// takeAll takes each file that a name or glob stands for, unless it has been taken.
func (l *loader) takeAll(ctx context.Context, env, pattern string, missing func(sls string)) error {
	names, err := l.expand(ctx, env, pattern)
	if err != nil {
		return err
	}
	for _, sls := range names {
		if l.done[env+":"+sls] {
			continue
		}
		file, err := l.find(ctx, env, sls)
		if errors.Is(err, fs.ErrNotExist) {
			missing(sls)
			continue
		}
		if err == nil {
			err = l.take(ctx, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take adds a file's states, then those of its includes. The includes are
// numbered first, and so run first.
func (l *loader) take(ctx context.Context, file render.Template) error {
	l.done[file.Env+":"+file.SLS] = true
	rendered, err := render.Data(ctx, l.job, file)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		l.faults.add("Rendering SLS '%s:%s' failed: %v", file.Env, file.SLS, err)
		return nil
	}
	data, ok := rendered.(*value.Dict)
	if !ok {
		if value.Truthy(rendered) {
			l.faults.add("SLS %s does not render to a dictionary", file.SLS)
			if len(l.includers) == 0 {
				l.faults.add("Error when rendering state with contents: %s", value.Str(rendered))
			}
		}
		return nil
	}
	var includes []value.Value
	var bodies []*value.Dict
	for key, v := range data.All() {
		switch key {
		case "include":
			if includes = l.list(v, "Include", file); v == nil {
				l.takeState(key, v, file) // Salt also reports it as an ID
			}
		case "exclude":
			l.gather(excludeKey, l.list(v, "Exclude", file)...)
		case "extend":
			l.takeExtend(v, file)
		default:
			bodies = append(bodies, l.takeState(key, v, file))
		}
	}
	for _, entry := range includes {
		if err := l.include(ctx, entry, file); err != nil {
			return err
		}
	}
	if auto := l.Setting("state_auto_order"); auto == nil || value.Truthy(auto) {
		for _, body := range bodies {
			l.number(body)
		}
	}
	return nil
}

func (l *loader) list(v value.Value, what string, file render.Template) []value.Value {
	items, ok := value.Items(v)
	if !ok {
		l.faults.add("%s Declaration in SLS %s is not formed as a list", what, file.SLS)
	}
	return items
}

// gather appends to one of high data's own lists.
func (l *loader) gather(key string, items ...value.Value) {
	if !l.high.Has(key) {
		l.high.Set(key, value.NewList())
	}
	l.high.At(key).(*value.List).Append(items...)
}

func (l *loader) takeExtend(v value.Value, file render.Template) {
	extensions, ok := v.(*value.Dict)
	if !ok {
		l.faults.add("Extension value in SLS '%s' is not a dictionary", file.SLS)
	}
	for id, v := range extensions.All() {
		if body, ok := v.(*value.Dict); ok {
			l.gather(extendKey, value.DictOf(id, l.normalise(id, body, file)))
		} else {
			l.faults.add("Extension name '%s' in SLS '%s' is not a dictionary", value.Str(id), file.SLS)
		}
	}
}

// takeState adds one ID, and returns its body; nil if it has none.
func (l *loader) takeState(id, v value.Value, file render.Template) *value.Dict {
	body := asBody(v)
	if body == nil || id == extendKey || id == excludeKey {
		l.faults.add("ID %s in SLS %s is not a dictionary", value.Str(id), file.SLS)
		return nil
	}
	body = l.normalise(id, body, file)
	if len(l.includers) > 0 {
		from := value.ListOf(l.includers)
		slices.Reverse(from.Items)
		body.Set(includedKey, from)
	}
	if earlier, taken := l.high.Get(id); taken {
		other := earlier.(*value.Dict)
		l.faults.add("Detected conflicting IDs, SLS IDs need to be globally unique.\n    The conflicting ID is '%s' and is found in SLS '%s:%s' and SLS '%s:%s'",
			value.Str(id), text(other.At(envKey)), text(other.At(slsKey)), file.Env, file.SLS)
	}
	l.high.Set(id, body)
	return body
}

// normalise returns a body of its own with "module.function: [args]" written as
// "module: [args, function]", and its origin. YAML aliases may share the original.
func (l *loader) normalise(id value.Value, body *value.Dict, file render.Template) *value.Dict {
	own := value.NewDict(body.Len() + 2)
	for key, v := range body.All() {
		if items, isList := value.Items(v); isList && !isPrivate(key) {
			list := value.NewList(append(make([]value.Value, 0, len(items)+2), items...)...)
			if module, fun, dotted := strings.Cut(text(key), "."); dotted {
				key = module
				list.Append(fun)
			}
			if own.Has(key) {
				l.faults.add("ID '%s' in SLS '%s' contains multiple state declarations of the same type", value.Str(id), file.SLS)
			}
			v = list
		}
		own.Set(key, v)
	}
	if !own.Has(slsKey) {
		own.Set(slsKey, file.SLS)
	}
	if !own.Has(envKey) {
		own.Set(envKey, file.Env)
	}
	return own
}

// number gives the next order to each declaration that has none.
func (l *loader) number(body *value.Dict) {
	for key, v := range body.All() {
		list, ok := v.(*value.List)
		if !ok || isPrivate(key) {
			continue
		}
		ordered := slices.ContainsFunc(list.Items, func(item value.Value) bool {
			arg, _ := item.(*value.Dict)
			return arg.Has("order")
		})
		if !ordered {
			list.Append(value.DictOf("order", l.nextOrder))
			l.nextOrder++
		}
	}
}
