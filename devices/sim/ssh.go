package sim

import (
	"errors"

	"golang.org/x/crypto/ssh"
)

func (d *Device) serveSSH(c *conn) {
	hostKey, err := d.currentKeys().host()
	if err != nil {
		return
	}
	config := &ssh.ServerConfig{
		PasswordCallback: func(meta ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			if !d.login(meta.User(), string(password)) {
				return nil, errors.New("wrong password")
			}
			return nil, nil
		},
	}
	config.AddHostKey(hostKey)
	_, channels, requests, err := ssh.NewServerConn(c, config)
	if err != nil {
		return
	}
	d.serving.Go(func() { ssh.DiscardRequests(requests) })
	for offered := range channels {
		if offered.ChannelType() != "session" {
			_ = offered.Reject(ssh.UnknownChannelType, "only sessions are served")
		} else if channel, requests, err := offered.Accept(); err == nil {
			d.serving.Go(func() { d.serveChannel(c, channel, requests) })
		}
	}
}

func (d *Device) serveChannel(c *conn, channel ssh.Channel, requests <-chan *ssh.Request) {
	started := false
	for request := range requests {
		program := d.program(request)
		start := program != nil && !started
		_ = request.Reply(start || request.Type == "pty-req" || request.Type == "window-change", nil)
		if start {
			started = true
			d.serving.Go(func() {
				defer channel.Close()
				status := program(d.newStream(c, channel))
				_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(status)}))
			})
		}
	}
}

// program returns what a request asks to run, or nil if the machine has no such thing.
func (d *Device) program(request *ssh.Request) func(*Stream) int {
	var argument struct{ Text string }
	named := ssh.Unmarshal(request.Payload, &argument) == nil
	if shell, ok := d.machine.(Shell); ok && request.Type == "shell" {
		return func(s *Stream) int {
			newTerminal(s).serve(shell)
			return 0
		}
	}
	if executor, ok := d.machine.(Executor); ok && named && request.Type == "exec" {
		return func(s *Stream) int { return executor.Exec(s, argument.Text) }
	}
	if subsystems, ok := d.machine.(Subsystems); ok && named && request.Type == "subsystem" {
		if serve := subsystems.Subsystem(argument.Text); serve != nil {
			return func(s *Stream) int {
				serve(s)
				return 0
			}
		}
	}
	return nil
}
