package filters

import (
	"slices"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

// combinatorics are zip and the functions of itertools.
func combinatorics() table {
	return table{
		"zip": filter(py.Sig("*args, **kwargs"), func(a py.Args) value.Value {
			return zip(a.Pos, false, keyword(a, "strict", false))
		}),
		"zip_longest": filter(py.Sig("*args, **kwargs"), func(a py.Args) value.Value {
			return zip(a.Pos, true, keyword(a, "fillvalue", nil))
		}),
		"compress": filter(py.Sig("data, selectors"), func(a py.Args) value.Value {
			var kept []value.Value
			for pair := range py.All(zip(a.Pos, false, false)) {
				if pair := pair.(value.Tuple); value.Truthy(pair[1]) {
					kept = append(kept, pair[0])
				}
			}
			return &py.Iterator{Type: "compress", Next: py.Over(kept)}
		}),
		"product": filter(py.Sig("*args, **kwargs"), product),
		"combinations": selection("combinations", py.Sig("iterable, r"), func(taken []int, i, left int) bool {
			return (len(taken) == 0 || i > taken[len(taken)-1]) && left >= 0
		}),
		"combinations_with_replacement": selection("combinations_with_replacement", py.Sig("iterable, r"), func(taken []int, i, _ int) bool {
			return len(taken) == 0 || i >= taken[len(taken)-1]
		}),
		"permutations": selection("permutations", py.Sig("iterable, r", nil), func(taken []int, i, _ int) bool {
			return !slices.Contains(taken, i)
		}),
	}
}

// keyword returns the one keyword argument that may follow *args.
func keyword(a py.Args, name string, missing value.Value) value.Value {
	for key, v := range a.Kw.All() {
		if key != name {
			panic(py.Errorf("unexpected keyword argument %s", value.Repr(key)))
		}
		missing = v
	}
	return missing
}

// zip ends with the shortest source, or the longest. The option is then
// Python's strict, or its fillvalue.
func zip(iterables []value.Value, longest bool, option value.Value) *py.Iterator {
	sources := make([]py.Next, len(iterables))
	for i, iterable := range iterables {
		sources[i] = py.Iter(iterable)
	}
	return &py.Iterator{Type: "zip", Next: func() (value.Value, bool) {
		row, ended := make(value.Tuple, len(sources)), 0
		for i, next := range sources {
			var ok bool
			if row[i], ok = next(); !ok {
				row[i] = option
				ended++
			}
		}
		if !longest && ended > 0 && ended < len(sources) && value.Truthy(option) {
			panic(py.Errorf("zip() arguments differ in length"))
		}
		return row, ended < len(sources) && (longest || ended == 0)
	}}
}

// maxTrials bounds the search for one filter's tuples.
const maxTrials = 20_000_000

// tuples lists each way to take one item from every pool that allowed accepts.
func tuples(name string, pools [][]value.Value, allowed func(taken []int, i int) bool) *py.Iterator {
	var all []value.Value
	trials := 0
	var extend func(taken []int)
	extend = func(taken []int) {
		if len(taken) == len(pools) {
			row := make(value.Tuple, len(taken))
			for place, i := range taken {
				row[place] = pools[place][i]
			}
			all = append(all, row)
			py.CheckItems(len(all) * len(row))
			return
		}
		for i := range pools[len(taken)] {
			if trials++; trials > maxTrials {
				panic(py.Errorf("%s went past the limit of %d steps", name, maxTrials))
			}
			if allowed(taken, i) {
				extend(append(taken, i))
			}
		}
	}
	extend(make([]int, 0, len(pools)))
	return &py.Iterator{Type: name, Next: py.Over(all)}
}

func repeated(pools [][]value.Value, times int) [][]value.Value {
	if times < 0 || times > value.MaxDepth || times*len(pools) > value.MaxDepth {
		panic(py.Errorf("a tuple's length must be from 0 to the limit of %d", value.MaxDepth))
	}
	return slices.Repeat(pools, times)
}

func product(a py.Args) value.Value {
	var pools [][]value.Value
	for i := range a.Pos {
		pools = append(pools, a.Items(i))
	}
	return tuples("product", repeated(pools, py.Index(keyword(a, "repeat", 1))), func([]int, int) bool { return true })
}

// selection draws r items of one pool. Its rule is also told how many items
// after i are left over, were the tuple completed with the very next ones.
func selection(name string, sig py.Signature, allowed func(taken []int, i, left int) bool) jinja.Filter {
	return filter(sig, func(a py.Args) value.Value {
		pool := a.Items(0)
		size := len(pool)
		if a.Pos[1] != nil {
			size = a.Int(1)
		}
		return tuples(name, repeated([][]value.Value{pool}, size), func(taken []int, i int) bool {
			return allowed(taken, i, len(pool)-i-(size-len(taken)))
		})
	})
}
