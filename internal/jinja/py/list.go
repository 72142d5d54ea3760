package py

import (
	"math"
	"slices"

	"saltgate/internal/value"
)

func sequenceMethods() methods {
	return methods{
		"count": on("item, /", func(self Value, a Args) Value {
			count := 0
			for _, item := range Items(self) {
				if Equal(item, a.Pos[0]) {
					count++
				}
			}
			return count
		}),
		"index": on("item, start, stop, /", func(self Value, a Args) Value {
			items := Items(self)
			r := positions(len(items), a.Int(1), a.Int(2), nil)
			return r.Start + mustFind(items[r.Start:max(r.Start, r.Stop)], a.Pos[0], self)
		}, 0, math.MaxInt),
	}
}

func mustFind(items []Value, v, sequence Value) int {
	i := indexOf(items, v)
	if i < 0 {
		panic(Errorf("the value is not in the %s", value.TypeName(sequence)))
	}
	return i
}

func listMethods() methods {
	ms := sequenceMethods()
	ms["append"] = on("item, /", func(l *value.List, a Args) Value { return insert(l, len(l.Items), a.Pos[0]) })
	ms["extend"] = on("items, /", func(l *value.List, a Args) Value {
		items := a.Items(0)
		return insert(l, len(l.Items), items...)
	})
	ms["insert"] = on("index, item, /", func(l *value.List, a Args) Value {
		return insert(l, positions(len(l.Items), a.Int(0), nil, nil).Start, a.Pos[1])
	})
	ms["pop"] = on("index, /", func(l *value.List, a Args) Value {
		i, ok := position(a.Int(0), len(l.Items))
		if !ok {
			panic(Errorf("pop index out of range"))
		}
		return remove(l, i)
	}, -1)
	ms["remove"] = on("item, /", func(l *value.List, a Args) Value { remove(l, mustFind(l.Items, a.Pos[0], l)); return nil })
	ms["clear"] = on("", func(l *value.List, _ Args) Value { l.Items = nil; return nil })
	ms["copy"] = on("", func(l *value.List, _ Args) Value { return value.NewList(slices.Clone(l.Items)...) })
	ms["reverse"] = on("", func(l *value.List, _ Args) Value { slices.Reverse(l.Items); return nil })
	ms["sort"] = on("key, reverse", func(l *value.List, a Args) Value {
		var key func(Value) Value
		if a.Pos[0] != nil {
			key = func(item Value) Value { return Must(Call(a.Pos[0], Args{Pos: []Value{item}})) }
		}
		l.Items = Sorted(slices.Clone(l.Items), key, a.Int(1) != 0)
		return nil
	}, nil, false)
	return ms
}

func insert(l *value.List, i int, items ...Value) Value {
	CheckItems(len(l.Items) + len(items))
	l.Items = slices.Insert(l.Items, i, items...)
	return nil
}

func remove(l *value.List, i int) Value {
	item := l.Items[i]
	if i == 0 {
		// A list that is used as a queue must not be moved up each time.
		l.Items = l.Items[1:]
	} else {
		l.Items = slices.Delete(l.Items, i, i+1)
	}
	return item
}
