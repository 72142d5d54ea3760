package compile

import (
	"slices"
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

// exclusions is what "exclude" takes out of a run.
type exclusions struct {
	sls []string
	ids map[string]bool
}

func readExclusions(items []value.Value, faults *Errors) exclusions {
	ex := exclusions{ids: map[string]bool{}}
	for _, item := range items {
		_, bare := item.(string)
		switch module, name, _ := splitReference(item); {
		case bare || module == slsModule:
			ex.sls = append(ex.sls, value.Str(name))
		case module == anyModule:
			ex.ids[value.Str(name)] = true
		default:
			faults.add("The exclusion %s is neither an SLS name, 'sls: NAME' nor 'id: ID'", value.Str(item))
		}
	}
	return ex
}

// exclude drops the excluded blocks.
func (d *declared) exclude() {
	excluded := map[string]bool{"": false}
	d.blocks = slices.DeleteFunc(d.blocks, func(b *block) bool {
		if _, known := excluded[b.sls]; !known {
			excluded[b.sls] = slices.ContainsFunc(d.exclusions.sls, func(glob string) bool { return pyre.Fnmatch(b.sls, glob) })
		}
		return excluded[b.sls] || d.exclusions.ids[b.id]
	})
}

// silenced reports whether a block's SLS is excluded by name, so that it changes no other state.
func (d *declared) silenced(b *block) bool { return slices.Contains(d.exclusions.sls, b.sls) }

// extend lays each extension over the block that it names.
func (d *declared) extend() {
	for _, ext := range d.extensions {
		if len(ext.decls) == 0 {
			continue
		}
		base := d.byID[ext.id]
		if base == nil {
			found := d.withArg(reference{ext.decls[0].module, ext.id})
			if len(found) != 1 {
				d.cannotExtend(ext.id, ext)
				continue
			}
			base = found[0].block
		}
		if d.silenced(ext) {
			continue
		}
		for _, more := range ext.decls {
			dc := base.decl(more.module)
			if dc == nil {
				more.block, base.decls = base, append(base.decls, more)
				continue
			}
			if len(more.funs) > 0 {
				dc.funs = more.funs
			}
			for key, v := range more.args.All() {
				dc.override(key.(string), v)
			}
		}
	}
	d.byArg = nil
}

// override sets an argument, but adds to a requisite.
func (dc *decl) override(key string, v value.Value) {
	if key == "name" {
		dc.args.Delete("names")
	}
	if isRequisite(key) {
		dc.append(key, v)
	} else {
		dc.args.Set(key, v)
	}
}

func (d *declared) cannotExtend(id string, by *block) {
	d.faults.add("Cannot extend ID '%[1]s' in '%[2]s:%[3]s'. It is not part of the high state.\n"+
		"This is likely due to a missing include statement or an incorrectly typed ID.\n"+
		"Ensure that a state with an ID of '%[1]s' is available\nin environment '%[2]s' and to SLS '%[3]s'", id, by.env, by.sls)
}

// withArg returns the declarations of a module that have an argument equal to
// the name. For any module only the argument "name" counts.
func (d *declared) withArg(ref reference) []*decl {
	if d.byArg != nil {
		return d.byArg[ref]
	}
	d.byArg = map[reference][]*decl{}
	add := func(ref reference, dc *decl) {
		if have := d.byArg[ref]; ref.name != "" && (len(have) == 0 || have[len(have)-1] != dc) {
			d.byArg[ref] = append(have, dc)
		}
	}
	for _, b := range d.blocks {
		for _, dc := range b.decls {
			add(reference{slsModule, b.sls}, dc)
			add(reference{anyModule, text(dc.args.At("name"))}, dc)
			for _, v := range dc.args.All() {
				add(reference{dc.module, text(v)}, dc)
			}
		}
	}
	return d.byArg[ref]
}

// lookUp returns the declarations that an inverse requisite refers to.
func (d *declared) lookUp(ref reference) []*decl {
	b := d.byID[ref.name]
	if dc := b.decl(ref.module); dc != nil {
		return []*decl{dc}
	}
	if ref.module != anyModule {
		return d.withArg(ref)
	}
	found := d.withArg(ref)
	if b != nil {
		found = b.decls
	}
	return found[:min(1, len(found))]
}

// edit is the arguments that other declarations give to one.
type edit struct {
	decl *decl
	key  string
}

// invert turns each require_in and its like into a requisite of the state that
// it names, and copies the arguments that use and use_in ask for. Every edit
// waits for the end, so that none sees another.
func (d *declared) invert() {
	var order []edit
	edits := map[edit]value.Value{}
	give := func(to *decl, key string, v value.Value) {
		e := edit{to, key}
		if _, begun := edits[e]; !begun {
			order, edits[e] = append(order, e), value.NewList()
		}
		if items, _ := value.Items(v); isRequisite(key) {
			edits[e].(*value.List).Append(items...)
		} else {
			edits[e] = v
		}
	}
	for _, b := range d.blocks {
		for _, dc := range b.decls {
			for key := range dc.args.All() {
				if keyword := key.(string); isInverse(keyword) && keyword != "listen_in" {
					d.invertOne(dc, keyword, give)
				}
			}
		}
	}
	for _, e := range order {
		e.decl.override(e.key, edits[e])
	}
}

func (d *declared) invertOne(dc *decl, keyword string, give func(to *decl, key string, v value.Value)) {
	for _, item := range dc.items(keyword) {
		ref := toReference(item)
		others := d.lookUp(ref)
		if !strings.HasPrefix(keyword, "use") && len(others) != 1 && ref.module != anyModule && ref.module != slsModule {
			d.cannotExtend(ref.name, dc.block)
		}
		for _, other := range others {
			switch {
			case keyword == "use":
				lend(other, dc, give)
			case keyword == "use_in":
				lend(dc, other, give)
			case !d.silenced(dc.block):
				give(other, strings.TrimSuffix(keyword, "_in"), value.Tuple{value.DictOf(dc.module, dc.id)})
			}
		}
	}
}

// lend gives a declaration the arguments of another that it lacks, except
// names and the plain requisites.
func lend(from, to *decl, give func(to *decl, key string, v value.Value)) {
	for key, v := range from.args.All() {
		switch name := key.(string); name {
		case "name", "names", "require", "watch", "prereq", "onfail", "onfail_stop", "onchanges":
		default:
			if !to.args.Has(name) && (!isInverse(name) || name == "listen_in") {
				give(to, name, v)
			}
		}
	}
}
