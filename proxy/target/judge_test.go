package target_test

import (
	"fmt"
	"strings"
	"testing"

	"saltgate/internal/judge/oracle"
	"saltgate/internal/value"
	"saltgate/proxy/target"
)

func TestAgainstSalt(t *testing.T) {
	file, subjects := fleet(t)
	s, subject := oracle.NewSource(), subjects[2]
	word := func() string {
		path := s.Text(3, "location:", "rack:", "tags:", "uplinks:", "name:", "0:", "*:", "ntp:", "servers:", "community:", "65010:", "role:") +
			oracle.Pick(s, "*", "B", "e*", "e.", "row", "12", "100", "bgp", "192*", "eu", "(")
		return oracle.Pick(s, "G@"+path, "G@"+path, "P@"+path, "I@"+path, "J@"+path, "G|@"+strings.ReplaceAll(path, ":", "|"), "edge-*", "E@core", "L@a,edge-fra-1",
			"S@10.0.0.0/8", "S@10.1.0.1/8", "S@2001:db8:1::11", "N@either", "N@nested", "N@bare-ids", "X@y")
	}
	var cases []value.Tuple
	for len(cases) < 3000 {
		cases = append(cases, value.Tuple{oracle.Pick(s, word(), word(), "not "+word(),
			fmt.Sprintf("%s or not %s and %s", word(), word(), word()), fmt.Sprintf("( %s or %s ) not %s", word(), word(), word()), word()+" core-*")})
	}
	opts := value.DictOf("id", subject.ID, "grains", subject.Grains, "pillar", subject.Pillar, "nodegroups", file.Sub("nodegroups"))
	oracle.Compare(t, "opts = "+value.Repr(opts)+`
import importlib, salt.matchers.compound_match as compound
compound.__context__ = {"matchers": {k + "_match.match": importlib.import_module(f"salt.matchers.{k}_match").match
    for k in "glob list pcre grain grain_pcre pillar pillar_pcre ipcidr".split()}}
def answer(tgt): return bool(compound.match(tgt, opts))
`, cases, func(args value.Tuple) (value.Value, error) {
		tgt, err := target.Compile(args[0], "compound", target.Options{Nodegroups: file.Sub("nodegroups")})
		return err == nil && tgt.Match(subject), nil
	})
}
