package sim

// Telnet's commands and options (RFC 854, 857, 858).
const (
	telnetSE   = 240
	telnetSB   = 250
	telnetWill = 251
	telnetIAC  = 255

	telnetEcho            = 1
	telnetSuppressGoAhead = 3
)

const telnetLoginTries = 3

func (d *Device) serveTelnet(c *conn) {
	t := newTerminal(d.newStream(c, c))
	t.telnet = true
	_, _ = t.out.Write([]byte{telnetIAC, telnetWill, telnetEcho, telnetIAC, telnetWill, telnetSuppressGoAhead})
	t.print("\nUser Access Verification\n\n")
	for range telnetLoginTries {
		t.print("Username: ")
		user, err := t.readLine(true)
		if err != nil {
			return
		}
		t.print("Password: ")
		password, err := t.readLine(false)
		if err != nil {
			return
		}
		if d.login(user, password) {
			t.serve(d.machine.(Shell))
			return
		}
		t.print("% Login invalid\n\n")
	}
	_ = t.out.Flush()
}

// skipTelnetCommand reads what follows an IAC. A failed read shows again at the next one.
func (t *Terminal) skipTelnetCommand() {
	command, err := t.in.ReadByte()
	switch {
	case err != nil:
	case command == telnetSB:
		_, _ = t.in.ReadSlice(telnetSE)
	case command >= telnetWill && command < telnetIAC:
		_, _ = t.in.Discard(1)
	}
}
