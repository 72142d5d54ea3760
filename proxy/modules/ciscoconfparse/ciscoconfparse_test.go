package ciscoconfparse_test

import (
	"testing"

	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

// The results are those of ciscoconfparse 1.6.50.
func TestFamilies(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Files: map[string]string{
		"c": "banner motd ^C\nAuthorized use\n! only\n^C\nbanner login #one line#\nhostname a\ninterface  e1\n ip  address x\n!\n shutdown\ninterface e2\n service x\n  deep\n",
	}})
	for want, call := range map[string][]string{
		"['banner motd ^C']":          {"find_lines_w_child", "^banner", "Authorized"},
		"['banner login #one line#']": {"find_lines_wo_child", "^banner", "."},
		"['interface  e1']":           {"find_lines_w_child", "^interface e", "ip address", "True"},
		"['interface e2']":            {"find_lines_wo_child", "^interface e", "ip address", "ignore_ws=True"},
		"[]":                          {"find_lines_w_child", "^interface", "ip address|deep"},
	} {
		nettest.Equal(t, m.Salt("ciscoconfparse."+call[0], append([]string{"None", "salt://c"}, call[1:]...)...).Value, want)
	}
}
