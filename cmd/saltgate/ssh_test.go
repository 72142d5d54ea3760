package main

import (
	"os"
	"strings"
	"testing"
)

func TestSSHTakesFlagsAsSaltDoes(t *testing.T) {
	site(t, map[string]string{
		"hosts":    "{% for id in 'cab' %}\n{{ id }}: {proxy: {proxytype: dummy}}\n{% endfor %}",
		"Saltfile": "salt-ssh: {roster_file: ~/hosts, output: json, output_indent: -1, roster: flat, refresh_cache: True, ssh_options: [ConnectTimeout=1]}",
	})
	home, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	for args, want := range map[string]string{
		"*|test.true|--static": `{"c": true, "a": true, "b": true}`,
		"-sL|a b|test.true":    `{"a": true, "b": true}`,
		"-sL|a, b|test.true":   `{"a": true, "b": true}`,
		"a|test.true|--out=txt|--no-colour|--state_output=terse": "a: True",
	} {
		if out, err := saltgate(t, strings.Split("ssh|"+args, "|")...); out != want+"\n" || err != nil {
			t.Errorf("%s: got %q, %v", args, out, err)
		}
	}
	if out, err := saltgate(t, "ssh", "a", "-r", "true"); err == nil || !strings.Contains(out, "use net.cli") {
		t.Errorf("a shell command for a device gives %q, %v", out, err)
	}
	if _, err := saltgate(t, "ssh", "--roster=scan", "a", "test.true"); err == nil || !strings.Contains(err.Error(), "flat roster") {
		t.Errorf("another kind of roster gives %v", err)
	}
}
