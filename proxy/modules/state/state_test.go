package state_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"saltgate/internal/value"
	"saltgate/internal/wait"
	"saltgate/proxy/minion"
	"saltgate/proxy/minion/miniontest"
)

// site returns a minion whose master serves one SLS file, "site".
func site(t testing.TB, sls string, opts miniontest.Options) *miniontest.Minion {
	t.Helper()
	if opts.Files == nil {
		opts.Files = map[string]string{}
	}
	opts.Files["site.sls"] = sls
	return miniontest.New(t, opts)
}

// resultOf returns the result of an ID, or nil if it did not run.
func resultOf(got minion.Result, id string) *value.Dict {
	results, _ := got.Value.(*value.Dict)
	for tag, result := range results.All() {
		if strings.Contains(value.Str(tag), "_|-"+id+"_|-") {
			return result.(*value.Dict)
		}
	}
	return nil
}

func wantResult(t *testing.T, got minion.Result, id string, result value.Value, comment string) {
	t.Helper()
	if res := resultOf(got, id); res == nil || res.At("result") != result || !strings.Contains(value.Str(res.At("comment")), comment) {
		t.Errorf("%s: want %s with %q in\n%s", id, value.Str(result), comment, value.Str(got.Value))
	}
}

func wantReturn(t *testing.T, got minion.Result, retcode int, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := value.Str(got.Value); got.Retcode != retcode || !strings.Contains(text, part) {
			t.Errorf("want retcode %d and %q, got %d and %s", retcode, part, got.Retcode, text)
		}
	}
}

func sambaRuns(m *miniontest.Minion) bool { return m.Salt("service.status", "samba").Value == true }

func TestEverySourceOfTestModeIsADryRunUntilTheJobSaysOtherwise(t *testing.T) {
	yes := value.DictOf("test", true)
	for name, opts := range map[string]miniontest.Options{"config": {Config: yes}, "pillar": {Pillar: yes}, "grains": {Grains: yes}} {
		t.Run(name, func(t *testing.T) {
			m := site(t, "samba: service.running", opts)
			for _, job := range [][]string{
				{"state.apply", "site"}, {"state.sls_id", "samba", "site"}, {"state.single", "service.running", "samba"},
				{"state.template_str", "samba: service.running"}, {"state.test", "site", "test=False"},
			} {
				wantResult(t, m.Salt(job[0], job[1:]...), "samba", nil, "is set to start")
			}
			if sambaRuns(m) {
				t.Fatal("a dry run started the service")
			}
			wantResult(t, m.Salt("state.apply", "site", "test=False"), "samba", true, "Started")
		})
	}
}

func TestAPillarThatOnlyTheMasterHasYetMakesADryRun(t *testing.T) {
	m := site(t, "samba: service.running", miniontest.Options{})
	m.SetPillar(value.DictOf("test", true))
	wantResult(t, m.Salt("state.apply", "site"), "samba", nil, "is set to start")
}

func TestADryRunChangesNothingByAnyPath(t *testing.T) {
	for name, sls := range map[string]string{
		"template":  "{% do salt['service.start']('samba') %}",
		"slot":      "a: {test.nop: [{name: '__slot__:salt:service.start(samba)'}]}",
		"condition": "a: {test.nop: [{onlyif: [{fun: service.start, args: [samba]}]}]}",
		"module":    "a: {module.run: [{service.start: [samba]}]}",
		"nested":    "{% do salt['state.single']('service.running', 'samba', test=False) %}",
		"watch":     "a: test.succeed_with_changes\nb: {module.wait: [{service.start: [samba]}, {watch: [a]}]}",
		"listen":    "a: test.succeed_with_changes\nb: {module.wait: [{service.start: [samba]}, {listen: [a]}]}",
		"own test":  "samba: {service.running: [{test: false}]}",
	} {
		t.Run(name, func(t *testing.T) {
			m := site(t, sls, miniontest.Options{})
			if got := m.Salt("state.apply", "site", "test=True"); sambaRuns(m) {
				t.Fatalf("the dry run started the service: %s", value.Str(got.Value))
			}
			if got := m.Salt("state.apply", "site"); !sambaRuns(m) {
				t.Fatalf("the next job did not: %s", value.Str(got.Value))
			}
		})
	}
}

func TestOneStatesDryRunDoesNotReachTheNext(t *testing.T) {
	m := site(t, `
samba: {service.running: [{test: true}]}
planned: {test.succeed_with_changes: [{test: true}]}
reaction: {test.nop: [{onchanges: [planned]}]}
ntp: service.dead
upgrade: {service.dead: [{name: apache}]}
drain: {pkg.removed: [{name: tinc}, {prereq: [upgrade]}]}
`, miniontest.Options{})
	got := m.Salt("state.apply", "site", "test=False")
	wantResult(t, got, "samba", nil, "is set to start")
	wantResult(t, got, "reaction", true, "was not run")
	wantResult(t, got, "ntp", true, "was killed")
	wantResult(t, got, "drain", true, "were removed")
	wantResult(t, got, "upgrade", true, "was killed")
}

