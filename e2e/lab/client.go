package lab

import (
	"bufio"
	_ "embed"
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
	"saltgate/internal/wait"
)

//go:embed client.py
var clientScript string

// client is one long-lived Python process beside a master, which publishes
// jobs, manages keys and passes on every event.
type client struct {
	// turn is held from a request to its reply.
	turn     sync.Mutex
	python   *Process
	requests io.Writer
	replies  chan *value.Dict

	mu       sync.Mutex
	watchers map[*Watcher]struct{}
	lastJID  string
}

func newClient() *client { return &client{watchers: map[*Watcher]struct{}{}} }

// connect starts the client afresh, and returns once the master answers it.
func (c *client) connect(t T, m *Master) {
	t.Helper()
	c.turn.Lock()
	defer c.turn.Unlock()
	if c.python != nil {
		c.python.Kill()
	}
	cmd := exec.Command(program(t, m.Salt, "python"), "-W", "ignore", "-c", clientScript, m.ConfigDir)
	requests, err := cmd.StdinPipe()
	Check(t, err)
	output, input, err := os.Pipe()
	Check(t, err)
	defer input.Close()
	cmd.Stdout = input
	c.python, c.requests, c.replies = Start(m.owner, cmd), requests, make(chan *value.Dict, 1)
	go c.read(output, c.replies)
	m.waitUntil(t, "the master answers", func() bool { return len(c.replies) > 0 || !c.python.Running() })
	c.reply(t)
}

// read runs until the Python process ends.
func (c *client) read(output io.ReadCloser, replies chan<- *value.Dict) {
	defer output.Close()
	defer close(replies)
	for in := bufio.NewReader(output); ; {
		var size uint32
		if binary.Read(in, binary.BigEndian, &size) != nil {
			return
		}
		packed := make([]byte, size)
		if _, err := io.ReadFull(in, packed); err != nil {
			return
		}
		unpacked, _ := msgpack.Unmarshal(packed)
		message, ok := unpacked.(*value.Dict)
		if !ok {
			return
		}
		if tag, isEvent := message.At("tag").(string); isEvent {
			c.dispatch(Event{tag, message.Sub("data")})
		} else {
			replies <- message
		}
	}
}

func (c *client) ask(t T, request *value.Dict) value.Value {
	t.Helper()
	packed, err := msgpack.Marshal(request)
	Check(t, err)
	c.turn.Lock()
	defer c.turn.Unlock()
	_, err = c.requests.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(packed))), packed...))
	Check(t, err)
	return c.reply(t)
}

func (c *client) reply(t T) value.Value {
	t.Helper()
	var reply *value.Dict
	select {
	case reply = <-c.replies:
	case <-time.After(patience):
		c.python.Kill() // Its late reply would pass for the next one.
	}
	if reply == nil {
		t.Fatalf("Salt's client did not answer:\n%s", c.python.Log())
	}
	if problem := reply.At("error"); problem != nil {
		t.Fatalf("Salt's client: %v", problem)
	}
	return reply.At("result")
}

func (c *client) key(t T, action, name string) value.Value {
	t.Helper()
	return c.ask(t, value.DictOf("do", "key", "action", action, "name", name))
}

// Client is the process of Salt's client.
func (c *client) Client() *Process {
	c.turn.Lock()
	defer c.turn.Unlock()
	return c.python
}

// WaitPending waits until the id has offered its key.
func (c *client) WaitPending(t T, id string) {
	t.Helper()
	wait.Until(t, id+" offers its key", func() bool {
		found, _ := c.key(t, "key_str", id).(*value.Dict)
		return found.Has("minions_pre")
	})
}

// Accept waits for the id's key, and accepts it.
func (c *client) Accept(t T, id string) {
	t.Helper()
	c.WaitPending(t, id)
	c.key(t, "accept", id)
}

// Reject waits for the id's key, and rejects it.
func (c *client) Reject(t T, id string) {
	t.Helper()
	c.WaitPending(t, id)
	c.key(t, "reject", id)
}

// Delete is salt-key -d. The publish key changes at the master's next loop_interval.
func (c *client) Delete(t T, id string) {
	t.Helper()
	c.key(t, "delete_key", id)
}

// Rotate has the master change its publish key, and waits until it has. That
// takes up to its loop_interval, which is a minute unless set.
func (c *client) Rotate(t T) {
	t.Helper()
	events := c.Watch(t, "key")
	defer events.Close()
	c.key(t, "rotate", "")
	for !events.Next(t).Data.Has("rotate_aes_key") {
		continue
	}
}
