package sim

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

// toy counts on every protocol.
type toy struct {
	count int
	files Files
}

func (m *toy) Running() string { return fmt.Sprint("count ", m.count) }
func (*toy) Locked() bool      { return false }
func (m *toy) Reboot()         { m.count = 0 }

func (m *toy) Shell(t *Terminal) CommandLine      { return toyLine{m, t} }
func (m *toy) Exec(s *Stream, command string) int { return s.SCP(command, m.files) }

func (m *toy) Subsystem(name string) func(*Stream) {
	if name != "echo" {
		return nil
	}
	return func(s *Stream) { _, _ = io.Copy(s, s) }
}

func (m *toy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if errors.Is(SessionOf(r).Do("add", func() { m.count++ }), ErrRefused) {
		w.WriteHeader(http.StatusBadRequest)
	}
}

type toyLine struct {
	*toy
	terminal *Terminal
}

func (toyLine) Prompt() string        { return "toy#" }
func (toyLine) Refusal(string) string { return "% No" }

func (l toyLine) Run(line string) string {
	switch line {
	case "add":
		l.count++
	case "long":
		l.terminal.Length = 3
		return "1\n2\n3\n4\n5\n6\n"
	case "enable":
		l.terminal.AskSecret("Password: ", strings.ToUpper)
	case "exit":
		l.terminal.Logout()
	}
	return ""
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func start(t *testing.T, name string) *Device {
	p := &Personality{Name: "toy", Protocol: SSH, New: func(*Device) Machine { return &toy{files: Files{}} }}
	d := must(Start(p, Options{Name: name}))
	t.Cleanup(d.Close)
	return d
}

func address(d *Device, p Protocol) string { return fmt.Sprint(Host, ":", must(d.Listen(p))) }

func dial(d *Device, password string) (client *ssh.Client, hostKey string, err error) {
	client, err = ssh.Dial("tcp", address(d, SSH), &ssh.ClientConfig{
		User: DefaultUser, Auth: []ssh.AuthMethod{ssh.Password(password)},
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error { hostKey = ssh.FingerprintSHA256(key); return nil },
	})
	return client, hostKey, err
}

func session(d *Device) *ssh.Session {
	client, _, err := dial(d, DefaultPassword)
	return must(must(client, err).NewSession())
}

// typed returns all that a shell prints for the keys.
func typed(d *Device, keys string) string {
	s := session(d)
	s.Stdin = strings.NewReader(keys)
	out := must(s.StdoutPipe())
	return string(must(io.ReadAll(must(out, s.Shell()))))
}

func TestTerminal(t *testing.T) {
	d := start(t, "")
	erase := strings.Repeat("\b", 10) + strings.Repeat(" ", 10) + strings.Repeat("\b", 10)
	want := "toy#adx\b \bd\r\ntoy#long\r\n1\r\n2\r\n --More-- " + erase + "3\r\n4\r\n --More-- " + erase +
		"toy#enable\r\nPassword: \r\nWORD\r\ntoy#exit\r\n"
	if got := typed(d, "adx\bd\r\nlong\r qenable\nword\nexit\n"); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if got := d.Commands(); !slices.Equal(got, []string{"add", "long", "enable", "exit"}) {
		t.Errorf("got the log %q", got)
	}
}

func TestTelnet(t *testing.T) {
	d := start(t, "")
	conn := must(net.Dial("tcp", address(d, Telnet)))
	defer conn.Close()
	fmt.Fprintf(conn, "\xff\xfd\x01admin\r\nwrong\r\nadmin\r\x00%s\r\nadd\r\nexit\r\n", DefaultPassword)
	got := string(must(io.ReadAll(conn)))
	if accepted, refused := d.Logins(); accepted != 1 || refused != 1 || d.Running() != "count 1" || strings.Contains(got, DefaultPassword) {
		t.Errorf("got %q, %s, %d logins and %d refusals", got, d.Running(), accepted, refused)
	}
}

func TestFaults(t *testing.T) {
	for fault, want := range map[Fault]int{
		{Action: Refuse, Match: "ad", Nth: 2}:               2,
		{Action: Refuse, Match: "ad", Nth: 2, Repeat: true}: 1,
		{Action: Drop, Nth: 2}:                              1,
		{Action: Drop, Nth: 2, After: true}:                 2,
		{Action: Hang}:                                      0,
		{Action: Hang, After: true}:                         1,
		{Action: Drop, Match: "other"}:                      3,
	} {
		d := start(t, "")
		d.Inject(fault)
		if typed(d, "add\nadd\nadd\nexit\n"); d.Running() != fmt.Sprint("count ", want) {
			t.Errorf("%+v left %s, want %d", fault, d.Running(), want)
		}
	}
}

func TestIdentityFollowsTheName(t *testing.T) {
	key := func(d *Device) string {
		_, key, err := dial(d, "wrong")
		if err == nil {
			t.Error("a wrong password was let in")
		}
		return key
	}
	a, again, b := start(t, "a"), start(t, "a"), start(t, "b")
	if key(a) != key(again) || a.Serial != again.Serial || key(a) == key(b) || a.Serial == b.Serial {
		t.Errorf("got the serial numbers %s, %s and %s", a.Serial, again.Serial, b.Serial)
	}
	if a.ChangeKey(); key(a) == key(again) {
		t.Error("the key did not change")
	}
}

func TestHTTPSOutagesAndLatency(t *testing.T) {
	d := start(t, "")
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	want := func(password string, status int) {
		t.Helper()
		got := 0
		if reply, err := client.Post("https://admin:"+password+"@"+address(d, HTTPS), "", nil); err == nil {
			got = reply.StatusCode
			reply.Body.Close()
		}
		if got != status {
			t.Errorf("got the status %d, want %d", got, status)
		}
	}
	want("wrong", http.StatusUnauthorized)
	d.SetDown(true)
	want(DefaultPassword, 0)
	d.SetDown(false)
	d.LockOutOn("count 1")
	want(DefaultPassword, http.StatusOK)
	want(DefaultPassword, 0)
	d.Reboot()
	d.SetLatency(20 * time.Millisecond)
	started := time.Now()
	if want(DefaultPassword, http.StatusOK); time.Since(started) < 20*time.Millisecond {
		t.Error("there was no delay")
	}
}

func TestSubsystemsAndSCP(t *testing.T) {
	d := start(t, "")
	s := session(d)
	in, out := must(s.StdinPipe()), bufio.NewReader(must(s.StdoutPipe()))
	if s.RequestSubsystem("other") == nil || s.RequestSubsystem("echo") != nil {
		t.Fatal("the wrong subsystem was served")
	}
	if fmt.Fprintln(in, "hello"); must(out.ReadString('\n')) != "hello\n" {
		t.Error("no echo")
	}
	for _, c := range []struct{ command, input, want string }{
		{"scp -t 'flash:/a'", "T1 0 1 0\nC0644 2 x\nhi\x00", "\x00\x00\x00\x00"},
		{"scp -f flash:a", "\x00\x00\x00", "C0644 2 a\nhi\x00"},
		{"scp -f flash:b", "", "\x01scp: flash:b: No such file or directory\n"},
	} {
		s := session(d)
		s.Stdin = strings.NewReader(c.input)
		if got, err := s.Output(c.command); string(got) != c.want {
			t.Errorf("%s gave %q, %v", c.command, got, err)
		}
	}
}

func TestClock(t *testing.T) {
	d := start(t, "")
	var fired []int
	for _, hours := range []int{3, 1, 2, 5} {
		if timer := d.After(time.Duration(hours)*time.Hour, func() { fired = append(fired, hours) }); hours == 2 {
			timer.Stop()
		}
	}
	d.Advance(4 * time.Hour)
	d.Reboot()
	d.Advance(4 * time.Hour)
	if !slices.Equal(fired, []int{1, 3}) || d.Now().Sub(d.Booted()).Round(time.Hour) != 4*time.Hour {
		t.Errorf("got %v, and the uptime %v", fired, d.Now().Sub(d.Booted()))
	}
}

func TestCommands(t *testing.T) {
	commands := Commands[string]{
		"show ip route ...": "route", "show ipv6 route": "route6", "show interfaces": "all", "show interfaces *": "one",
		"show interfaces status": "status", "show inventory": "inventory",
	}
	for line, want := range map[string]string{
		"sh ip ro": "route[]", "SH IP RO a b": "route[a b]", "sh ipv ro": "route6[]", "sh int": "all[]", "sh int st": "status[]",
		"sh int Gi1": "one[Gi1]", "sh in": "", "show": "", "show inventory x": "",
	} {
		got := ""
		if entry, args, ok := commands.Find(line); ok {
			got = fmt.Sprint(entry, args)
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", line, got, want)
		}
	}
}

func TestFilter(t *testing.T) {
	for pipe, want := range map[string]string{
		" i a|c": "a\nc\n", "exclude [ab]": "c\n", "b b": " b\nc\n", "sec a": "a\n b\n", "count .": "Number of lines which match regexp = 3\n",
	} {
		if got, err := Filter("a\n b\nc\n", pipe); got != want || err != nil {
			t.Errorf("%q gave %q, %v", pipe, got, err)
		}
	}
}
