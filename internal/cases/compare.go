package cases

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

const runNumber = "__run_num__"

// volatile reports the keys that differ from run to run, or are Salt's own business.
func volatile(key string) bool {
	return slices.Contains([]string{"start_time", "duration", "__state_ran__", "__saltfunc__", "skip_watch"}, key)
}

// check compares an answer with what a step expects.
func check(step *value.Dict, answer Answer) error {
	want := step.Sub("expected")
	for _, text := range listOf[string](step.At("contains")) {
		if !mentions(answer.Return, text) {
			return fmt.Errorf("the return lacks %q: %s", text, value.Repr(answer.Return))
		}
	}
	ignored := listOf[string](step.At("ignore"))
	got := recorded(answer.Return, func(key string) bool { return volatile(key) || slices.Contains(ignored, key) })
	if step.Has("only") {
		parts := value.NewDict(0)
		for _, path := range listOf[string](step.At("only")) {
			if part, found := value.Lookup(got, path, "/"); found {
				parts.Set(path, part)
			}
		}
		got = parts
	}
	if want.Has("type") && value.TypeName(got) != want.At("type") {
		return fmt.Errorf("the return is no %s: %s", want.At("type"), value.Repr(got))
	}
	if want.Has("return") {
		if err := differ("return", got, want.At("return"), value.Truthy(step.At("ordered"))); err != nil {
			return err
		}
	}
	if answer.Out == "nested" {
		answer.Out = ""
	}
	out, _ := want.At("out").(string)
	if answer.Retcode != want.At("retcode") || answer.Out != out || answer.Success != nil && answer.Success != want.At("success") {
		return fmt.Errorf("retcode, success and out are %d, %v and %q; want %v, %v and %q",
			answer.Retcode, answer.Success, answer.Out, want.At("retcode"), want.At("success"), out)
	}
	return nil
}

func checkEvent(step *value.Dict, data value.Value) error {
	got := recorded(data, func(key string) bool { return volatile(key) || strings.HasPrefix(key, "__pub_") })
	return differ("event", got, step.Sub("expected").At("event"), false)
}

// rebuilt copies v. It passes each dict's copy, and each other leaf, through edit.
func rebuilt(v value.Value, edit func(value.Value) value.Value) value.Value {
	v = value.Plain(v)
	if items, ok := value.Items(v); ok {
		list := value.NewList()
		for _, item := range items {
			list.Append(rebuilt(item, edit))
		}
		return list
	}
	if dict, ok := v.(*value.Dict); ok {
		copied := value.NewDict(dict.Len())
		for key, val := range dict.All() {
			copied.Set(key, rebuilt(val, edit))
		}
		v = copied
	}
	return edit(v)
}

func replaced(v value.Value, old, text string) value.Value {
	return rebuilt(v, func(v value.Value) value.Value {
		if s, ok := v.(string); ok {
			return strings.ReplaceAll(s, old, text)
		}
		return v
	})
}

// recorded puts v in the form that the files hold, without the keys to drop.
func recorded(v value.Value, drop func(key string) bool) value.Value {
	numbered := map[int][]*value.Dict{}
	v = rebuilt(v, func(v value.Value) value.Value {
		dict, ok := v.(*value.Dict)
		if !ok {
			return v
		}
		kept := value.NewDict(dict.Len())
		for key, val := range dict.All() {
			name, isText := value.Plain(key).(string)
			if !isText {
				text, _ := pyjson.Dumps(key, pyjson.Options{}) // One that JSON lacks then matches no case.
				name = "=" + text
			}
			if !drop(name) {
				kept.Set(name, val)
			}
		}
		if number, ok := kept.At(runNumber).(int); ok {
			numbered[number] = append(numbered[number], kept)
		}
		return kept
	})
	for rank, number := range slices.Sorted(maps.Keys(numbered)) {
		for _, dict := range numbered[number] {
			dict.Set(runNumber, rank)
		}
	}
	return v
}

// mentions reports whether text occurs in any key or leaf of v.
func mentions(v value.Value, text string) (found bool) {
	rebuilt(v, func(v value.Value) value.Value {
		parts := []value.Value{v}
		if dict, ok := v.(*value.Dict); ok {
			parts = dict.Keys()
		}
		found = found || slices.ContainsFunc(parts, func(part value.Value) bool { return strings.Contains(value.Str(part), text) })
		return v
	})
	return found
}

// differ names the first place where two values differ, types included.
func differ(path string, got, want value.Value, ordered bool) error {
	mismatch := func() error { return fmt.Errorf("%s\n got: %s\nwant: %s", path, value.Repr(got), value.Repr(want)) }
	if value.TypeName(got) != value.TypeName(want) {
		return mismatch()
	}
	switch want := want.(type) {
	case *value.Dict:
		got := got.(*value.Dict)
		if got.Len() != want.Len() || ordered && !slices.Equal(got.Keys(), want.Keys()) {
			return mismatch()
		}
		for key, wanted := range want.All() {
			val, present := got.Get(key)
			if !present {
				return mismatch()
			}
			if err := differ(path+"/"+value.Str(key), val, wanted, ordered); err != nil {
				return err
			}
		}
	case *value.List:
		got := got.(*value.List)
		if len(got.Items) != len(want.Items) {
			return mismatch()
		}
		for i, wanted := range want.Items {
			if err := differ(fmt.Sprint(path, "/", i), got.Items[i], wanted, ordered); err != nil {
				return err
			}
		}
	default:
		if value.Repr(got) != value.Repr(want) {
			return mismatch()
		}
	}
	return nil
}
