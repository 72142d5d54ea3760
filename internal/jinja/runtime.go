package jinja

import "context"

// Runtime is one rendering of a template, with all that it imports.
type Runtime struct{ ctx context.Context }

// Context ends when the rendering must stop.
func (r *Runtime) Context() context.Context { return r.ctx }
