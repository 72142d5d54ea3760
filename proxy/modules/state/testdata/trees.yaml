# Model-written trees that both saltgate and Salt run. $WORK is an empty folder.
- name: top files merge
  files: &tops
    top.sls: |
      include: [more]
      base:
        '*': [a, {dev: d}]
        'G@role:edge and not sw2': ['lib.*']
        'broken and': [b]
        'role:edge':
          - {match: grain, subfilter: {'sw*': [b], 'x*': [nowhere]}}
    more.sls: "base:\n  'L@sw1,sw9': [c]\nprod:\n  '*': [p]\n"
    dev:top.sls: "base:\n  '*': [c]\ndev:\n  '*': [e]\n"
    prod:p.sls: "p: test.nop\n"
    a.sls: "include: [{dev: e}]\na: test.nop\n"
    b.sls: "b: test.nop\n"
    c.sls: "c: test.nop\n"
    lib/x.sls: "x: test.nop\n"
    lib/y/init.sls: "y:\n  test.nop:\n    - prereq: [x]\n    - order: -3\n"
    dev:d.sls: "d: test.nop\n"
    dev:e.sls: "e: test.nop\n"
  steps:
    - {fun: state.show_top}
    - {fun: state.show_top, kwarg: {saltenv: dev}}
    - {fun: state.show_lowstate}
    - {fun: state.highstate, kwarg: {exclude: 'lib.*,b', whitelist: 'a,b,p,lib.*'}}
- {name: top files merge_all, files: *tops, config: {top_file_merging_strategy: merge_all, env_order: [dev, base]}, steps: [{fun: state.show_top}]}
- {name: top files same, files: *tops, config: {top_file_merging_strategy: same}, steps: [{fun: state.show_top}]}
- name: extend, exclude, use and names
  files:
    site.sls: |
      include: [lib, gone]
      exclude: [{sls: gone}, {id: spare}]
      extend:
        uplink: {test: [{comment: by name}]}
        several: {test.succeed_with_changes: [{name: one}, {watch: [model]}]}
        model: {grains.exists: [{name: role}]}
      late:
        test.configurable_test_state:
          - names: [z, y, z, {x: [{result: false}, {order: 1}]}]
          - require_in: [{sls: lib.deep}]
          - onfail_in: {test: rescue}
      rescue:
        test.succeed_with_changes:
          - require: [{sls: 'lib.d*'}]
          - listen_in: [{test: model}]
    lib/init.sls: |
      include: [.deep]
      port: {test.configurable_test_state: [{name: uplink}, {changes: false}]}
      several: {test.nop: [{names: [p, q]}]}
      model: {test.succeed_without_changes: [{comment: lent}, {use_in: [borrower]}]}
      borrower: test.succeed_without_changes
      spare: test.fail_without_changes
    lib/deep.sls: "deep: {test.nop: [{order: last}]}\n"
    gone.sls: "extend: {port: {test: [{comment: never}]}}\ngone: {test.nop: [{watch_in: [port]}]}\n"
  steps:
    - {fun: state.show_sls, arg: [site]}
    - {fun: state.apply, arg: [site]}
    - {fun: state.apply, arg: [site], kwarg: {test: true, terse: true}}
- name: compile errors
  files:
    load.sls: "include: [{nowhere: x}, ...x, {dev: absent}]\nextend: [a]\n"
    dev:x.sls: ""
    form.sls: |
      a: {test.nop: [{require: [{test.nop: b}, [b], {test: [b]}]}, {names: x}]}
      b: {test.nop: 3}
      c: {test.nop: [{require: [a], order: 1}]}
    functions.sls: "a: {test.nop: [fail_with_changes]}\n"
    inverse.sls: "a: {test.nop: [{require_in: [{test: absent}]}]}\n"
    number.sls: "a: {test.nop: [{require: [{test: 5}]}]}\n"
  steps:
    - {fun: state.apply, arg: [load], sorted: true}
    - {fun: state.apply, arg: [form]}
    - {fun: state.apply, arg: [functions]}
    - {fun: state.apply, arg: [inverse]}
    - {fun: state.apply, arg: [number]}
    - {fun: state.apply, arg: [a], kwarg: {saltenv: nowhere}}
- name: conditions, slots and module.run
  files:
    site.sls: |
      both: {test.succeed_with_changes: [{onlyif: ['true', 'exit 0']}, {unless: 'test -d $WORK'}]}
      neither: {test.succeed_with_changes: [{onlyif: 'test "$A" = b'}, {env: {A: b}}, {unless: ['true', 'false']}]}
      created: {test.succeed_with_changes: [{creates: $WORK}]}
      all: {test.succeed_with_changes: [{creates: [$WORK, $WORK/absent]}]}
      checked: {test.succeed_with_changes: [{check_cmd: ['true', 'false']}]}
      hidden: {test.succeed_with_changes: [{no_log: true}]}
      again: {test.succeed_with_changes: [{retry: {attempts: 2, interval: 0, until: false}}]}
      slots:
        module.run:
          - test.arg_clean:
            - '__slot__:salt:test.arg_clean(a b, "c, d", k=[1, 2]).kwargs.k ~ " end"'
            - key: '__slot__:salt:test.echo(text=x) ~ /y'
            - '__slot__:salt:malformed'
          - test.echo:again: [hi]
          - test.false: []
      old: {module.run: [{name: test.arg_clean}, {args: [1]}, {kwargs: {a: 2}}]}
      waits: {module.wait: [{name: test.echo}, {text: woken}, {watch: [again]}]}
      sleeps: {module.wait: [{test.ping: []}, {watch: [both]}]}
      loop: {loop.until_no_eval: [{name: test.echo}, {args: [abc]}, {expected: b}, {compare_operator: contains}]}
      pillar: {test.check_pillar: [{present: [a, absent]}, {integer: 'b:c'}, {string: a}, {verbose: true}]}
      deaf: {grains.exists: [{name: role}, {listen: [again, {test: absent}]}]}
      numbers: {test.nop: [{names: [10]}]}
  steps:
    - {fun: state.apply, arg: [site], kwarg: {pillar: {a: 1, b: {c: 2}}}}
    - {fun: state.apply, arg: [site], kwarg: {pillar: {a: x, b: {c: 2}}, test: true}}
