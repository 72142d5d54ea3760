package drivers

import (
	"context"
	"strings"
	"sync"
)

// Remarks are what a getter's caller should know beside the result, such as why it is empty.
type Remarks struct {
	mu    sync.Mutex
	texts []string
}

type remarksKey struct{}

// Listen returns a context under which Remark adds to r.
func (r *Remarks) Listen(ctx context.Context) context.Context {
	return context.WithValue(ctx, remarksKey{}, r)
}

func (r *Remarks) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.texts, " ")
}

// Remark leaves a sentence for the caller, if it listens.
func Remark(ctx context.Context, sentence string) {
	if r, ok := ctx.Value(remarksKey{}).(*Remarks); ok {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.texts = append(r.texts, sentence)
	}
}
