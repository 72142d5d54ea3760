package compile

import (
	"saltgate/internal/value"
)

// Chunk is one call of a state function: Salt's low data.
type Chunk struct {
	Module, Fun, ID string
	// Name is text, unless "names" listed something else.
	Name value.Value
	// SLS and Env are empty for a state that came from no file.
	SLS, Env string
	// Args is every other argument, keywords included. Its values may be shared.
	Args *value.Dict

	includedFrom []value.Value
	// position counts from 1 among the chunks of one "names", and is otherwise 0.
	position int
	// order is the chunk's place. Until settled, it lacks the position, and a negative one is still negative.
	order   float64
	settled bool
	// trial is the step that tries the chunk out, if another has it as a prereq.
	trial     *Step
	hasPrereq bool
}

// Function returns "module.function".
func (c *Chunk) Function() string { return c.Module + "." + c.Fun }

// IsPrereq reports whether another chunk has this one as a prereq.
func (c *Chunk) IsPrereq() bool { return c.trial != nil }

// Tag returns the key of the chunk's result.
func (c *Chunk) Tag() string {
	return c.Module + "_|-" + c.ID + "_|-" + value.Str(c.Name) + "_|-" + c.Fun
}

// Low returns the chunk as state.show_lowstate shows it.
func (c *Chunk) Low() *value.Dict {
	low := value.DictOf("state", c.Module, "name", c.Name)
	if c.SLS != "" {
		low.Set(slsKey, c.SLS)
		low.Set(envKey, c.Env)
	}
	if c.includedFrom != nil {
		low.Set(includedKey, value.NewList(c.includedFrom...))
	}
	low.Set("__id__", c.ID)
	low.Update(c.Args)
	if _, fraction := c.Args.At("order").(float64); fraction || c.position > 0 {
		low.Set("order", c.order)
	} else {
		low.Set("order", int(c.order))
	}
	low.Set("fun", c.Fun)
	if c.IsPrereq() {
		low.Set("__prereq__", true)
	}
	if c.hasPrereq {
		low.Set("__prerequiring__", true)
	}
	return low
}

// chunks returns a declaration's one chunk, or one for each of its names.
func (dc *decl) chunks(faults *Errors) []*Chunk {
	base := Chunk{Module: dc.module, Fun: dc.funs[0], ID: dc.id, Name: dc.id, SLS: dc.sls, Env: dc.env, Args: dc.args, includedFrom: dc.includedFrom}
	names := dc.items("names")
	if name, ok := dc.args.At("name").(string); ok {
		base.Name = name
	}
	for _, key := range []string{"name", "names", "state", "fun"} {
		dc.args.Delete(key)
	}
	if len(names) == 0 {
		return []*Chunk{&base}
	}
	var chunks []*Chunk
	seen := map[string]bool{}
	for _, entry := range names {
		written := value.Repr(entry)
		if seen[written] {
			continue
		}
		seen[written] = true
		c := base
		c.Name, c.Args, c.position = entry, base.Args.Clone(), len(chunks)+1
		if own, ok := entry.(*value.Dict); ok && !c.specialise(own) {
			faults.add("An entry of 'names' in state '%s' in SLS '%s' is neither a name nor one name with a list of arguments", dc.id, dc.sls)
		}
		chunks = append(chunks, &c)
	}
	return chunks
}

// specialise applies an entry {name: [arguments]} of "names", and reports whether it has that form.
func (c *Chunk) specialise(entry *value.Dict) bool {
	for name, list := range entry.All() {
		c.Name = name
		items, ok := value.Items(list)
		for _, item := range items {
			args, isDict := item.(*value.Dict)
			ok = ok && isDict
			c.Args.Update(args)
		}
		if renamed, given := c.Args.Delete("name"); given {
			c.Name = renamed
		}
		return ok && entry.Len() == 1
	}
	return false
}

// requireInsteadOfWatch is for a function that cannot react to a watched change.
func (c *Chunk) requireInsteadOfWatch() {
	for _, pair := range [][2]string{{"watch", "require"}, {"watch_any", "require_any"}} {
		if watched, ok := c.Args.Delete(pair[0]); ok {
			(&decl{args: c.Args}).append(pair[1], watched)
		}
	}
}