- name: grains
  files:
    site.sls: |
      a: {grains.present: [{name: x/y}, {delimiter: /}, {value: 1}]}
      b: {grains.list_present: [{name: tags}, {value: [bgp, new]}]}
      c: {grains.list_absent: [{name: tags}, {value: [mpls, other]}]}
      d: {grains.append: [{name: role}, {value: core}, {convert: true}]}
      e: {grains.absent: [{name: site}]}
      f: {grains.list_present: [{name: fresh}, {value: one}]}
  steps:
    - {fun: state.apply, arg: [site], kwarg: {test: true}}
- name: files
  files:
    motd: "{{ name }} {{ greeting }} {{ extra }} {{ grains.role }}\r\nno newline"
    one.sls: |
      $WORK/a/b/motd:
        file.managed:
          - source: [salt://absent, salt://motd]
          - template: jinja
          - defaults: {greeting: hello}
          - context: {greeting: {{ pillar.get('word', 'hi') }}}
          - extra: 5
          - makedirs: true
      $WORK/lines: {file.managed: [{contents: [a, 2, '{{ pillar.get("word") }}']}, {mode: '{{ pillar.get("mode", 640) }}'}]}
      $WORK/secret: {file.managed: [{contents_grains: role}, {contents_newline: false}, {show_changes: false}, {mode: 600}]}
      $WORK/empty: {file.managed: [{mode: '{{ pillar.get("mode", 644) }}'}]}
      $WORK/dir/: {file.directory: [{mode: '{{ pillar.get("mode", 750) }}'}]}
      $WORK/never: {file.managed: [{create: false}]}
    bad.sls: |
      $WORK/no/parent: {file.managed: [{contents: x}]}
      $WORK/lost: {file.managed: [{source: 'salt://absent'}]}
      $WORK/checked: {file.managed: [{contents: x}, {check_cmd: grep -q y}]}
      $WORK/passed: {file.managed: [{contents: x}, {check_cmd: grep -q x}]}
      $WORK/a: {file.managed: [{contents: x}]}
      $WORK/lines: file.directory
      $WORK/p: {file.managed: [{contents_pillar: absent}]}
      relative: file.absent
      gone: {file.absent: [{names: [$WORK/a, $WORK/secret, $WORK/checked]}]}
  steps:
    - {fun: state.apply, arg: [one], kwarg: {test: true}}
    - {fun: state.apply, arg: [one]}
    - {fun: state.apply, arg: [one]}
    - {fun: state.apply, arg: [one], kwarg: {test: true, pillar: {word: moin, mode: 700}}}
    - {fun: state.apply, arg: [one], kwarg: {pillar: {word: moin, mode: 700}}}
    - {fun: file.read, arg: [$WORK/a/b/motd]}
    - {fun: state.apply, arg: [bad]}
    - {fun: file.write, arg: [$WORK/w, one, 2]}
    - {fun: file.append, arg: [$WORK/w, three]}
    - {fun: file.read, arg: [$WORK/w]}
    - {fun: file.apply_template_on_contents, arg: ['{{ a }}{{ b }}', jinja, {a: 1}, {a: 2, b: 3}, base]}
- name: commands
  files:
    site.sls: |
      'echo out; echo err >&2; exit 3': cmd.run
      excused: {cmd.run: [{name: 'pwd; echo $A; umask; exit 3'}, {cwd: $WORK}, {env: [{A: 'b c'}]}, {success_retcodes: [3]}]}
      said: {cmd.run: [{name: 'echo log; echo changed=yes comment=\"all done\"'}, {stateful: true}]}
      quiet: {cmd.run: [{name: 'echo ''{"changed": false}'''}, {stateful: true}]}
      woken: {cmd.wait: [{name: cat}, {stdin: in}, {watch: [said]}]}
      asleep: {cmd.wait: [{name: 'exit 1'}, {watch: [quiet]}]}
  steps:
    - {fun: state.apply, arg: [site]}
    - {fun: cmd.run, arg: ['echo "a  b" | c $HOME'], kwarg: {python_shell: false}}
    - {fun: cmd.shell, arg: ['echo a; echo b >&2']}
    - {fun: cmd.run_all, arg: [[sh, -c, 'umask; exit 2']], kwarg: {umask: '027'}}
- name: other entry points
  files:
    site.sls: "a: {test.nop: [{require: [c, b]}]}\nb: test.nop\nc: {test.succeed_with_changes: [{prereq: [d]}]}\nd: test.succeed_with_changes\n"
  steps:
    - {fun: state.sls_id, arg: [a, site]}
    - {fun: state.show_low_sls, arg: [site]}
    - {fun: state.apply, arg: [site], kwarg: {mock: true}}
    - {fun: state.template_str, arg: ["z: test.nop\na: test.succeed_with_changes\n"]}
    - {fun: state.single, arg: [test.nosuch, x]}
    - {fun: state.single, arg: [grains.present, x]}
    - {fun: state.high, arg: [{x: {test: [nop, {name: y}]}}]}
