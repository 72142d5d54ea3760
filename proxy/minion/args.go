package minion

import (
	"regexp"
	"strings"
	"sync"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

// Call is one function of a job, with its arguments. A pool's minions share
// it, so each runs a copy.
type Call struct {
	Fun        string
	Positional []value.Value
	Keywords   *value.Dict
}

var keywordName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\pN_.-]*$`) })

// ParseCall reads arguments as the master sends them. A mapping marked
// __kwarg__ holds keywords, and so does a line of text such as x=[1,2].
func ParseCall(fun string, args []value.Value) Call {
	c := Call{Fun: fun, Keywords: value.NewDict(0)}
	for _, arg := range args {
		if keywords, ok := arg.(*value.Dict); ok && keywords.At("__kwarg__") == true {
			c.Keywords.Update(keywords)
			c.Keywords.Delete("__kwarg__")
		} else if name, text, ok := keyword(arg); ok {
			c.Keywords.Set(name, yaml.ParseArg(text))
		} else {
			c.Positional = append(c.Positional, arg)
		}
	}
	return c
}

// ParseWords reads arguments as the salt command does, where each is YAML.
func ParseWords(fun string, words []string) Call {
	c := Call{Fun: fun, Keywords: value.NewDict(0)}
	for _, word := range words {
		if name, text, ok := strings.Cut(word, "="); ok && !strings.HasPrefix(text, "=") && keywordName().MatchString(name) {
			c.Keywords.Set(name, yaml.ParseArg(text))
		} else {
			c.Positional = append(c.Positional, yaml.ParseArg(word))
		}
	}
	return c
}

// keyword splits an argument that is one line of text, NAME=VALUE.
func keyword(arg value.Value) (name, text string, ok bool) {
	line, _ := arg.(string)
	name, text, ok = strings.Cut(strings.TrimSuffix(line, "\n"), "=")
	return name, text, ok && !strings.HasPrefix(text, "=") && !strings.Contains(text, "\n") && keywordName().MatchString(name)
}

// copied returns the arguments for one minion to keep.
func (c Call) copied() ([]value.Value, *value.Dict) {
	if len(c.Positional) == 0 && c.Keywords.Len() == 0 {
		return nil, nil
	}
	own := value.Copy(value.Tuple{value.Tuple(c.Positional), c.Keywords}).(value.Tuple)
	return own[0].(value.Tuple), own[1].(*value.Dict)
}
