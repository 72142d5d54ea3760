package restapi

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"saltgate/drivers/transport/rest"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

// Reply is a device's answer. Its body is valid UTF-8, and in that of a
// failure our credentials are masked.
type Reply struct {
	rest.Response
	request     Request
	credentials credentials
	retryAfter  time.Duration
}

func (d *Driver) newReply(r Request, response *rest.Response) *Reply {
	reply := &Reply{*response, r, d.credentials, retryAfter(response.Header)}
	reply.Body = strings.ToValidUTF8(reply.Body, "\uFFFD")
	if !reply.OK() || reply.IsPage() {
		reply.Body = d.credentials.scrub(reply.Body)
	}
	return reply
}

// OK reports whether the status is one of success.
func (r *Reply) OK() bool { return r.Status/100 == 2 }

// Busy reports whether the device asks for the request to be made later.
func (r *Reply) Busy() bool {
	return r.retryAfter >= 0 && (r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable)
}

// StatusLine is such as "HTTP 404: Not Found".
func (r *Reply) StatusLine() string {
	return fmt.Sprintf("HTTP %d: %s", r.Status, http.StatusText(r.Status))
}

var sessionHeader = regexp.MustCompile(`(?i)cookie|token|auth|key|session`)

// ShownHeaders returns the headers that can hold no secret.
func (r *Reply) ShownHeaders() map[string]string {
	shown := map[string]string{}
	for name, values := range r.Header {
		if !sessionHeader.MatchString(name) {
			shown[name] = r.credentials.scrub(strings.ToValidUTF8(strings.Join(values, ", "), "\uFFFD"))
		}
	}
	return shown
}

func (r *Reply) contentType() string { return strings.ToLower(r.Header.Get("Content-Type")) }

func (r *Reply) startsWith(characters string) bool {
	body := strings.TrimLeft(r.Body, "\uFEFF \t\r\n")
	return body != "" && strings.Contains(characters, body[:1])
}

var htmlStart = regexp.MustCompile(`(?i)^[\x{FEFF}\s]*<(?:!doctype\s+)?html[\s>]`)

// IsPage reports whether the body is meant for a browser, as that of a login form or a web server's error is.
func (r *Reply) IsPage() bool {
	return r.startsWith("<") && (strings.Contains(r.contentType(), "html") || htmlStart.MatchString(r.Body))
}

// IsJSON reports whether there is a body that is meant as JSON. Many devices label theirs as text.
func (r *Reply) IsJSON() bool {
	return r.Body != "" && (strings.Contains(r.contentType(), "json") || r.contentType() == "") || r.startsWith("{")
}

// JSON returns the body of a success, which must be JSON.
func (r *Reply) JSON() (value.Value, error) {
	if !r.OK() || r.IsPage() {
		return nil, r.Err()
	}
	v, err := pyjson.Loads(r.Body)
	if err != nil {
		return nil, r.errorf("the reply is not JSON (%v): %s", err, r.excerpt())
	}
	return v, nil
}

// Err says why the reply is no success, or returns nil.
func (r *Reply) Err() error {
	switch {
	case r.IsPage():
		return r.errorf("the reply is an HTML page, not JSON: %s", r.excerpt())
	case r.OK():
		return nil
	case len(r.Faults()) > 0:
		var faults []string
		for _, f := range r.Faults() {
			faults = append(faults, f.String())
		}
		return r.errorf("%.2000s", strings.Join(faults, "; "))
	}
	return r.errorf("%s", r.excerpt())
}

// Caveat says what the status alone does not, or returns "".
func (r *Reply) Caveat() string {
	switch {
	case r.Busy():
		return fmt.Sprintf("the device asks for a wait of %v (Retry-After)", r.retryAfter)
	case r.request.Reads():
	case r.Status == http.StatusBadGateway || r.Status == http.StatusGatewayTimeout || r.Status/100 == 3 || r.OK() && r.Body != "":
		return "it is not known whether the " + r.request.Method + " took effect"
	}
	return ""
}

func (r *Reply) errorf(format string, args ...any) error {
	path, _, _ := strings.Cut(r.request.Path, "?") // A query may hold a secret.
	text := fmt.Sprintf("%s %s gave %s", r.request.Method, path, r.StatusLine())
	for _, more := range []string{fmt.Sprintf(format, args...), r.Caveat()} {
		if more != "" {
			text += "; " + more
		}
	}
	return errors.New(r.credentials.scrub(text))
}

var markup = regexp.MustCompile(`(?is)<(?:script|style)\b.*?(?:</(?:script|style)>|$)|<[^>]*>?`)

// excerpt is the start of the body, on one line.
func (r *Reply) excerpt() string {
	text := r.credentials.scrub(r.Body)
	if text = text[:min(len(text), 16<<10)]; r.IsPage() {
		text = markup.ReplaceAllString(text, " ")
	}
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}

// Fault is one of the errors of RFC 8040, section 7.1.
type Fault struct{ Tag, Path, Message string }

func (f Fault) String() string {
	text := f.Tag
	if f.Path != "" {
		text += " at " + f.Path
	}
	return strings.TrimSuffix(text+": "+f.Message, ": ")
}

// Faults returns the RFC 8040 errors in the body of a failure.
func (r *Reply) Faults() (faults []Fault) {
	v, _ := pyjson.Loads(r.Body) // Any other body has none.
	for _, container := range []string{"ietf-restconf:errors", "errors"} {
		found, _ := value.LookupKeys(v, container, "error")
		items, _ := value.Items(found)
		for _, item := range items {
			fields, _ := item.(*value.Dict)
			text := func(name string) string { s, _ := fields.At(name).(string); return s }
			if tag := text("error-tag"); tag != "" {
				faults = append(faults, Fault{tag, text("error-path"), text("error-message")})
			}
		}
	}
	return faults
}