func TestARunAsksForOneFreshPillarAndKeepsItToItself(t *testing.T) {
	m := site(t, "a: {test.show_notification: [{text: '{{ pillar.word }} {{ pillar.get(\"more\") }}'}]}\nb: test.nop",
		miniontest.Options{Pillar: value.DictOf("word", "old")})
	wantResult(t, m.Salt("state.apply", "site", "pillar={more: given}"), "a", true, "old given")
	m.SetPillar(value.DictOf("word", "new"))
	before := m.Requests("_pillar")
	wantResult(t, m.Salt("state.apply", "site"), "a", true, "new None")
	if asked, tops := m.Requests("_pillar")-before, m.Requests("_master_tops"); asked != 1 || tops != 0 {
		t.Errorf("the run asked for %d pillars and %d master_tops", asked, tops)
	}
	if word := m.Minion.Pillar().At("word"); word != "old" {
		t.Errorf("the minion's own pillar has %v", word)
	}
}

func TestABrokenPillarStopsTheRun(t *testing.T) {
	m := site(t, "samba: service.running", miniontest.Options{})
	m.Salt("state.running")
	m.SetPillar(miniontest.YAML(t, "_errors: [Rendering SLS 'vlans' failed]"))
	wantReturn(t, m.Salt("state.apply", "site"), 5, "Pillar failed to render", "vlans")
	wantResult(t, m.Salt("state.apply", "site", "force=True"), "samba", true, "Started")
}

func TestRunsTakeTurns(t *testing.T) {
	m := site(t, "first: {test.nop: [{fire_event: begun}]}\na: {loop.until_no_eval: [{name: service.status}, {args: [samba]}, {expected: true}, {period: 0}]}",
		miniontest.Options{Files: map[string]string{"quick.sls": "b: test.nop", "nested.sls": "c: {module.run: [{state.apply: [quick]}]}"}})
	var jobs sync.WaitGroup
	jobs.Go(func() { wantResult(t, m.Salt("state.apply", "site"), "a", true, "expected results") })
	wait.Until(t, "the first run has the turn", func() bool {
		return slices.ContainsFunc(m.Events(), func(e miniontest.Event) bool { return strings.HasSuffix(e.Tag, "/begun") })
	})
	wantReturn(t, m.Salt("state.apply", "quick"), 1, `The function "state.apply" is running as PID`)
	wantReturn(t, m.Salt("state.running"), 0, `The function "state.apply" is running as PID`)
	wantResult(t, m.Salt("state.apply", "quick", "concurrent=True"), "b", true, "Success")
	jobs.Go(func() {
		if wantResult(t, m.Salt("state.apply", "nested", "queue=True"), "c", true, "Success"); !sambaRuns(m) {
			t.Error("the queued run did not wait")
		}
	})
	wait.Until(t, "a run is queued", func() bool { return len(items(m.Salt("state.running").Value)) == 2 })
	m.Salt("service.start", "samba")
	jobs.Wait()
}

func TestWhatCannotBeHonouredIsRefusedBeforeAnythingRuns(t *testing.T) {
	for keyword, want := range map[string]string{
		"runas: nobody": "'runas'", "umask: 22": "'umask'", "provider: apt": "'provider'", "beacon: true": "'beacon'",
		"enabel: true": "'enabel' is an invalid keyword argument for 'service.dead'",
		"retry: soon":  "retry", "retry: {attempt: 3}": "attempt", "require_in: samba": "formed as a list", "names: [{a: b}]": "entry of 'names'",
	} {
		m := site(t, "samba: service.running\na: {service.dead: [{"+keyword+"}]}", miniontest.Options{})
		if wantReturn(t, m.Salt("state.apply", "site"), 1, want); sambaRuns(m) {
			t.Errorf("with %s, a state ran", keyword)
		}
	}
	m := site(t, "samba: service.running", miniontest.Options{})
	for _, word := range []string{"tset=True", "cache=True", "localconfig=/etc/other"} {
		if wantReturn(t, m.Salt("state.apply", "site", word), 1, "not valid"); sambaRuns(m) {
			t.Errorf("with %s, a state ran", word)
		}
	}
}

