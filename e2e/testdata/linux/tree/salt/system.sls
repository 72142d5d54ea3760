ops: {group.present: [gid: 4000]}
staff: {group.present: [addusers: [guest]]}
deploy:
  user.present:
    - uid: 4001
    - fullname: Dé Ploy $(id)
    - shell: /bin/bash
    - groups: [ops]
    - optional_groups: [none, adm]
    - password: $6$salt$hash
guest: {user.present: [shell: /bin/bash, roomnumber: 7, groups: [ops], remove_groups: False]}
admin: {user.present: [groups: [none]]}
games: {user.absent: []}
floppy: {group.absent: []}
once: {cmd.run: [name: 'echo $A; pwd; id -un; echo warned >&2; touch /tmp/once', creates: /tmp/once, cwd: /srv, runas: guest, env: [A: a b]]}
guarded: {cmd.run: [name: '[[ a ]] && cat', stdin: given, onlyif: test -d /etc | cat, unless: grep -q nothing /etc/hosts]}
skipped: {cmd.run: [name: exit 1, onlyif: 'false']}
failing: {cmd.run: [name: exit 3]}
templated: {cmd.run: [name: {{ ('echo ' ~ salt['cmd.run']('echo a | tr a b')) | json }}]}
newest: {pkg.latest: [name: probe]}
current: {pkg.uptodate: []}
unwanted: {pkg.removed: [pkgs: [sudo-ldap, hello]]}
no-service: {service.dead: []}
at-boot: {service.disabled: [name: ssh]}
