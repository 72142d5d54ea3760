package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"saltgate/internal/value"
)

const (
	maxWords   = 100_000
	maxNesting = 200
)

func isOperator(word string) bool {
	return word == "and" || word == "or" || word == "not" || word == "(" || word == ")"
}

func wordsOf(tgt value.Value) ([]string, error) {
	if text, ok := tgt.(string); ok {
		return strings.Fields(text), nil
	}
	items, ok := value.Items(tgt)
	if !ok {
		return nil, errors.New("expected text or a list of words, got " + value.TypeName(tgt))
	}
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = value.Str(item)
	}
	return words, nil
}

func compound(tgt value.Value, nodegroups *value.Dict, exactPillar bool) (predicate, error) {
	words, err := wordsOf(tgt)
	if err != nil {
		return nil, err
	}
	e := expansion{nodegroups: nodegroups}
	if err := e.add(words); err != nil {
		return nil, err
	}
	p := parser{words: e.words, exactPillar: exactPillar}
	test, err := p.disjunction(0)
	if err == nil && len(p.words) > 0 {
		return nil, fmt.Errorf("expected 'and' or 'or' before '%s'", p.words[0])
	}
	return test, err
}

type parser struct {
	words       []string
	exactPillar bool
}

func (p *parser) next(word string) bool { return len(p.words) > 0 && p.words[0] == word }

func (p *parser) accept(word string) bool {
	found := p.next(word)
	if found {
		p.words = p.words[1:]
	}
	return found
}

func (p *parser) disjunction(depth int) (predicate, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("parentheses are nested past the limit of %d", maxNesting)
	}
	var terms []predicate
	for more := true; more; more = p.accept("or") {
		term, err := p.conjunction(depth)
		if err != nil {
			return nil, err
		}
		terms = append(terms, term)
	}
	return func(s Subject) bool {
		return slices.ContainsFunc(terms, func(term predicate) bool { return term(s) })
	}, nil
}

// conjunction also reads "a not b", which means "a and not b".
func (p *parser) conjunction(depth int) (predicate, error) {
	type factor struct {
		test    predicate
		negated bool
	}
	var factors []factor
	for more := true; more; more = p.accept("and") || p.next("not") {
		negated := p.accept("not")
		test, err := p.operand(depth)
		if err != nil {
			return nil, err
		}
		factors = append(factors, factor{test, negated})
	}
	return func(s Subject) bool {
		return !slices.ContainsFunc(factors, func(f factor) bool { return f.test(s) == f.negated })
	}, nil
}

func (p *parser) operand(depth int) (predicate, error) {
	switch {
	case len(p.words) == 0:
		return nil, errors.New("the expression ends early")
	case p.accept("("):
		inner, err := p.disjunction(depth + 1)
		if err == nil && !p.accept(")") {
			return nil, errors.New("expected ')', with a space on each side")
		}
		return inner, err
	case isOperator(p.words[0]):
		return nil, fmt.Errorf("unexpected '%s'", p.words[0])
	}
	kind, delimiter, pattern := splitWord(p.words[0])
	p.words = p.words[1:]
	if p.exactPillar && strings.HasPrefix(kind, "pillar") {
		kind = "pillar_exact"
	}
	return compile(pattern, kind, Options{Delimiter: delimiter})
}

// splitWord reads G@pattern or G|@pattern. Anything else is a glob on the id.
func splitWord(word string) (kind, delimiter, pattern string) {
	const letters, delimited = "GPIJLSERTM", "GPIJ"
	kinds := [...]string{"grain", "grain_pcre", "pillar", "pillar_pcre", "list", "ipcidr", "pcre", "range", "resource", "managing_minion"}
	if len(word) < len("G@x") || !strings.Contains(letters, word[:1]) {
		return "glob", defaultDelimiter, word
	}
	kind = kinds[strings.IndexByte(letters, word[0])]
	_, size := utf8.DecodeRuneInString(word[1:])
	if pattern, ok := strings.CutPrefix(word[1+size:], "@"); ok && pattern != "" && strings.Contains(delimited, word[:1]) {
		return kind, word[1 : 1+size], pattern
	}
	if word[1] == '@' {
		return kind, defaultDelimiter, word[2:]
	}
	return "glob", defaultDelimiter, word
}
