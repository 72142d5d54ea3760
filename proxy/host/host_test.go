package host_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/drivers/dummy"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/local"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/modules"
)

// server is a device with every capability of a host. Its index has tinc 2.0 and bird 3.0.
type server struct {
	drivers.Driver
	drivers.Host
	drivers.Packages
	drivers.Services
	enabled, reloaded bool
}

func (*server) RefreshPackages(context.Context) error { return nil }

func (s *server) InstallPackagesWith(ctx context.Context, packages []drivers.Package, _ drivers.InstallOptions) error {
	return s.InstallPackages(ctx, packages)
}

func (s *server) PurgePackages(ctx context.Context, names []string) error {
	return s.RemovePackages(ctx, names)
}

func (s *server) ServiceExists(ctx context.Context, name string) (bool, error) {
	names, err := s.ServiceNames(ctx)
	return slices.Contains(names, name), err
}

func (s *server) NewerPackages(ctx context.Context, names []string) ([]drivers.Package, error) {
	installed, err := s.InstalledPackages(ctx)
	if names == nil {
		names = []string{"tinc"}
	}
	return slices.DeleteFunc([]drivers.Package{{Name: "tinc", Version: "2.0"}, {Name: "bird", Version: "3.0"}}, func(p drivers.Package) bool {
		return slices.Contains(installed, p) || !slices.Contains(names, p.Name)
	}), err
}

func (s *server) ServiceEnabled(context.Context, string) (bool, error) { return s.enabled, nil }

func (s *server) EnableService(_ context.Context, _ string, atBoot bool) error {
	s.enabled = atBoot
	return nil
}

func (s *server) ReloadService(context.Context, string) error {
	s.reloaded = true
	return nil
}

// withDevice is a minion whose device is replaced.
type withDevice struct {
	call.Minion
	device *devices.Device
}

func (m withDevice) Device() (*devices.Device, error) { return m.device, nil }

func TestStatesActOnADeviceThatIsAHost(t *testing.T) {
	disk := t.TempDir()
	inner, _ := dummy.Platform.Open(t.Context(), drivers.Settings{}, nil)
	s := &server{Driver: inner, Host: local.Host{Disk: local.Disk{Home: disk}, Commands: true}, Packages: inner.(drivers.Packages), Services: inner.(drivers.Services)}
	m := miniontest.New(t, miniontest.Options{Files: map[string]string{"site.sls": strings.ReplaceAll(`
stale: pkg.uptodate
bird: pkg.latest
tools: {pkg.installed: [{pkgs: [apache, {frr: '9.1'}]}]}
redbull: pkg.removed
DISK/etc/ntp.conf: {file.managed: [{contents: server a}, {makedirs: true}]}
touch 'a b': {cmd.run: [{creates: DISK/a b}]}
ntp: {service.running: [{reload: true}, {watch: [{file: DISK/*}]}]}
samba: {service.running: [{enable: true}]}`, "DISK", disk)}})
	device := devices.New(devices.Options{ID: "web", Dir: t.TempDir(), Log: m.Log(), Target: devices.Target{Platform: &drivers.Platform{
		Name: "server", Driver: (*server)(nil),
		Open: func(context.Context, drivers.Settings, drivers.Pins) (drivers.Driver, error) { return s, nil },
	}}})
	defer device.Close()
	run := func(fun string, test value.Value, args ...value.Value) value.Value {
		ctx, j := call.NewJob(t.Context(), &call.Request{}, withDevice{m.Minion, device}, modules.Registry())
		defer j.Cancel(nil)
		returned, err := j.Call(ctx, fun, args, map[bool]*value.Dict{true: value.DictOf("test", test)}[test != nil])
		if err != nil || j.Retcode != 0 {
			t.Fatalf("%s gave %v, %s", fun, err, value.Str(returned))
		}
		return returned
	}
	comments := func(test bool) (list []string) {
		for _, result := range run("state.apply", test, "site").(*value.Dict).All() {
			first, _, _ := strings.Cut(strings.ReplaceAll(value.Str(result.(*value.Dict).At("comment")), disk, ""), "\n")
			list = append(list, first)
		}
		return list
	}
	expect := func(got []string, want string) {
		t.Helper()
		if text := strings.Join(got, "\n"); text != strings.TrimSpace(want) {
			t.Errorf("got\n%s\nwant%s", text, want)
		}
	}
	expect(comments(true), `
System update will be performed
The following packages would be installed/upgraded: bird
The following packages would be installed/updated: frr
The following packages will be removed: redbull.
The file /etc/ntp.conf is set to be changed
Command "touch 'a b'" would have been executed
Service is set to be reloaded
Service samba is set to start`)
	expect(comments(false), `
Upgrade ran successfully
The following packages were successfully installed/upgraded: bird
The following packages were installed/updated: frr=9.1
All targeted packages were removed.
File /etc/ntp.conf updated
Command "touch 'a b'" run
Service reloaded
Service samba has been enabled, and is running`)
	run("cp.get_file", nil, "salt://site.sls", disk+"/etc")
	if copied, err := os.ReadFile(disk + "/etc/site.sls"); err != nil || run("cp.get_file_str", nil, disk+"/etc/site.sls") != string(copied) {
		t.Errorf("cp did not act on the host: %v", err)
	}
	changed := value.Str(run("pkg.install", nil, "tinc", false, "2.0"))
	expect(comments(false), `
System is already up-to-date
Package bird is already up-to-date
All specified packages are already installed and are at the desired version
All specified packages are already absent
File /etc/ntp.conf is in the correct state
/a b exists
The service ntp is already running
The service samba is already running`)
	if data, _ := os.ReadFile(filepath.Join(disk, "etc/ntp.conf")); string(data) != "server a\n" || !s.reloaded || changed != "{'tinc': {'old': '2.4', 'new': '2.0'}}" {
		t.Errorf("the file holds %q, reloaded is %t, and pkg.install gave %s", data, s.reloaded, changed)
	}
}

func TestOnANetworkDeviceTheGatewaysHostIsConfined(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "file")
	m := miniontest.New(t, miniontest.Options{})
	for want, jobs := range map[string][][]string{
		"saltgate:local_commands": {{"cmd.run", "touch " + outside}, {"state.single", "cmd.run", "touch " + outside}},
		"saltgate:local_paths":    {{"file.write", outside, "x"}, {"file.read", outside}, {"state.single", "file.managed", outside}, {"state.single", "file.absent", outside}},
		"dry run":                 {{"state.template_str", "{% do salt['file.write']('note', 'x') %}", "test=True"}},
	} {
		for _, job := range jobs {
			if got := m.Salt(job[0], job[1:]...); got.Retcode == 0 || !strings.Contains(value.Str(got.Value), want) {
				t.Errorf("%q gave %s", job, value.Str(got.Value))
			}
		}
	}
	if _, err := os.Stat(outside); err == nil {
		t.Error("the file outside was made")
	}
	m.Salt("file.write", "note", "kept")
	if got := m.Salt("file.read", "note").Value; got != "kept\n" {
		t.Errorf("the minion's own file holds %v", got)
	}
}
