# Model-written inputs for slsutil.renderer, which the test also gives to Salt.
# A case with "error" must fail in both, and both messages must hold that text.
grains: {site: fra1}
pillar:
  motd: "Grüße\n\t\"two\""
  ports: {ge1: {note: "a\nb", tags: ["x\ny"]}}
files:
  net/init.sls: "{% import './sibling.j2' as s %}{{ s }} {{ tpldir }} {% include '../top.j2' %} {{ tplfile }} {{ slspath }}\n"
  net/drift.sls: "{% import 'lib/where.j2' as w %}{{ w }} {% import './near.j2' as n %}{{ n }} {{ tpldir }}"
  net/sibling.j2: "sibling {{ tpldir }} {{ tplfile }} {{ tpldot }}"
  net/deep/init.sls: "{% import 'lib/where.j2' as w with context %}{{ w }}"
  top.j2: top {{ tpldir }} {{ tplfile }}
  lib/where.j2: "{{ tpldir }} {{ tplfile }} {{ tpldot }} {{ sls }}"
  lib/near.j2: near {{ tpldir }}
  lib/counter.j2: "{% set seen = [] %}"
  lib/data.yaml: "port: {{ port | default('none') }}"
  lib/broken.j2: "\n{{ nosuch }}"
  loop.j2: "  {% for i in [1, 2] %}\n{{ i }}\n  {% endfor %}\nend\n"
  crlf.j2: "{% for i in [1, 2] %}\r\n{{ i }} {{ 'a\\nb' }}\r\n{% endfor %}\r\n"
  header.sls: "#!jinja\n#jinja2: {\"trim_blocks\": true, \"variable_start_string\": \"[[\", \"variable_end_string\": \"]]\"}\n{% if 1 %}\n[[ 1 ]] {{ 2 }}\n{% endif %}\n"
  old.sls: "#!json_jinja\n{\"a\": {{ 1e3 }}}"
  blank.sls: " \n"
cases:
  - kwarg: {path: salt://net/init.sls, sls: net, default_renderer: jinja}
  - kwarg: {path: salt://net/drift.sls, sls: net.drift, default_renderer: jinja}
  - kwarg: {path: salt://net/deep/init.sls, sls: net.deep, default_renderer: jinja}
  - kwarg: {path: salt://lib/where.j2, default_renderer: jinja}
  - kwarg: {string: "{{ tpldir }} {{ tplfile }} [{{ sls }}{{ slspath }}{{ tpldot }}] {{ saltenv }}", default_renderer: jinja}
  - kwarg: {path: salt://crlf.j2, default_renderer: jinja}
  - kwarg: {path: salt://header.sls}
  - kwarg: {path: salt://old.sls}
  - kwarg: {path: salt://blank.sls, default_renderer: jinja}
  - kwarg: {string: "#jinja2: not json\n{{ 1 }}", default_renderer: jinja}
  - kwarg: {string: "#!jinja|jinja|yaml\na: {{ '{{ 1 + 1 }}' }}"}
  - kwarg: {string: "[]"}
  - kwarg: {string: "{{ pillar.ports }} {{ {'m': pillar.motd} }} {{ [pillar.motd] }} {{ ({'k': 'a\\rb'},) }} {{ {'k': 'a\\nb'} | string }}", default_renderer: jinja}
  - kwarg: {string: "a: {{ {'m': pillar.motd} }}"}
  - kwarg: {string: "a: {{ x }} {{ y }} {{ grains }}", x: 1, y: 1, context: {y: 2, grains: hidden}}
  - kwarg: {string: "{% import 'lib/counter.j2' as a %}{% do a.seen.append(1) %}{% from 'lib/counter.j2' import seen %}a: {{ seen }}"}
  - kwarg: {string: "{% set port = 1 %}{% import_yaml 'lib/data.yaml' as a %}{% import_yaml 'lib/data.yaml' as b with context %}v: {{ [a.port, b.port] }}"}
  - kwarg: {string: "{% for i in [1, 2] %}{% load_yaml as a, b %}[{{ i }}, x]{% endload %}k{{ a }}: {{ b }}\n{% endfor %}"}
  - kwarg: {string: "{% profile as 'label' %}{% set a = 1 %}b: 2{% endprofile %}\na: {{ a }}"}
  - kwarg: {string: "a: {{ odict([('z', 1), ('a', 2)], b=3) }}\nb: {{ [[] is list, () is list] }}\nc: {{ show_full_context().grains.site }}"}
  - kwarg: {string: "a: {{ salt.test.echo is defined }} {{ salt['test.nosuch'] is defined }} {{ salt.get('test.echo')('x') }} {{ salt['test']['echo']('y') }}"}
  - kwarg: {string: "a: {{ salt['slsutil.renderer'](string='{{ n + 1 }}', default_renderer='jinja', n=1) }}"}
  - kwarg: {string: "a: {{ salt['grains.get']('site', nosuch) | length }}"}
  - {kwarg: {path: salt://loop.j2, default_renderer: jinja}, config: {jinja_env: {trim_blocks: true}, jinja_sls_env: {lstrip_blocks: true}}}
  - {kwarg: {path: salt://loop.j2, default_renderer: jinja, sls: loop}, config: {jinja_env: {trim_blocks: true}, jinja_sls_env: {LSTRIP_BLOCKS: true}}}
  - {kwarg: {path: salt://loop.j2, default_renderer: jinja}, config: {jinja_trim_blocks: true, jinja_lstrip_blocks: true, jinja_env: {trim_blocks: false}}}
  - {kwarg: {path: salt://loop.j2, default_renderer: jinja}, config: {jinja_env: {keep_trailing_newline: true, newline_sequence: "\r\n", autoescape: true}}}
  - {kwarg: {string: "% if true\na: 1 ## note\n% endif\n"}, config: {jinja_env: {line_statement_prefix: '%', line_comment_prefix: '##'}}}
  - {kwarg: {string: "a: [{{ nosuch }}{{ pillar.nosuch }}]"}, config: {allow_undefined: true}}
  - {kwarg: {string: "a: {{ nosuch.x }}"}, config: {allow_undefined: true}, error: "Jinja variable 'nosuch' is undefined; line 1"}
  - {kwarg: {string: "\n{{ {}.snmp.community }}"}, error: "Jinja variable 'dict object' has no attribute 'snmp'; line 2"}
  - {kwarg: {string: "\n{% include 'lib/broken.j2' %}"}, error: "Jinja variable 'nosuch' is undefined"}
  - {kwarg: {string: "\n\n{% nosuch %}"}, error: "Jinja syntax error: Encountered unknown tag 'nosuch'.; line 3"}
  - {kwarg: {string: "{{ 1 | nosuch }}"}, error: "Jinja syntax error: No filter named 'nosuch'.; line 1"}
  - {kwarg: {string: "{{ 1 / 0 }}"}, error: "Jinja error: division by zero"}
  - {kwarg: {string: "{{ raise('no such VLAN') }}"}, error: "Jinja error: no such VLAN"}
  - {kwarg: {string: "{% include 'absent.j2' %}"}, error: absent.j2}
  - {kwarg: {string: "{% include '../top.j2' %}"}, error: ../top.j2}
  - {kwarg: {string: "{{ salt['slsutil.renderer']() }}"}, error: "Problem running salt function in Jinja template: "}
  - {kwarg: {}, error: Must pass path or string.}
  - {kwarg: {path: a, string: b}, error: Must not pass both path and string.}
  - kwarg: {string: "a: {{ salt['test.arg_clean']([1] | json, k={'a': 1}.keys() | list) | json }}"}
