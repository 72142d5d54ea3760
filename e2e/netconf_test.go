//go:build full

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"saltgate/e2e/lab"
	"saltgate/internal/value"
	"saltgate/internal/wait"
)

const (
	ietfInterfaces = `<interfaces xmlns="urn:ietf:params:xml:ns:yang:ietf-interfaces">`
	ietfSystem     = `<system xmlns="urn:ietf:params:xml:ns:yang:ietf-system">`
)

func ietfPort(name, inner string) string {
	return ietfInterfaces + "<interface><name>" + name + `</name><type xmlns:t="urn:ietf:params:xml:ns:yang:iana-if-type">t:ethernetCsmacd</type>` +
		inner + "</interface></interfaces>"
}

// netconfd is Debian's server behind an sshd of its own, and the minion that has it as its device.
type netconfd struct {
	*testing.T
	master *lab.Master
	id     string
	proxy  lab.Map
}

func startNetconfd(t *testing.T, m *lab.Master, id string, flags ...string) netconfd {
	for program, pkg := range map[string]string{"/usr/sbin/netconfd": "netconfd", "/usr/sbin/sshd": "openssh-server"} {
		if _, err := os.Stat(program); err != nil {
			t.Fatalf("install the Debian package %s: %v", pkg, err)
		}
	}
	me, err := user.Current()
	lab.Check(t, err)
	if me.Uid == "0" {
		lab.Check(t, os.MkdirAll("/run/sshd", 0o755))
	}
	dir, port := lab.TempDir(t), lab.FreePort(t)
	for _, key := range []string{"host", "id"} {
		lab.Check(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, key)).Run())
	}
	server := exec.Command("/usr/sbin/netconfd", append(flags, fmt.Sprint("--port=", port), "--ncxserver-sockname="+dir+"/ncx.sock", "--superuser="+me.Username,
		"--startup="+dir+"/startup.xml", "--module=iana-if-type", "--module=ietf-interfaces", "--module=ietf-ip", "--module=ietf-system")...)
	server.Dir, server.Env = dir, append(os.Environ(), "HOME="+dir)
	lab.WriteFile(t, dir+"/startup.xml", `<config xmlns="urn:ietf:params:xml:ns:netconf:base:1.0">`+ietfSystem+"<hostname>nc.example.net</hostname></system></config>")
	lab.Start(t, server)
	wait.Until(t, "netconfd listens", func() bool {
		_, err := os.Stat(dir + "/ncx.sock")
		return err == nil
	})
	lab.WriteFile(t, dir+"/sshd_config", fmt.Sprintf(`ListenAddress 127.0.0.1:%[2]d
HostKey %[1]s/host
AuthorizedKeysFile %[1]s/id.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
Subsystem netconf /usr/sbin/netconf-subsystem --ncxserver-sockname=%[2]d@%[1]s/ncx.sock
`, dir, port))
	lab.Start(t, exec.Command("/usr/sbin/sshd", "-D", "-e", "-f", dir+"/sshd_config")).WaitLog(t, "Server listening")
	d := netconfd{t, m, id, lab.Map{"proxytype": "netconf", "host": "127.0.0.1", "port": port, "username": me.Username, "key_file": dir + "/id"}}
	m.SetPillar(t, id, lab.Map{"proxy": d.proxy})
	return d
}

// ok runs a function that must succeed, and whose return must show each of the texts.
func (d netconfd) ok(fun string, kwargs lab.Kwargs, texts ...string) *value.Dict {
	d.Helper()
	return d.expect(0, fun, kwargs, texts)
}

func (d netconfd) fails(fun string, kwargs lab.Kwargs, texts ...string) {
	d.Helper()
	before := d.running()
	d.expect(1, fun, kwargs, texts)
	d.holds(before)
}

func (d netconfd) expect(retcode int, fun string, kwargs lab.Kwargs, texts []string) *value.Dict {
	d.Helper()
	got := d.master.Call(d, d.id, fun, kwargs)
	for _, text := range append(texts, "") {
		if min(got.Retcode, 1) != retcode || !strings.Contains(value.Repr(got.Value), text) {
			d.Fatalf("%s %v gave %s; want the return code %d and %q", fun, kwargs, got, retcode, text)
		}
	}
	return got.Dict()
}

