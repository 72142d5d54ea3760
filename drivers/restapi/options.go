package restapi

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"saltgate/drivers"
	"saltgate/drivers/transport/rest"
	"saltgate/internal/secret"
)

// Options say where an API is on its host, and how to log in to it.
type Options struct {
	Scheme string
	// base is the escaped path of the pillar's url, with no slash at its end.
	base     string
	pingPath string
	// headers are the pillar's, as they go on the wire.
	headers secret.Text
}

func readArgs(s *drivers.Settings, args *drivers.Args) {
	var o Options
	var location string
	args.String(&location, "url")
	if !o.SetURL(s, location) {
		args.Refuse("url", "must be written https://host[:port][/path], with no credentials or query in it")
	}
	args.String(&o.pingPath, "ping_path")
	o.ReadLogin(s, args)
	s.Options = o
}

// SetURL takes the scheme, host, port and base path from a URL, and reports whether it is a good one.
func (o *Options) SetURL(s *drivers.Settings, location string) bool {
	u, err := url.Parse(location)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(location, "?#") {
		return false
	}
	o.Scheme, o.base, s.Host = u.Scheme, strings.TrimRight(u.EscapedPath(), "/"), u.Hostname()
	if u.Port() == "" {
		return true
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	agrees := s.Port == 0 || s.Port == int(port)
	s.Port = int(port)
	return err == nil && port > 0 && agrees
}

// ReadLogin takes the arguments for trusting the server, and for credentials other than a password.
func (o *Options) ReadLogin(s *drivers.Settings, args *drivers.Args) {
	s.TLS.Verify = true
	rest.ReadVerify(s, args, "verify")
	args.String(&s.TLS.CertFile, "cert_file")
	args.String(&s.TLS.KeyFile, "key_file")
	args.Bool(&s.SSH.OldAlgorithms, "old_algorithms")

	given, _ := args.Take("headers")
	fields, ok := given.(map[string]any)
	header, err := NewHeader(fields)
	if err != nil || given != nil && !ok {
		args.Refuse("headers", "must be a mapping of header names to one line of text each")
		return
	}
	var token secret.Text
	args.Secret(&token, "token")
	switch bearer := strings.TrimSpace(token.Reveal()); {
	case s.User == "" && !s.Password.IsZero():
		args.Refuse("username", "is missing")
	case strings.ContainsFunc(bearer, unicode.IsControl):
		args.Refuse("token", "must be one line")
	case s.User != "" && bearer != "" || header.Get("Authorization") != "" && s.User+bearer != "":
		args.Refuse("username,", "token and an Authorization header exclude each other; give one")
	case bearer != "":
		header.Set("Authorization", "Bearer "+bearer)
	}
	var wire strings.Builder
	_ = header.Write(&wire) // Writing to memory cannot fail.
	o.headers = secret.New(wire.String())
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// NewHeader checks that each field stays one header. An error shows no value.
func NewHeader(fields map[string]any) (http.Header, error) {
	header := http.Header{}
	for name, v := range fields {
		text, isText := v.(string)
		if n, ok := v.(int); ok {
			text, isText = strconv.Itoa(n), true
		}
		if text = strings.TrimSpace(text); !isText || !headerName.MatchString(name) || strings.ContainsFunc(text, unicode.IsControl) {
			return nil, fmt.Errorf("the header %.40q must have a plain name and one line of text", name)
		}
		header.Set(name, text)
	}
	return header, nil
}

// credentials are the headers that the pillar gives, and the secrets in them.
type credentials struct {
	header  http.Header
	secrets []secret.Text
}

func isCredential(header string) bool { return header != "Accept" && header != "Content-Type" }

func (o Options) credentials(s drivers.Settings) credentials {
	// ReadLogin wrote them, so they parse.
	fields, _ := textproto.NewReader(bufio.NewReader(strings.NewReader(o.headers.Reveal() + "\r\n"))).ReadMIMEHeader()
	c := credentials{header: http.Header(fields), secrets: []secret.Text{s.Password}}
	if s.User != "" {
		c.header.Set("Authorization", rest.BasicAuth(s, "").Get("Authorization"))
	}
	for name := range c.header {
		// The secret follows any scheme, such as Bearer. A very short one is a version or the like.
		text := c.header.Get(name)
		if word := text[strings.LastIndexByte(text, ' ')+1:]; isCredential(name) && len(word) > 3 {
			c.secrets = append(c.secrets, secret.New(word))
		}
	}
	return c
}

func (c credentials) scrub(text string) string { return secret.Scrub(text, c.secrets...) }

// scrubbed is a transcript, to which the transport writes each body whole.
type scrubbed struct {
	to io.Writer
	credentials
}

func (s scrubbed) Write(p []byte) (int, error) {
	_, err := io.WriteString(s.to, s.scrub(string(p)))
	return len(p), err
}
