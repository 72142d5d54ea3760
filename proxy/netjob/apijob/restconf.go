package apijob

import (
	"context"
	"net/http"

	"saltgate/drivers/restapi"
	"saltgate/drivers/restconf"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Found is the data at a RESTCONF path.
type Found struct {
	// Role is "primary" or "init".
	Role, Path string
	Data       value.Value
}

// Find reads primary or, if that has no data and init is not "", init. It
// returns nil if neither has any. Any other failure is an error, and is never
// taken for a resource that has yet to be made.
func Find(ctx context.Context, j *call.Job, primary, init string) (*Found, error) {
	candidates := []Found{{Role: "primary", Path: primary}}
	if init != "" {
		candidates = append(candidates, Found{Role: "init", Path: init})
	}
	for _, found := range candidates {
		reply, err := Send[*restconf.Driver](ctx, j, "restconf.get_data", restapi.Request{Method: http.MethodGet, Path: found.Path})
		switch {
		case err != nil:
			return nil, err
		case reply.Status == http.StatusNoContent && found.Role == "init": // An empty container, in which the first entry can be made.
			found.Data = value.NewDict(0)
			return &found, nil
		case !restconf.Absent(reply):
			found.Data, err = reply.JSON()
			return &found, err
		}
	}
	return nil, nil
}
