package top

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"saltgate/internal/value"
	"saltgate/proxy/target"
)

// Selection is SLS names or globs by environment, in the order that they apply.
type Selection []Group

// Group is the names selected from one environment.
type Group struct {
	Env   string
	Names []string
}

// Group returns the group of an environment, which it adds if there is none.
func (s *Selection) Group(env string) *Group {
	if !s.Has(env) {
		*s = append(*s, Group{Env: env})
	}
	return &(*s)[s.index(env)]
}

// Has reports whether the environment has a group.
func (s Selection) Has(env string) bool { return s.index(env) >= 0 }

func (s Selection) index(env string) int {
	return slices.IndexFunc(s, func(g Group) bool { return g.Env == env })
}

// Query says whom to select for.
type Query struct {
	Subject    target.Subject
	Nodegroups *value.Dict
	// Only limits the selection to the section of one environment, if set.
	Only string
	// Envs are the environments that an item such as "dev: name" may refer to.
	Envs []string
	// Log hears of malformed targets, which match nobody, as in Salt.
	Log *slog.Logger
}

// Select returns what the top files assign to a minion.
func (t Top) Select(q Query) (Selection, error) {
	var s Selection
	for env, rules := range t.sections.All() {
		if q.Only == "" || env == q.Only {
			if err := s.apply(q, value.Str(env), rules.(*value.Dict)); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (s *Selection) apply(q Query, env string, rules *value.Dict) error {
	for expression, list := range rules.All() {
		items, ok := value.Items(list)
		if !ok {
			items = []value.Value{list}
		}
		kind := "compound"
		for _, item := range items {
			if option, ok := item.(*value.Dict); ok && option.Has("match") {
				kind = value.Str(option.At("match"))
			}
		}
		tgt, err := target.Compile(value.Str(expression), kind, target.Options{Nodegroups: q.Nodegroups})
		switch {
		case err == nil && tgt.Match(q.Subject):
			if err := s.take(q, env, items); err != nil {
				return err
			}
		case err == nil:
			err = tgt.Err()
		case !errors.Is(err, errors.ErrUnsupported):
			q.Log.Warn("a malformed target in the top file matches nobody", "target", value.Str(expression), "saltenv", env, "error", err)
			continue
		}
		if err != nil {
			return fmt.Errorf("the target '%s' in saltenv '%s': %w", value.Str(expression), env, err)
		}
	}
	return nil
}

// take adds the items of a rule that matched.
func (s *Selection) take(q Query, env string, items []value.Value) error {
	add := func(env string, name value.Value) {
		group := s.Group(env)
		group.Names = append(group.Names, value.Str(name))
	}
	s.Group(env)
	for _, item := range items {
		option, ok := item.(*value.Dict)
		if !ok {
			add(env, item)
		}
		for key, v := range option.All() {
			if rules, ok := v.(*value.Dict); ok && key == "subfilter" {
				if err := s.apply(q, env, rules); err != nil {
					return err
				}
			} else if slices.Contains(q.Envs, value.Str(key)) {
				add(value.Str(key), v)
			}
		}
	}
	return nil
}
