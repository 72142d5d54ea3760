package value

// Unshared returns a copy of v in which no list or dict occurs twice, so that
// changing what a YAML alias gave leaves its anchor alone. The caller bounds v.
func Unshared(v Value) Value {
	switch v := v.(type) {
	case *List:
		items := make([]Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = Unshared(item)
		}
		return NewList(items...)
	case *Dict:
		d := v.Clone()
		for i, val := range d.vals {
			d.vals[i] = Unshared(val)
		}
		return d
	}
	return v
}

// Deeper returns the depth of a container's elements, for walks in other
// packages. Past MaxDepth it panics with a Fault.
func Deeper(depth int) int { return deeper(depth) }
