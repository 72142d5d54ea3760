package restapi

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"saltgate/drivers"
)

// Request is one call to an API.
type Request struct {
	// Method is one that ParseMethod returned.
	Method string
	// Path lies below the API's base, unless it is a whole URL on the device.
	// It may have a query. Its escapes are kept, and whatever else cannot
	// stand in a URL is escaped.
	Path   string
	Query  url.Values
	Header http.Header
	Body   []byte
}

// ParseMethod reads an HTTP method, in any case.
func ParseMethod(name string) (string, error) {
	methods := []string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	if method := strings.ToUpper(name); slices.Contains(methods, method) {
		return method, nil
	}
	return "", fmt.Errorf("the method must be one of %s, not %.20q", strings.Join(methods, ", "), name)
}

// Reads reports whether the request is known to change nothing.
func (r Request) Reads() bool {
	return slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method) && !r.overridesMethod()
}

func (r Request) idempotent() bool {
	return r.Method != http.MethodPost && r.Method != http.MethodPatch && !r.overridesMethod()
}

// overridesMethod finds the ways in which web frameworks let one method stand for another.
func (r Request) overridesMethod() bool {
	_, written, _ := strings.Cut(escape(r.Path), "?")
	query, _ := url.ParseQuery(strings.ReplaceAll(written, ";", "&"))
	for _, fields := range []map[string][]string{r.Header, r.Query, query} {
		for name := range fields {
			if name = strings.ToLower(name); name == "_method" || strings.Contains(name, "http-method") || strings.Contains(name, "method-override") {
				return true
			}
		}
	}
	return false
}

var (
	wholeURL = regexp.MustCompile(`^(?:[A-Za-z][\w+.-]*:)?//[^/?]*`)
	// escapable matches an escape, or else a character that needs one.
	escapable   = regexp.MustCompile(`%[[:xdigit:]]{2}|[^\w.~!$&'()*+,;=:@/?-]`)
	placeholder = regexp.MustCompile(`\{\w+\}`)
)

func escape(path string) string {
	return escapable.ReplaceAllStringFunc(path, func(found string) string {
		if len(found) == 3 && found[0] == '%' {
			return found
		}
		return url.PathEscape(found)
	})
}

// Expand replaces each {name} in path with its text, escaped so that it stays one key.
func Expand(path string, texts map[string]string) (expanded string, err error) {
	expanded = placeholder.ReplaceAllStringFunc(path, func(found string) string {
		text := texts[strings.Trim(found, "{}")]
		if text == "" {
			// The path would name the whole collection.
			err = fmt.Errorf("path_params has no text for %s", found)
		}
		return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
	})
	return expanded, err
}

// locate returns the escaped path and query of a request.
func (d *Driver) locate(r Request) (string, error) {
	base, given := d.options.base, r.Path
	if origin := wholeURL.FindString(given); origin != "" {
		if u, err := url.Parse(origin); err != nil || u.User != nil || !d.client.IsOrigin(u) {
			return "", drivers.Errorf(drivers.ErrUnsupported, "the path is a URL that is not on this device, so nothing was sent")
		}
		base, given = "", given[len(origin):]
	}
	path, query, _ := strings.Cut(escape(given), "?")
	for segment := range strings.SplitSeq(path, "/") {
		if text, _ := url.PathUnescape(segment); text == "." || text == ".." {
			return "", drivers.Errorf(drivers.ErrUnsupported, "a path cannot have %q as a segment", text)
		}
	}
	if path != "" || base == "" {
		base += "/" + strings.TrimLeft(path, "/")
	}
	if query = strings.Trim(query+"&"+strings.ReplaceAll(r.Query.Encode(), "+", "%20"), "&"); query != "" {
		base += "?" + query
	}
	return base, nil
}
