package compile

import (
	"slices"
	"strings"

	"saltgate/internal/value"
)

// The keys that high data keeps for itself.
const (
	extendKey   = "__extend__"
	excludeKey  = "__exclude__"
	slsKey      = "__sls__"
	envKey      = "__env__"
	includedKey = "__sls_included_from__"
)

// block is all that is declared under one ID.
type block struct {
	id, sls, env string
	includedFrom []value.Value
	decls        []*decl
}

// decl is one module's declaration in a block.
type decl struct {
	*block
	module string
	funs   []string
	// args is the declaration's own, but the values in it may be shared.
	args *value.Dict
}

// declared is high data, read and checked.
type declared struct {
	blocks []*block
	byID   map[string]*block
	// byArg finds declarations by the text of any argument. It is nil until
	// needed, and after a change that it would not show.
	byArg      map[reference][]*decl
	extensions []*block
	exclusions exclusions
	faults     Errors
}

// Exclude adds SLS names, and items such as {id: ID}, to what high data leaves out.
func Exclude(high *value.Dict, items []value.Value) {
	if len(items) > 0 {
		earlier, _ := value.Items(high.At(excludeKey))
		high.Set(excludeKey, value.NewList(slices.Concat(earlier, items)...))
	}
}

// Verify returns the Errors in the form of high data, without following any requisite.
func Verify(high *value.Dict) error {
	d := declare(high)
	d.checkFunctions()
	return d.faults.orNil()
}

func declare(high *value.Dict) *declared {
	d := &declared{byID: make(map[string]*block, high.Len())}
	for id, v := range high.All() {
		items, _ := value.Items(v)
		switch {
		case id == excludeKey:
			d.exclusions = readExclusions(items, &d.faults)
		case id == extendKey:
			for _, item := range items {
				entry, _ := item.(*value.Dict)
				for id, body := range entry.All() {
					d.extensions = append(d.extensions, d.readBlock(id, body))
				}
			}
		case !isPrivate(id):
			b := d.readBlock(id, v)
			d.blocks, d.byID[b.id] = append(d.blocks, b), b
		}
	}
	return d
}

func isPrivate(key value.Value) bool { return strings.HasPrefix(text(key), "__") }

// asBody returns an ID's declarations, of which "module.function" is the short form, or nil.
func asBody(v value.Value) *value.Dict {
	if strings.Contains(text(v), ".") {
		return value.DictOf(v, value.NewList())
	}
	body, _ := v.(*value.Dict)
	return body
}

func (d *declared) readBlock(id, v value.Value) *block {
	body := asBody(v)
	b := &block{id: value.Str(id), sls: text(body.At(slsKey)), env: text(body.At(envKey))}
	b.includedFrom, _ = value.Items(body.At(includedKey))
	if _, ok := id.(string); !ok {
		d.faults.add("ID '%s' in SLS '%s' is not formed as a string, but is type %s. It may need to be quoted.", b.id, b.sls, value.TypeName(id))
	}
	if body == nil {
		d.faults.add("The type %s in %s is not formatted as a dictionary", b.id, value.Str(v))
	}
	for key, v := range body.All() {
		items, isList := value.Items(v)
		switch {
		case isPrivate(key):
		case v == nil:
			d.faults.add("ID '%s' in SLS '%s' contains a short declaration (%s) with a trailing colon. When not passing any arguments to a state, the colon must be omitted.", b.id, b.sls, value.Str(key))
		case !isList:
			d.faults.add("State '%s' in SLS '%s' is not formed as a list", b.id, b.sls)
		default:
			dc := d.readDecl(b, value.Str(key), items)
			if b.decl(dc.module) != nil {
				d.faults.add("ID '%s' in SLS '%s' contains multiple state declarations of the same type", b.id, b.sls)
			}
			b.decls = append(b.decls, dc)
		}
	}
	return b
}

