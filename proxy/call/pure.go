package call

import (
	"context"
	"slices"

	"saltgate/internal/value"
)

// Pure is the Run of a function that needs only its arguments.
func Pure(run func(a Args) (value.Value, error)) func(context.Context, *Job, Args) (value.Value, error) {
	return func(_ context.Context, _ *Job, a Args) (value.Value, error) { return run(a) }
}

// KeywordsOf returns the **kwargs that Salt's fun would see: with the __pub_*
// keywords if the master asked for fun itself, and without them if a template
// or a state calls it.
func (j *Job) KeywordsOf(fun string, a Args) *value.Dict {
	asked, _ := value.Items(j.Load.At("fun"))
	if j.depth == 1 && (j.Load.At("fun") == fun || slices.Contains(asked, value.Value(fun))) {
		a.Keywords.Update(j.PubKeywords())
	}
	return a.Keywords
}
