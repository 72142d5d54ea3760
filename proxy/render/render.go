package render

import (
	"context"
	"errors"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Text renders t as Jinja alone, whatever its first line says.
func Text(context.Context, *call.Job, Template) (string, error) {
	return "", errors.New("rendering is not implemented")
}

// Data renders t through the pipeline that its shebang names, or else t.Renderer.
// A pipeline that ends in jinja gives a string.
func Data(context.Context, *call.Job, Template) (value.Value, error) {
	return nil, errors.New("rendering is not implemented")
}