func (d *declared) readDecl(b *block, key string, items []value.Value) *decl {
	module, fun, dotted := strings.Cut(key, ".")
	dc := &decl{block: b, module: module, args: value.NewDict(len(items))}
	if dotted {
		dc.funs = []string{fun}
	}
	for _, item := range items {
		switch item := item.(type) {
		case nil:
		case string:
			if dc.funs = append(dc.funs, item); strings.Contains(strings.TrimSpace(item), " ") {
				d.faults.add(`The function "%s" in state "%s" in SLS "%s" has whitespace, a function with whitespace is not supported, perhaps this is an argument that is missing a ":"`, item, b.id, b.sls)
			}
		case *value.Dict:
			for key, v := range item.All() {
				d.readArg(dc, value.Str(key), v, item.Len())
			}
		default:
			d.faults.add("An argument of state '%s' in SLS '%s' is a %s, not a 'key: value' pair", b.id, b.sls, value.TypeName(item))
		}
	}
	return dc
}

// readArg takes one argument, which shares its list item with siblings-1 others.
func (d *declared) readArg(dc *decl, key string, v value.Value, siblings int) {
	_, isList := value.Items(v)
	switch {
	case key == "names":
		if !isList {
			d.faults.add("The 'names' argument in state '%s' in SLS '%s' needs to be formed as a list", dc.id, dc.sls)
		}
		dc.append(key, v)
	case isRequisite(key):
		if d.checkRequisite(dc, key, v); siblings > 1 {
			d.faults.add("Multiple dictionaries defined in argument of state '%s' in SLS '%s'", dc.id, dc.sls)
		}
		dc.args.Set(key, v)
	case isInverse(key):
		// These may be left empty, or be one mapping of modules to names.
		if pairs, ok := v.(*value.Dict); ok {
			list := value.NewList()
			for module, name := range pairs.All() {
				list.Append(value.DictOf(module, name))
			}
			v = list
		}
		if v != nil {
			d.checkRequisite(dc, key, v)
			dc.append(key, v)
		}
	default:
		dc.args.Set(key, v)
	}
}

func (d *declared) checkRequisite(dc *decl, key string, v value.Value) {
	items, isList := value.Items(v)
	if !isList {
		d.faults.add("The %s statement in state '%s' in SLS '%s' needs to be formed as a list", key, dc.id, dc.sls)
	}
	for _, item := range items {
		module, name, ok := splitReference(item)
		stem, _, dotted := strings.Cut(module, ".")
		switch {
		case !ok:
			d.faults.add("Requisite declaration %s in state %s in SLS %s is not formed as a single key dictionary", value.Str(item), dc.id, dc.sls)
		case dotted && isInverse(key):
			d.faults.add("Invalid requisite in %s: %s for %s, in SLS '%s'. Requisites must not contain dots, did you mean '%s'?",
				strings.TrimSuffix(key, "_in"), module, value.Str(name), dc.sls, stem)
		case dotted:
			d.faults.add("Invalid requisite type '%s' in state '%s', in SLS '%s'. Requisite types must not contain dots, did you mean '%s'?", module, dc.id, dc.sls, stem)
		case value.Hashable(name) != nil:
			d.faults.add("Illegal requisite \"%s\" in SLS \"%s\", please check your syntax.\n", value.Str(name), dc.sls)
		}
	}
}

func (d *declared) checkFunctions() {
	for _, b := range d.blocks {
		for _, dc := range b.decls {
			if len(dc.funs) == 0 {
				d.faults.add("No function declared in state '%s' in SLS '%s'", b.id, b.sls)
			} else if len(dc.funs) > 1 {
				d.faults.add("Too many functions declared in state '%s' in SLS '%s'. Please choose one of the following: %s", b.id, b.sls, strings.Join(dc.funs, ", "))
			}
		}
	}
}

// decl returns the block's declaration for a module, or nil.
func (b *block) decl(module string) *decl {
	if b != nil {
		if i := slices.IndexFunc(b.decls, func(dc *decl) bool { return dc.module == module }); i >= 0 {
			return b.decls[i]
		}
	}
	return nil
}

// items returns the elements of an argument that is a list.
func (dc *decl) items(key string) []value.Value {
	items, _ := value.Items(dc.args.At(key))
	return items
}

// append adds a list's elements to an argument, leaving both lists as they were.
func (dc *decl) append(key string, list value.Value) {
	items, _ := value.Items(list)
	dc.args.Set(key, value.NewList(slices.Concat(dc.items(key), items)...))
}
