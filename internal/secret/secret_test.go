package secret

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

func TestTextNeverPrints(t *testing.T) {
	login := struct {
		Exported Text
		hidden   Text
	}{New("hunter2"), New("hunter2")}

	var out strings.Builder
	fmt.Fprintf(&out, "%v %+v %#v %q", login, login, login, login.Exported)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("login", "all", login, "one", login.hidden)
	if err := json.NewEncoder(&out).Encode(login); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "hunter2") {
		t.Errorf("the secret shows in %s", out.String())
	}
	if login.hidden != login.Exported || login.hidden.Reveal() != "hunter2" {
		t.Error("equal secrets must compare equal and reveal their text")
	}
}

func TestScrubMasksNestedSecretsWhole(t *testing.T) {
	got := Scrub("enable lab-2024 then lab", New("lab"), Text{}, New("lab-2024"))
	if want := "enable " + Mask + " then " + Mask; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
