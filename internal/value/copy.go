package value

// Copy is Python's copy.deepcopy: no list or dict of v is part of the result,
// and one that v holds twice is copied once.
func Copy(v Value) Value { return copies{}.of(v, 0) }

// Copy is the deep copy of a dict. That of nil is an empty dict.
func (d *Dict) Copy() *Dict { return Copy(d).(*Dict) }

// copies maps each container seen to its copy.
type copies map[any]Value

// tupleID tells tuples apart by where their elements are.
type tupleID struct {
	first  *Value
	length int
}

func (c copies) of(v Value, depth int) Value {
	switch src := v.(type) {
	case *Dict:
		if done, ok := c[src]; ok {
			return done
		}
		dst := src.Clone()
		c[src] = dst
		for i, val := range dst.vals {
			dst.vals[i] = c.of(val, deeper(depth))
		}
		return dst
	case *List:
		if done, ok := c[src]; ok {
			return done
		}
		dst := &List{}
		c[src] = dst
		dst.Items = c.items(src.Items, depth)
		return dst
	case Tuple:
		if len(src) == 0 {
			return v
		}
		id := tupleID{&src[0], len(src)}
		if _, ok := c[id]; !ok {
			c[id] = Tuple(c.items(src, depth))
		}
		return c[id]
	}
	return v
}

func (c copies) items(src []Value, depth int) []Value {
	dst := make([]Value, len(src))
	for i, item := range src {
		dst[i] = c.of(item, deeper(depth))
	}
	return dst
}
