package sim

import (
	"fmt"
	"regexp"
	"strings"
)

// Commands maps patterns to what runs them. In a pattern, a keyword may be
// typed as any prefix of itself, "*" takes one word, and a last "..." takes the
// rest of the line, which may be empty: "show interfaces * counters", "ping * ...".
type Commands[T any] map[string]T

// Find returns the entry that line selects, and the words that its wildcards
// took. Word by word, a whole keyword beats an abbreviation, which beats a
// wildcard. An ambiguous line selects nothing.
func (c Commands[T]) Find(line string) (entry T, args []string, ok bool) {
	words := strings.Fields(line)
	best := ""
	for pattern, candidate := range c {
		taken, rank := match(pattern, words)
		if rank > best {
			entry, args, ok, best = candidate, taken, true, rank
		} else if rank == best {
			ok = false
		}
	}
	return entry, args, ok
}

// Match reports whether line fits one pattern of the kind that Commands holds.
func Match(pattern, line string) (args []string, ok bool) {
	args, rank := match(pattern, strings.Fields(line))
	return args, rank != ""
}

// match ranks a fit with a digit for each word, and a misfit as "".
func match(pattern string, words []string) (args []string, rank string) {
	for keyword := range strings.FieldsSeq(pattern) {
		switch {
		case keyword == "...":
			return append(args, strings.Join(words, " ")), rank + "0"
		case len(words) == 0:
			return nil, ""
		case keyword == "*":
			args, rank = append(args, words[0]), rank+"1"
		case len(words[0]) > len(keyword) || !strings.EqualFold(keyword[:len(words[0])], words[0]):
			return nil, ""
		case len(words[0]) < len(keyword):
			rank += "2"
		default:
			rank += "3"
		}
		words = words[1:]
	}
	if len(words) > 0 {
		return nil, ""
	}
	return args, rank + "4"
}

// Filter applies what follows the first "|" of a command to its output:
// include, exclude, begin, section or count, and a regular expression.
func Filter(output, pipe string) (string, error) {
	verb, expression, _ := strings.Cut(strings.TrimSpace(pipe), " ")
	re, err := regexp.Compile(strings.TrimSpace(expression))
	if err != nil {
		return "", err
	}
	verb, _, ok := Commands[string]{
		"include": "include", "exclude": "exclude", "begin": "begin", "section": "section", "count": "count",
	}.Find(verb)
	if !ok {
		return "", fmt.Errorf("unknown filter %q", pipe)
	}
	var kept []string
	inside, depth := false, 0
	for line := range strings.Lines(output) {
		keep := re.MatchString(strings.TrimSuffix(line, "\n"))
		switch verb {
		case "exclude":
			keep = !keep
		case "begin":
			keep = keep || len(kept) > 0
		case "section":
			if indent := len(line) - len(strings.TrimLeft(line, " ")); !inside || indent <= depth {
				inside, depth = keep, indent
			}
			keep = inside
		}
		if keep {
			kept = append(kept, line)
		}
	}
	if verb == "count" {
		return fmt.Sprintf("Number of lines which match regexp = %d\n", len(kept)), nil
	}
	return strings.Join(kept, ""), nil
}
