package sshdial

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"

	"saltgate/drivers"
)

// SCP copies files, each over a login of its own, since IOS allows one channel
// per connection. A driver embeds it to be a drivers.FileCopier. A copy may
// take any time, but fails after Settings.Timeout without progress.
type SCP struct {
	Settings drivers.Settings
	Pins     drivers.Pins
}

// PutFile implements drivers.FileCopier.
func (s SCP) PutFile(ctx context.Context, path, name string, size int64, r io.Reader) error {
	if name == "" || strings.ContainsAny(name, "/\n") {
		return fmt.Errorf("%q is not the name of a file", name)
	}
	return s.run(ctx, "-t", path, func(peer *scpPeer) error {
		if err := peer.acknowledged(); err != nil {
			return err
		}
		if err := peer.exchange(fmt.Sprintf("C0644 %d %s\n", size, name)); err != nil {
			return err
		}
		if _, err := io.CopyN(peer, r, size); err != nil {
			return err
		}
		return peer.exchange("\x00")
	})
}

// GetFile implements drivers.FileCopier.
func (s SCP) GetFile(ctx context.Context, path string, w io.Writer) error {
	return s.run(ctx, "-f", path, func(peer *scpPeer) error {
		if _, err := io.WriteString(peer, "\x00"); err != nil {
			return err
		}
		header, err := peer.line()
		if err != nil {
			return err
		}
		var mode, size int64
		if _, err := fmt.Sscanf(header, "C%o %d", &mode, &size); err != nil || size < 0 {
			return refused(header)
		}
		if _, err := io.WriteString(peer, "\x00"); err != nil {
			return err
		}
		if _, err := io.CopyN(w, peer.in, size); err != nil {
			return err
		}
		if err := peer.acknowledged(); err != nil {
			return err
		}
		_, _ = io.WriteString(peer, "\x00") // The file is whole, whether or not the device waits to hear so.
		return nil
	})
}

func (s SCP) run(ctx context.Context, direction, path string, talk func(*scpPeer) error) error {
	if s.Settings.SSH.Telnet {
		return drivers.Errorf(drivers.ErrUnsupported, "SCP needs SSH, and this device is reached by telnet")
	}
	if path == "" || path[0] == '-' || strings.ContainsFunc(path, unicode.IsControl) {
		return fmt.Errorf("%q is not a path that SCP can copy", path)
	}
	c, err := drivers.LogInAgain(ctx, s.Pins, func(pins drivers.Pins) (*Client, error) { return Dial(ctx, s.Settings, pins, Port) })
	if err != nil {
		return err
	}
	defer c.Close()
	watch := Watch(ctx, s.Settings.Timeout, c)
	closed := make(chan struct{})
	channel, err := c.session(func(requests <-chan *ssh.Request) {
		go func() {
			ssh.DiscardRequests(requests)
			close(closed)
		}()
	}, textRequest("exec", "scp "+direction+" "+QuoteShell(path)))
	if err == nil {
		peer := &scpPeer{channel: channel, watch: watch}
		peer.in = bufio.NewReader(peer)
		if err = talk(peer); err == nil {
			// Hanging up sooner could cut short a device that is still writing the file.
			_ = channel.CloseWrite()
			_ = channel.Close()
			<-closed
		}
	}
	if cut := watch.Stop(); err != nil {
		return fmt.Errorf("copying %s with SCP: %w", path, cmp.Or(cut, err))
	}
	return nil
}

// QuoteShell makes text one word for a POSIX shell. Plain words, which are all
// that a switch understands, stay as they are.
func QuoteShell(text string) string {
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_@%+=:,./-", r)
	}) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// scpPeer is the other end of a copy. Any progress resets the watchdog.
type scpPeer struct {
	channel ssh.Channel
	watch   *Watchdog
	in      *bufio.Reader
}

func (p *scpPeer) Read(b []byte) (int, error)  { return p.progress(p.channel.Read(b)) }
func (p *scpPeer) Write(b []byte) (int, error) { return p.progress(p.channel.Write(b)) }

func (p *scpPeer) progress(n int, err error) (int, error) {
	p.watch.Reset()
	if err != nil {
		return n, drivers.Errorf(drivers.ErrUnreachable, "the device hung up: %w", err)
	}
	return n, nil
}

func (p *scpPeer) exchange(message string) error {
	if _, err := io.WriteString(p, message); err != nil {
		return err
	}
	return p.acknowledged()
}

func (p *scpPeer) acknowledged() error {
	status, err := p.in.ReadByte()
	if err != nil || status == 0 {
		return err
	}
	message, _ := p.line() // The refusal stands, even if its reason is cut short.
	return refused(string(status) + message)
}

func (p *scpPeer) line() (string, error) {
	line, err := p.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) || len(line) > 0 {
		err = nil
	}
	return string(line), err
}

func refused(message string) error {
	return drivers.Errorf(drivers.ErrRejected, "the device answered %.300q", strings.Trim(message, "\x01\x02\r\n "))
}