func TestAStateThatCannotBeJudgedFails(t *testing.T) {
	m := site(t, `
shell: {service.running: [{name: samba}, {unless: 'true'}]}
lacking: {service.running: [{name: samba}, {onlyif: [{fun: nosuch.thing}]}]}
outside: {service.running: [{name: samba}, {creates: /etc/hostname}]}
slot: {test.nop: [{name: '__slot__:salt:nosuch.thing()'}]}
extra: {module.run: [{name: service.start}, {m_name: samba}, {commit: false}]}
custom: site.thing
`, miniontest.Options{Files: map[string]string{"_states/site.py": ""}})
	got := m.Salt("state.apply", "site")
	for id, comment := range map[string]string{
		"shell": "saltgate:local_commands", "lacking": "'nosuch.thing' is not available",
		"outside": "saltgate:local_paths", "slot": "'nosuch.thing' is not available", "extra": "commit", "custom": "salt://_states/site.py",
	} {
		wantResult(t, got, id, false, comment)
	}
	if sambaRuns(m) {
		t.Error("a state ran")
	}
}

func TestSettingsThatTurnStatesOff(t *testing.T) {
	for config, comment := range map[string]string{
		"disable_states: [service]":                     "disable_states",
		"disable_modules: [service]":                    "disable_modules",
		"grains: {state_runs_disabled: ['service.r*']}": "currently disabled",
	} {
		wantResult(t, site(t, "samba: service.running", miniontest.Options{Config: miniontest.YAML(t, config)}).Salt("state.apply", "site"), "samba", false, comment)
	}
	m := site(t, "samba: service.running\na: test.nop", miniontest.Options{Config: miniontest.YAML(t, "global_state_conditions: {service: [G@role:core], '*': [sw9], test.nop: 'sw*'}")})
	got := m.Salt("state.apply", "site")
	wantResult(t, got, "samba", nil, "global state conditions")
	wantResult(t, got, "a", true, "Success")
	wantReturn(t, m.Salt("state.disable", "site"), 0, "site state disabled")
	wantReturn(t, m.Salt("state.apply", "site"), 1, "run state.enable site")
	wantReturn(t, m.Salt("state.enable", "site"), 0, "site state enabled")
	wantResult(t, m.Salt("state.apply", "site"), "a", true, "Success")
}

func TestEvents(t *testing.T) {
	m := site(t, "a: {test.nop: [{fire_event: true}]}\nb: {test.nop: [{fire_event: my/tag}]}\nc: {test.show_notification: [{text: hunter2}, {no_log: true}]}",
		miniontest.Options{MasterOpts: value.DictOf("state_events", true)})
	m.Run(minion.NewOrder("20270102030405000006", "tester", minion.ParseWords("state.apply", []string{"site"})))
	var tags []string
	for _, event := range m.Events() {
		if strings.Contains(event.Tag, "20270102030405000006") {
			tags = append(tags, strings.Replace(event.Tag, "20270102030405000006", "JID", 1))
		}
		if strings.Contains(value.Str(event.Data), "hunter2") {
			t.Errorf("no_log did not hide the comment in %s", value.Str(event.Data))
		}
	}
	if got, want := strings.Join(tags, " "), "salt/state_result/JID/sw1/a salt/state_result/JID/sw1/my/tag salt/job/JID/prog/sw1/2"; got != want {
		t.Errorf("tags are %s, want %s", got, want)
	}
}

func TestOnfailStopForgivesARemediedFailure(t *testing.T) {
	for remedy, retcode := range map[string]int{"nop": 0, "fail_without_changes": 2} {
		m := site(t, "a: test.fail_without_changes\nb: {test."+remedy+": [{onfail: [{test: a}]}, {onfail_stop: false}]}", miniontest.Options{})
		wantReturn(t, m.Salt("state.apply", "site"), retcode, "Failure!")
	}
}

