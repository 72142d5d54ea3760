package target

import (
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/value"
)

// An expansion replaces each N@name with the words that it stands for.
type expansion struct {
	nodegroups *value.Dict
	open       []string
	words      []string
	visited    int
}

func isNodegroup(word string) bool { return len(word) > len("N@") && strings.HasPrefix(word, "N@") }

func (e *expansion) add(words []string) error {
	if e.visited += len(words); e.visited > maxWords {
		return fmt.Errorf("more than the limit of %d words", maxWords)
	}
	for _, word := range words {
		if !isNodegroup(word) {
			e.words = append(e.words, word)
		} else if err := e.addGroup(word[len("N@"):]); err != nil {
			return err
		}
	}
	return nil
}

func (e *expansion) addGroup(name string) error {
	definition, known := e.nodegroups.Field(name)
	switch {
	case !known:
		return fmt.Errorf("unknown nodegroup '%s'", name)
	case slices.Contains(e.open, name):
		return fmt.Errorf("nodegroup '%s' contains itself", name)
	case len(e.open) > maxNesting:
		return fmt.Errorf("nodegroups are nested past the limit of %d", maxNesting)
	}
	words, err := wordsOf(definition)
	if err != nil {
		return fmt.Errorf("nodegroup '%s': %w", name, err)
	}
	switch {
	case !slices.ContainsFunc(words, isExpression):
		e.visited += len(words)
		words = []string{joinIDs(words)}
	case len(e.open) > 0 || slices.ContainsFunc(words, isNodegroup):
		// Salt brackets a group only where groups nest. The master works out
		// whom to expect by the same rule, so it has to be kept.
		words = slices.Concat([]string{"("}, words, []string{")"})
	}
	e.open = append(e.open, name)
	err = e.add(words)
	e.open = e.open[:len(e.open)-1]
	return err
}

// isExpression reports whether a word is more than a bare id.
func isExpression(word string) bool {
	return isOperator(word) || strings.Contains(word, "*") || len(word) > 1 && word[1] == '@' && 'A' <= word[0] && word[0] <= 'Z'
}

func joinIDs(ids []string) string {
	joined := strings.Join(ids, ",")
	if strings.ContainsAny(joined, `([{\?}])`) {
		return "E@" + joined
	}
	return "L@" + joined
}
