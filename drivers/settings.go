package drivers

import (
	"cmp"
	"io"
	"net"
	"strconv"
	"time"

	"saltgate/internal/secret"
)

// DefaultTimeout is NAPALM's wait for a login or a reply.
const DefaultTimeout = 60 * time.Second

// Settings say how to reach one device. They are comparable: a session is kept
// for as long as they stay ==.
type Settings struct {
	Host string
	// Port is 0 for the platform's usual one.
	Port     int
	User     string
	Password secret.Text
	// Enable is the secret for privileged mode.
	Enable secret.Text
	// Timeout bounds the login and the wait for each reply.
	Timeout time.Duration
	SSH     SSHSettings
	TLS     TLSSettings
	// Transcript, if not nil, gets what is said to and by the device, in the
	// clear. It masks secrets, is safe for concurrent use and never fails.
	Transcript io.Writer
	// Options holds the platform's own optional_args, as a comparable struct
	// of its own type. Read it with OptionsOf.
	Options any
}

// SSHSettings say how to log in to a command line or NETCONF.
type SSHSettings struct {
	// KeyFile is a private key, which Passphrase unlocks.
	KeyFile    string
	Passphrase secret.Text
	// UseKeys also tries the usual key files in ~/.ssh.
	UseKeys bool
	// Agent also tries the keys of the agent at $SSH_AUTH_SOCK.
	Agent bool
	// JumpHost is [user@]host[:port], as for ssh -J.
	JumpHost string
	// ConfigFile is an OpenSSH client configuration.
	ConfigFile string
	// KnownHosts is a file of host keys to trust, and SystemKnownHosts also trusts ~/.ssh/known_hosts.
	KnownHosts       string
	SystemKnownHosts bool
	// Strict refuses a host that those files do not list, instead of pinning its key.
	Strict bool
	// AsOpenSSH treats KnownHosts as ssh does: it need not exist, and the key of
	// a new host is added to it instead of being pinned.
	AsOpenSSH bool
	// ConnectTimeout, if set, bounds the TCP connection alone.
	ConnectTimeout time.Duration
	// OldAlgorithms adds SHA-1 key exchanges, CBC ciphers and the like.
	OldAlgorithms bool
	// Telnet uses telnet instead of SSH.
	Telnet bool
}

// TLSSettings say how to trust, and be trusted by, an HTTPS server.
type TLSSettings struct {
	// CAFile holds the authorities to trust instead of the system's.
	CAFile string
	// Verify refuses a certificate that no trusted authority signed, instead of pinning it.
	Verify bool
	// CertFile and KeyFile are a client certificate and its key.
	CertFile, KeyFile string
}

// Address returns host:port, with usualPort if the settings name none.
func (s Settings) Address(usualPort int) string {
	return net.JoinHostPort(s.Host, strconv.Itoa(cmp.Or(s.Port, usualPort)))
}

// Scrub masks the settings' secrets in text.
func (s Settings) Scrub(text string) string {
	return secret.Scrub(text, s.Password, s.Enable, s.SSH.Passphrase)
}

// OptionsOf returns the platform's own options, or their zero value if it has read none.
func OptionsOf[T comparable](s Settings) T {
	options, _ := s.Options.(T)
	return options
}