func TestBadTopFilesAreNamed(t *testing.T) {
	for top, want := range map[string]string{
		"base:\n  '*': [a\n":       "Unable to render top file",
		"base:\n":                  "No targets found under 'base'",
		"- a":                      "does not render to a dictionary",
		"base: {'R@%all': [site]}": "not supported",
		"base: {'*': site}":        "not formed as a list",
	} {
		m := site(t, "a: test.nop", miniontest.Options{Files: map[string]string{"top.sls": top}})
		wantReturn(t, m.Salt("state.show_top"), 1, want)
		if got := m.Salt("state.apply"); got.Retcode == 0 || !strings.Contains(value.Str(got.Value), want) {
			t.Errorf("state.apply gave %d, %s", got.Retcode, value.Str(got.Value))
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	m := site(t, "\ufeffgrüße:\r\n  test.show_notification:\r\n    - text: |\r\n        Zürich", miniontest.Options{Files: map[string]string{"top.sls": "\ufeffbase:\r\n  '*':\r\n    - site"}})
	wantResult(t, m.Salt("state.apply"), "grüße", true, "Zürich")
}

func TestYAMLAliasesAreNotChangedThroughEachOther(t *testing.T) {
	m := site(t, `
first: test.nop
a: &body {test.succeed_without_changes: [{require: [first]}]}
b: *body
bad: {test.fail_without_changes: [{require_in: [{test: a}]}]}
`, miniontest.Options{})
	got := m.Salt("state.apply", "site")
	wantResult(t, got, "a", false, "site.bad")
	wantResult(t, got, "b", true, "Success")
}

func TestLimitsAreNamed(t *testing.T) {
	files := map[string]string{
		"self.sls":     "a: {module.run: [{state.apply: [self]}]}",
		"twice.sls":    "a: {module.run: [{state.apply: [twice]}]}\nb: {module.run: [{state.apply: [twice]}]}",
		"template.sls": "{% do salt.state.apply('template') %}{% do salt.state.apply('template') %}",
	}
	for i := range 300 {
		files[fmt.Sprintf("f%d.sls", i)] = fmt.Sprintf("include: [f%d]", i+1)
	}
	m := miniontest.New(t, miniontest.Options{Files: files})
	wantReturn(t, m.Salt("state.apply", "f0"), 1, "limit of 200 levels")
	for _, name := range []string{"self", "twice", "template"} {
		wantReturn(t, m.Salt("state.apply", name), 1, "limit of 50 levels")
	}
}

// chain is states that each need the next, so that the last must run first.
const chain = `{% for i in range(pillar.n) %}
s{{ i }}-x:
  test.succeed_with_changes:
    - name: n{{ i }}
{%- if not loop.last %}
    - watch: [{test: n{{ i + 1 }}}, 's{{ i + 1 }}-*']
{%- endif %}
    - require_in: [{test: end}]
    - listen_in: [{test: end}]
{% endfor %}
end: test.nop`

func TestALongChainRunsInOrder(t *testing.T) {
	m := site(t, chain, miniontest.Options{Pillar: value.DictOf("n", 5000)})
	for _, got := range []minion.Result{m.Salt("state.apply", "site"), m.Salt("state.sls_id", "end", "site")} {
		if first, last := resultOf(got, "s4999-x").At("__run_num__"), resultOf(got, "end").At("__run_num__"); got.Retcode != 0 || first != 0 || last != 5000 {
			t.Errorf("retcode %d; the ends of the chain ran as %v and %v", got.Retcode, first, last)
		}
	}
}

// BenchmarkApply renders, compiles and runs. The time for a state should not grow with their number.
func BenchmarkApply(b *testing.B) {
	for _, n := range []int{1, 500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			m := site(b, chain, miniontest.Options{Pillar: value.DictOf("n", n)})
			b.ReportAllocs()
			for b.Loop() {
				if got := m.Salt("state.apply", "site"); got.Retcode != 0 {
					b.Fatal(value.Str(got.Value))
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/state")
		})
	}
}

func TestParallelStatesRunInOrder(t *testing.T) {
	m := site(t, "samba: {service.running: [parallel: True]}\nsay: {module.run: [test.echo: [hi], parallel: True, require: [samba]]}", miniontest.Options{})
	got := m.Salt("state.apply", "site")
	wantResult(t, got, "samba", true, "Started")
	wantResult(t, got, "say", true, "test.echo: hi")
}

func TestStateUsage(t *testing.T) {
	m := site(t, "", miniontest.Options{Files: map[string]string{"top.sls": "base: {'*': [site]}", "dev:a/init.sls": ""}})
	wantReturn(t, m.Salt("state.show_state_usage"), 0,
		"'base': {'used': ['site'], 'unused': ['top'], 'count_all': 2, 'count_used': 1, 'count_unused': 1}", "'dev': {'used': [], 'unused': ['a']")
	wantReturn(t, m.Salt("state.clear_cache"), 0, "[]")
}

func TestADryRunStartsNoScheduledJob(t *testing.T) {
	for _, fun := range []string{"saltutil.pillar_refresh", "saltutil.refresh_grains", "saltutil.sync_all", "schedule.reload"} {
		m := site(t, "{% do salt['"+fun+"']() %}", miniontest.Options{Pillar: miniontest.YAML(t, "schedule: {}")})
		m.SetPillar(miniontest.YAML(t, "schedule: {start: {function: service.start, args: [samba], hours: 1}}"))
		m.Salt("state.apply", "site", "test=True")
		if got := value.Str(m.Salt("schedule.list", "return_yaml=False").Value); got != "{}" {
			t.Errorf("after %s the schedule is %s", fun, got)
		}
	}
}
