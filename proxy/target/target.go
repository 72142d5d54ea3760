// Package target decides which minions a target expression selects. A target is
// compiled once for a job and then tried on each minion.
package target

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"

	"saltgate/internal/ipaddr"
	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

const defaultDelimiter = ":"

// Options are the settings that a target is read with.
type Options struct {
	// Delimiter separates the keys of a grain or pillar target; ":" if empty.
	// Words of a compound target carry their own.
	Delimiter string
	// Nodegroups maps names to compound targets, each a text or a list of words.
	Nodegroups *value.Dict
}

// Subject is the minion that a target is tried on. Matching only reads it.
type Subject struct {
	ID             string
	Grains, Pillar *value.Dict
}

// Target is a compiled expression. It is safe for concurrent use.
type Target struct {
	test    predicate
	failure atomic.Pointer[error]
}

// A predicate panics with a value.Fault if it cannot tell, so that no
// enclosing "not" turns a failure into a match.
type predicate func(Subject) bool

func never(Subject) bool { return false }

// Compile reads tgt as a target of the given kind, Salt's tgt_type; "" is glob.
// A target that does not compile selects nobody. The error for a kind that we
// lack, such as range, is errors.ErrUnsupported.
func Compile(tgt value.Value, kind string, opts Options) (*Target, error) {
	if opts.Delimiter == "" {
		opts.Delimiter = defaultDelimiter
	}
	test, err := compile(value.Plain(tgt), kind, opts)
	if err != nil {
		return nil, fmt.Errorf("invalid target: %w", err)
	}
	return &Target{test: test}, nil
}

// Match reports whether the target selects s. Once a match has run into a
// limit, the target selects nobody more, and Err says why.
func (t *Target) Match(s Subject) bool {
	if t.failure.Load() != nil {
		return false
	}
	matched, err := t.try(s)
	if err != nil {
		t.failure.Store(new(err))
	}
	return matched
}

func (t *Target) try(s Subject) (matched bool, err error) {
	defer value.Recover(&err)
	return t.test(s), nil
}

// Err returns what made Match give up, if anything did.
func (t *Target) Err() error {
	if err := t.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func compile(tgt value.Value, kind string, opts Options) (predicate, error) {
	switch kind {
	case "list":
		return list(tgt)
	case "compound", "compound_pillar_exact":
		return compound(tgt, opts.Nodegroups, kind == "compound_pillar_exact")
	}
	text, ok := tgt.(string)
	if !ok {
		return nil, fmt.Errorf("expected text, got %s", value.TypeName(tgt))
	}
	switch kind {
	case "", "glob":
		glob := pyre.CompileGlob(text)
		return func(s Subject) bool { return glob.Match(s.ID) }, nil
	case "pcre":
		re, err := pyre.Compile(text, 0)
		return func(s Subject) bool { return matchesStart(re, s.ID) }, err
	case "grain", "grain_pcre":
		path, err := compilePath(text, opts.Delimiter, strings.TrimPrefix(kind, "grain"))
		return func(s Subject) bool { return path.match(s.Grains) }, err
	case "pillar", "pillar_pcre", "pillar_exact":
		path, err := compilePath(text, opts.Delimiter, strings.TrimPrefix(kind, "pillar"))
		return func(s Subject) bool { return path.match(s.Pillar) }, err
	case "ipcidr":
		return ipcidr(text), nil
	case "nodegroup":
		return compound(value.Tuple{"N@" + text}, opts.Nodegroups, false)
	case "managing_minion":
		return func(s Subject) bool { return s.ID == text }, nil
	case "resource":
		return never, nil // no minion here manages resources
	}
	return nil, fmt.Errorf("the target type '%s' is not supported: %w", kind, errors.ErrUnsupported)
}

func matchesStart(re *pyre.Regexp, text string) bool {
	m, err := re.Match(text)
	if err != nil {
		panic(value.Fault(err.Error()))
	}
	return m != nil
}

func list(tgt value.Value) (predicate, error) {
	var items []value.Value
	switch tgt := tgt.(type) {
	case string:
		items = value.ListOf(strings.Split(tgt, ",")).Items
	case *value.Dict:
		items = tgt.Keys()
	default:
		var ok bool
		if items, ok = value.Items(tgt); !ok {
			return nil, errors.New("expected a list of ids, got " + value.TypeName(tgt))
		}
	}
	ids := make(map[string]bool, len(items))
	for _, item := range items {
		if id, ok := item.(string); ok {
			ids[id] = true
		}
	}
	return func(s Subject) bool { return ids[s.ID] }, nil
}

// ipcidr looks for an address, or any address of a network, in the ipv4 or
// ipv6 grain. As in Salt, what is neither matches nothing.
func ipcidr(text string) predicate {
	network, err := ipaddr.ParseNetwork(text, true)
	if err != nil {
		return never
	}
	grain := "ipv6"
	if network.Addr().Is4() {
		grain = "ipv4"
	}
	inside := func(item value.Value) bool {
		text, _ := item.(string)
		addr, err := netip.ParseAddr(text)
		return err == nil && network.Contains(addr.WithZone(""))
	}
	return func(s Subject) bool {
		addresses := s.Grains.At(grain)
		if items, ok := value.Items(addresses); ok {
			return slices.ContainsFunc(items, inside)
		}
		return inside(addresses)
	}
}