func (d netconfd) running() string {
	d.Helper()
	return value.Str(d.ok("netconf.get_config", nil).At("out"))
}

func (d netconfd) holds(config string) {
	d.Helper()
	if got := d.running(); got != config {
		d.Fatalf("the device holds\n%s\nwant\n%s", got, config)
	}
}

// changes is what must hold with and without a candidate.
func (d netconfd) changes() {
	const unchanged = "'already_configured': True"
	old, apply := d.running(), lab.Kwargs{"mods": "netconfd"}
	d.ok("state.apply", lab.Kwargs{"mods": "netconfd", "test": true}, "'result': None", "<description>R&amp;D on nc</description>")
	d.ok("state.apply", lab.Kwargs{"mods": "netconfd.raw", "test": true}, "dry run")
	d.ok("netconf.edit_config", lab.Kwargs{"config": ietfPort("e9", ""), "test": true}, "e9")
	d.holds(old)
	d.ok("state.apply", apply, "Configuration changed!")
	d.ok("state.apply", apply, "'changes': {}", "'result': True")
	d.ok("net.interfaces", nil, "'e0': {'is_up': False, 'is_enabled': True, 'description': 'R&D on nc'")
	d.ok("net.ipaddrs", nil, "{'e0': {'ipv4': {'192.0.2.1': {'prefix_length': 24}}}}")

	one := d.running()
	d.fails("net.load_config", lab.Kwargs{"text": ietfPort("e1", "") + ietfSystem + "<bogus/></system>"}, "bogus")
	d.fails("net.load_config", lab.Kwargs{"text": ietfInterfaces + "<interface><name>no-type</name></interface></interfaces>"}, "type")
	d.fails("net.load_config", lab.Kwargs{"text": "<interfaces>"}, "not well-formed")
	d.ok("netconf.edit_config", lab.Kwargs{"config": ietfPort("e1", "")}, "+     <name>e1</name>")
	d.ok("net.rollback", nil)
	d.holds(one)

	remove := lab.Kwargs{"text": ietfInterfaces + `<interface nc:operation="remove"><name>e0</name></interface></interfaces>`}
	d.ok("net.load_config", remove, "-     <name>e0</name>")
	d.ok("net.load_config", remove, unchanged)
	replace := lab.Kwargs{"text": ietfPort("e2", ""), "replace": true}
	d.ok("net.load_config", replace, "-   <hostname>")
	d.ok("net.load_config", replace, unchanged)
	if now := d.running(); strings.Contains(now, "hostname") || !strings.Contains(now, "e2") {
		d.Fatalf("after a replace, the device holds %s", now)
	}
	d.ok("net.load_config", lab.Kwargs{"text": one, "replace": true})
	d.holds(one)

	d.ok("netconf.edit_config", lab.Kwargs{"config": ietfPort("e3", ""), "target": "candidate"}, "e3")
	d.holds(one)
	d.ok("net.commit", nil)
	d.ok("netconf.get_config", nil, "e3")
}

func (d netconfd) unconfirmed(port string, revertIn any, timer string) lab.Kwargs {
	d.Helper()
	reply := d.ok("net.load_config", lab.Kwargs{"text": ietfPort(port, ""), "revert_in": revertIn}, "'revert_timer': '"+timer)
	return lab.Kwargs{"jid": reply.At("commit_id")}
}

