package drivers

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

type toyOptions struct {
	inline    bool
	transport string
	wait      time.Duration
}

type toyDriver struct{ Driver }

func (*toyDriver) CLI(context.Context, string) (string, error) { return "", nil }

func toyPlatform() *Platform {
	return &Platform{Name: "toy", Aliases: []string{"plaything"}, Driver: (*toyDriver)(nil), ReadArgs: func(s *Settings, args *Args) {
		o := toyOptions{transport: "ssh"}
		args.Bool(&o.inline, "inline")
		args.Choice(&o.transport, []string{"ssh", "telnet"}, "transport")
		args.Seconds(&o.wait, "wait")
		args.Secret(&s.Enable, "secret", "enable_password")
		args.Accept("fast_cli")
		s.Options = o
	}}
}

func TestSettingsReadOptionalArgs(t *testing.T) {
	args := map[string]any{"port": "2222", "inline": true, "wait": 1.5, "secret": nil, "enable_password": 1234, "fast_cli": false}
	s, err := toyPlatform().Settings(Settings{Host: "::1"}, args)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := OptionsOf[toyOptions](s), (toyOptions{true, "ssh", 1500 * time.Millisecond}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if s.Address(22) != "[::1]:2222" || s.Enable.Reveal() != "1234" || s.Timeout != DefaultTimeout {
		t.Errorf("got %+v", s)
	}
	if again, _ := toyPlatform().Settings(Settings{Host: "::1"}, args); again != s {
		t.Error("the same arguments gave different settings")
	}
}

func TestSettingsRefuseBadArgs(t *testing.T) {
	for want, args := range map[string]map[string]any{
		"does not support a, b":                {"b": 1, "a": nil},
		"inline must be True or False":         {"inline": "hunter2"},
		"secret must be text":                  {"secret": []any{"hunter2"}},
		"transport must be one of ssh, telnet": {"transport": "hunter2"},
		"port must be between":                 {"port": 70000},
		"port must be a whole number":          {"port": true},
		"wait must be a number of seconds":     {"wait": -1},
	} {
		_, err := toyPlatform().Settings(Settings{}, args)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRegistryAndCapabilities(t *testing.T) {
	registry := Registry{toyPlatform()}
	p, err := registry.Find("plaything")
	if err != nil || !Supports[CLI](p) || Supports[Configurer](p) {
		t.Errorf("got %v, %v", p, err)
	}
	if _, err := registry.Find("iosxr"); !errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), "the drivers are toy") {
		t.Errorf("got %v", err)
	}
}

func TestKindOfIsTheOutermost(t *testing.T) {
	err := fmt.Errorf("sw1: %w", Errorf(ErrOutcomeUnknown, "commit: %w", Errorf(ErrTimedOut, "no reply")))
	if KindOf(err) != ErrOutcomeUnknown || !errors.Is(err, ErrTimedOut) || err.Error() != "sw1: commit: no reply" {
		t.Errorf("got %q of kind %q", err, KindOf(err))
	}
}
