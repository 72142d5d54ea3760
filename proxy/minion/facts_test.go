package minion

import (
	"testing"

	"saltgate/internal/value"
)

func TestAnEnginesUptimeIsNoChangeOfFacts(t *testing.T) {
	read := func(uptime, status string) facts {
		engine := value.DictOf("up_time", uptime, "status", status)
		return facts{grains: value.DictOf("uptime", uptime, "junos_facts", value.DictOf("RE0", engine, "RE1", nil))}
	}
	first := read("1 day", "OK")
	if !value.Equal(first.steady(), read("2 days", "OK").steady()) {
		t.Error("time alone changed the facts")
	}
	if value.Equal(first.steady(), read("1 day", "Failed").steady()) {
		t.Error("an engine's failure did not change the facts")
	}
	if !value.Equal(first.grains, read("1 day", "OK").grains) {
		t.Errorf("comparing left the grains as %s", value.Repr(first.grains))
	}
}
