package main

import (
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

func TestANewcomersMistakeSaysWhatToDo(t *testing.T) {
	site(t, map[string]string{})
	for args, want := range map[string]string{
		"":                   "--proxyid ID",
		"--proxid x":         "see `saltgate --help`",
		"call sw1":           "usage: saltgate call MINION FUNCTION",
		"ssh":                "usage: saltgate ssh TARGET FUNCTION",
		"hostkey acept sw1":  "see `saltgate hostkey",
		"hostkey accept sw1": "check the id",
		"status":             "start one",
		"check nope":         "name the top folder",
		"render nope.j2":     "--file-root",
	} {
		if _, err := saltgate(t, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("saltgate %s: %v", args, err)
		}
	}
	t.Chdir(t.TempDir())
	if _, err := saltgate(t, "--proxyid", "x"); err == nil || !strings.Contains(err.Error(), "write `master: HOST` in") {
		t.Errorf("with no configuration: %v", err)
	}
	denied := fmt.Errorf("key: %w", &fs.PathError{Op: "open", Path: "minion.pem", Err: syscall.EACCES})
	if err := advise(denied); !strings.Contains(err.Error(), "run this as the user") {
		t.Errorf("with no permission: %v", err)
	}
}