func TestFullNETCONFOnNetconfd(t *testing.T) {
	t.Parallel()
	m := master3008(t)
	candidate := startNetconfd(t, m, "netconfd-candidate", "--target=candidate")
	direct := startNetconfd(t, m, "netconfd-running", "--target=running", "--with-startup=true")
	other := netconfd{t, m, "netconfd-other", candidate.proxy}
	m.SetPillar(t, other.id, lab.Map{"proxy": other.proxy})
	m.Serve(t, map[string]string{
		"netconfd/init.sls": "port:\n  netconfig.managed:\n    - template_name: salt://netconfd/port.xml\n",
		"netconfd/port.xml": "\ufeff<?xml version=\"1.0\"?>\r\n" + ietfPort("e0", `<description>{{ "R&D"|e }} on {{ grains.hostname }}</description><enabled>true</enabled>
			<ipv4 xmlns="urn:ietf:params:xml:ns:yang:ietf-ip"><address><ip>192.0.2.1</ip><prefix-length>24</prefix-length></address></ipv4>`),
		"netconfd/raw.sls": "{% set sent = salt.netconf.rpc('<edit-config><target><running/></target><config>" + ietfPort("raw", "") + "</config></edit-config>') %}\n" +
			"raw: {test.show_notification: [text: {{ sent.comment|json }}]}\n",
	})
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "netconfd-control", Members: []string{candidate.id, direct.id, other.id}})

	t.Run("reading", func(t *testing.T) {
		d := candidate
		d.T = t
		d.ok("net.facts", nil, "'hostname': 'nc', 'fqdn': 'nc.example.net'")
		d.ok("netconf.capabilities", nil, "urn:ietf:params:netconf:base:1.1")
		d.ok("netconf.get", nil, "<netconf-state")
		d.ok("netconf.get_schema", lab.Kwargs{"identifier": "ietf-interfaces"}, "module ietf-interfaces {")
		d.ok("netconf.rpc", lab.Kwargs{"rpc": "<get-config><source><running/></source></get-config>"}, "<data", "<hostname>")
		for _, filter := range []lab.Kwargs{
			{"filter": ietfSystem + "<hostname/></system>"},
			{"xpath": "/sys:system/sys:hostname", "namespaces": lab.Map{"sys": "urn:ietf:params:xml:ns:yang:ietf-system"}},
		} {
			if out := value.Str(d.ok("netconf.get_config", filter, "<hostname>").At("out")); strings.Contains(out, "nacm") {
				t.Errorf("%v gave %s", filter, out)
			}
		}
		d.fails("netconf.get_schema", lab.Kwargs{"identifier": "no-such-model"}, "get-schema")
		d.fails("netconf.rpc", lab.Kwargs{"rpc": "<no-such-operation/>"}, "no-such-operation")
	})
	t.Run("only running", func(t *testing.T) {
		d := direct
		d.T = t
		d.changes()
		d.ok("netconf.get_config", lab.Kwargs{"source": "startup"}, "e3")
		d.fails("net.load_config", lab.Kwargs{"text": ietfPort("e4", ""), "revert_in": 5, "auto_confirm": true}, "confirmed-commit")
		old := d.running()
		d.ok("net.cancel_commit", d.unconfirmed("e4", 5, "saltgate"))
		d.holds(old)
	})
	t.Run("candidate", func(t *testing.T) {
		d := candidate
		d.T, other.T = t, t
		d.changes()
		old := d.running()
		d.ok("net.cancel_commit", d.unconfirmed("e4", 5, "device"))
		d.holds(old)
		expired := d.unconfirmed("e4", "1s", "device")
		wait.Until(t, "netconfd reverts the commit", func() bool { return d.running() == old })
		d.fails("net.confirm_commit", expired)

		theirEdit := lab.Kwargs{"rpc": "<edit-config><target><candidate/></target><config>" + ietfPort("theirs", "") + "</config></edit-config>"}
		discard := lab.Kwargs{"rpc": "<discard-changes/>"}
		other.ok("netconf.rpc", theirEdit)
		d.fails("net.load_config", lab.Kwargs{"text": ietfPort("e5", "")}, "cannot lock")
		d.ok("netconf.get_config", lab.Kwargs{"source": "candidate"}, "theirs")
		other.ok("netconf.rpc", discard)

		pending := d.unconfirmed("e5", 5, "device")
		other.fails("net.load_config", lab.Kwargs{"text": ietfPort("e6", "")}, "confirmed-commit pending")
		other.ok("netconf.rpc", theirEdit)
		d.fails("net.confirm_commit", pending, "still awaits confirmation")
		other.ok("netconf.rpc", discard)
		d.ok("net.confirm_commit", pending)
		d.ok("net.load_config", lab.Kwargs{"text": ietfPort("e6", ""), "revert_in": 5, "auto_confirm": true})
		other.ok("net.load_config", lab.Kwargs{"text": ietfPort("e7", "")})
		d.ok("netconf.get_config", nil, "e5", "e6", "e7")
	})
}
