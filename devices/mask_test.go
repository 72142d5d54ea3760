package devices

import (
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/internal/secret"
)

func TestMaskConfig(t *testing.T) {
	for _, line := range []string{
		"+username ops privilege 15 secret 9 s3cr3t",
		"-enable password s3cr3t",
		"+snmp-server community s3cr3t RO",
		"+snmp-server host 192.0.2.1 version 2c s3cr3t",
		"+snmp-server user u g v3 auth sha s3cr3t priv aes s3cr3t",
		"+ neighbor 192.0.2.1 password 7 s3cr3t\r\n",
		" ip ospf message-digest-key 1 md5 s3cr3t",
		"tacacs-server host 192.0.2.1 key 7 s3cr3t",
		"crypto isakmp key s3cr3t address 192.0.2.1",
		"  key-string s3cr3t",
		" standby 1 authentication s3cr3t",
		`+    encrypted-password "$6$s3cr3t"; ## SECRET-DATA`,
		"[edit snmp community s3cr3t]",
		"set snmp community s3cr3t authorization read-only",
		"<secret5>s3cr3t</secret5>",
		"<community-name>s3cr3t</community-name>",
		`{"cmd": "enable", "input": "s3cr3t"}`,
		"+" + strings.Repeat("MIIEs3cr3t", 7),
	} {
		if got := MaskConfig(line); strings.Contains(got, "s3cr3t") || !strings.Contains(got, secret.Mask) {
			t.Errorf("%q became %q", line, got)
		}
	}
	harmless := "+interface Ethernet1\r\n+ description monkey business\n set community 65000:1\naaa authentication login default local\n"
	if got := MaskConfig(harmless); got != harmless {
		t.Errorf("got %q", got)
	}
}

func TestTranscriptMasksASecretSplitBetweenWrites(t *testing.T) {
	var out strings.Builder
	w := &transcript{to: &out, settings: drivers.Settings{Enable: secret.New(password)}}
	for _, b := range []byte("sw1>" + password + "\r\nsw1#" + password) {
		_, _ = w.Write([]byte{b})
	}
	if w.flush(); out.String() != "sw1>"+secret.Mask+"\nsw1#"+secret.Mask+"\n" {
		t.Errorf("got %q", out.String())
	}
}

func TestARefusalKeepsTheWordThatEOSPointsAt(t *testing.T) {
	for text, want := range map[string]string{
		"the switch refused 'vlan foo': Invalid input (at token 1: 'foo')":                   "(at token 1: 'foo')",
		`CLI command 3 of 3 'foo' failed [errors: ["Invalid input (at token 0: 'foo')"]]`:    `(at token 0: 'foo')"]]`,
		"the switch refused 'enable secret 4 s3cr3t': Invalid input (at token 3: 's3cr3t')":  "'enable secret " + secret.Mask,
		"the switch refused 'enable secret 4 s3cr3t':\nInvalid input (at token 3: 's3cr3t')": "(at token " + secret.Mask,
		"the switch refused 'token s3cr3t': Invalid input (at token 1: 's3cr3t')":            "'token " + secret.Mask,
	} {
		if got := MaskRefusal(drivers.Errorf(drivers.ErrRejected, "%s", text)).Error(); !strings.HasSuffix(got, want) || strings.Contains(got, "s3cr3t") {
			t.Errorf("%q became %q", text, got)
		}
	}
}
