// Package render turns Salt's templates into text or data, for one job on one minion.
package render

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

const saltScheme = "salt://"

// Template is a source and what it is rendered with.
type Template struct {
	// Source is the text as it was saved.
	Source string
	// Path is the file's path on the master, without "salt://", or on this host
	// if Local is set. It is empty for a text that came in an argument.
	Path  string
	Local bool
	// Env is the environment that imports come from; empty for the job's.
	Env string
	// SLS is the name of the state file being rendered, if it is one. It gives the
	// variables sls, slspath and so on, and selects jinja_sls_env.
	SLS string
	// Context holds further variables, which hide Salt's own. The template may change its values.
	Context *value.Dict
	// Renderer is the pipeline for a source with no shebang; empty for the option "renderer".
	Renderer string
}

// Fetch reads the template at a salt:// URL, or at a local path that the minion
// may read. An empty saltenv is the job's. The error for a missing file is fs.ErrNotExist.
func Fetch(ctx context.Context, j *call.Job, location, saltenv string) (Template, error) {
	if saltenv == "" {
		saltenv = j.SaltEnv()
	}
	if rest, ok := strings.CutPrefix(location, saltScheme); ok {
		name, query, _ := strings.Cut(rest, "?")
		if params, _ := url.ParseQuery(query); params.Get("saltenv") != "" {
			saltenv = params.Get("saltenv")
		}
		name = strings.TrimLeft(name, "/")
		file, err := j.Files().Get(ctx, saltenv, name)
		return Template{Source: file.Data, Path: name, Env: saltenv}, err
	}
	name := strings.TrimPrefix(location, "file://")
	if scheme, _, remote := strings.Cut(name, "://"); remote {
		// The rest of the URL may hold a password.
		return Template{}, fmt.Errorf("%s:// sources are not supported: serve the file from the master, as salt://", scheme)
	}
	data, err := j.Local().ReadFile(name)
	return Template{Source: string(data), Path: name, Local: true, Env: saltenv}, err
}
