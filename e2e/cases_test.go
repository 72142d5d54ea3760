package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"slices"
	"strings"
	"testing"

	"saltgate/e2e/lab"
	"saltgate/internal/cases"
	"saltgate/internal/value"
	"saltgate/internal/wait"
)

// TestCases runs the conformance cases that need no master of their own.
func TestCases(t *testing.T) {
	runCases(t, func(t *testing.T, c cases.Case) *lab.Master {
		if c.Master != nil {
			t.Skip("TestFullCases runs it")
		}
		return master3008(t)
	})
}

// runCases runs every case on the master that masterFor gives. Proxies are kept from one case to the next where they can be.
func runCases(t *testing.T, masterFor func(*testing.T, cases.Case) *lab.Master) {
	for _, name := range []string{"calls", "states", "render", "targets"} {
		t.Run(name, func(fileTest *testing.T) {
			file := cases.Load(fileTest, name)
			f := &fleet{scope: &lab.Scope{Log: fileTest.Output()}}
			defer f.stop(fileTest)
			for _, c := range file.Cases {
				fileTest.Run(c.Name, func(t *testing.T) {
					m := masterFor(t, c)
					m.Serve(t, c.Files)
					special := c.Config != nil || c.Master != nil
					if special {
						f.stop(t)
					}
					if special || c.Dirty {
						defer f.stop(t)
					}
					if f.ids == nil {
						f.start(t, m, file, c.Config)
					}
					c.Run(t, caseSubject{t, f, m.Watch(t, "")})
				})
			}
		})
	}
}

// fleet is the proxies of one file of cases.
type fleet struct {
	master *lab.Master
	ids    []string
	scope  *lab.Scope
}

// casesKey is one key for all the proxies that take the cases' ids in turn.
var casesKey = once(func() string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	lab.Check(shared, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
})

func (f *fleet) start(t *testing.T, m *lab.Master, file *cases.File, config *value.Dict) {
	f.master = m
	program, key := saltgate(t), map[string]string{"pki/proxy/minion.pem": casesKey(t)}
	err := f.scope.Try(func() {
		for _, proxy := range file.Proxies {
			f.ids = append(f.ids, proxy.ID)
			m.SetPillar(f.scope, proxy.ID, proxy.Pillar)
			options := lab.Map{"grains": proxy.Grains}
			for key, val := range config.All() {
				options[value.Str(key)] = val
			}
			m.StartProxy(f.scope, program, lab.ProxyOptions{ID: proxy.ID, Config: options, Files: key})
		}
	})
	if err != nil {
		f.stop(t)
		t.Fatal(err)
	}
}

func (f *fleet) stop(t *testing.T) {
	f.ids = nil
	lab.Check(t, f.scope.Close())
}

type caseSubject struct {
	t *testing.T
	*fleet
	events *lab.Watcher
}

func (s caseSubject) Call(fun string, args []value.Value, kwargs *value.Dict) cases.Answer {
	job := lab.Job{Target: s.ids[:1], Fun: fun, Args: args}
	if kwargs != nil {
		job.Kwargs = kwargs
	}
	answer := s.master.Run(s.t, job)[s.ids[0]]
	out, _ := answer.Load.At("out").(string)
	return cases.Answer{Return: answer.Value, Retcode: answer.Retcode, Success: answer.Load.At("success") == true, Out: out}
}

func (s caseSubject) Begin(fun string, args []value.Value) string {
	return s.master.Publish(s.t, lab.Job{Target: s.ids[0], Fun: fun, Args: args}).JID
}

// Ping tells silence from slowness by asking each proxy afterwards until the job is not running there.
func (s caseSubject) Ping(target value.Value, kind, delimiter string) []string {
	job := s.master.Publish(s.t, lab.Job{Target: target, TargetType: kind, Fun: "test.ping", Extra: lab.Map{"delimiter": delimiter}})
	wait.Until(s.t, "the ping is over", func() bool {
		running := s.master.Run(s.t, lab.Job{Target: s.ids, Fun: "saltutil.find_job", Args: []any{job.JID}})
		return !slices.ContainsFunc(slices.Collect(maps.Values(running)), func(r lab.Return) bool { return value.Truthy(r.Value) })
	})
	silent := job.Missing(0, s.ids)
	return slices.DeleteFunc(slices.Clone(s.ids), func(id string) bool { return slices.Contains(silent, id) })
}

func (s caseSubject) SetPillar(pillar *value.Dict) { s.master.SetPillar(s.t, s.ids[0], pillar) }

func (s caseSubject) Event(prefix string) (value.Value, bool) {
	for _, event := range slices.Backward(s.events.Events()) {
		if strings.HasPrefix(event.Tag, prefix) {
			return event.Data.At("data"), true
		}
	}
	return nil, false
}

// casesMaster has the environments and nodegroups that the cases count on.
func casesMaster(t lab.T) lab.MasterOptions {
	return lab.MasterOptions{Envs: []string{"dev"}, Config: lab.Map{"nodegroups": cases.Load(t, "targets").Nodegroups}}
}
