{% set odd = "/srv/it's a \"name\" $(touch ran)" %}
odd:
  file.managed:
    - name: {{ odd | json }}
    - contents_pillar: motd
    - user: guest
    - mode: 640
owned: {file.managed: [name: /etc/owned, source: salt://nginx/index.html, user: guest, group: admin, mode: 600]}
changed: {file.managed: [name: /etc/issue.net, contents: [one, two], mode: 664]}
empty: {file.managed: [name: /etc/empty, replace: False]}
no-user: {file.managed: [name: /etc/no-user, contents: x, user: nobody-here]}
no-parent: {file.managed: [name: /no/parent, contents: x]}
no-source: {file.managed: [name: /etc/no-source, source: salt://none]}
home: {file.managed: [name: ~guest/note, contents: x]}
deep: {file.directory: [name: /srv/a/b, makedirs: True, user: guest, mode: 750]}
below: {file.directory: [name: /old/below, user: guest, dir_mode: 750, file_mode: 640, recurse: [user, mode]]}
gone: {file.absent: [name: /old/gone]}
link: {file.symlink: [name: /srv/links/new, target: /etc/hosts, makedirs: True]}
relink: {file.symlink: [name: /old/link, target: /etc/passwd, user: guest]}
blocked: {file.symlink: [name: /old/blocked, target: /etc/passwd]}
forced: {file.symlink: [name: /old/forced, target: /etc/passwd, force: True]}
kept: {file.managed: [name: /old/site/kept, contents: x]}
site:
  file.recurse:
    - name: /old/site
    - source: salt://site
    - template: jinja
    - file_mode: 644
    - exclude_pat: '*.tmp'
    - clean: True
    - require: [file: kept]
no-site: {file.recurse: [name: /srv/none, source: salt://none]}
replaced: {file.replace: [name: /old/conf, pattern: '^port (\d+)$', repl: 'listen \1']}
added: {file.replace: [name: /old/conf, pattern: '^user .*', repl: user www, append_if_not_found: True, backup: False]}
no-file: {file.replace: [name: /old/none, pattern: a, repl: b]}
commented: {file.comment: [name: /old/conf, regex: ^debug]}
no-line: {file.comment: [name: /old/conf, regex: ^absent]}
uncommented: {file.uncomment: [name: /old/conf, regex: verbose]}
appended: {file.append: [name: /old/conf, text: [name   web, "two\nlines"]]}
begun: {file.append: [name: /srv/begun, text: first]}
