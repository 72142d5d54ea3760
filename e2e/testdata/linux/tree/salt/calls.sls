{% for call in [
  ['cmd.run_all', 'printf "%s" "a  b"'], ['cmd.retcode', 'true'],
  ['file.get_mode', '/etc/shadow'], ['file.get_group', '/etc/shadow'], ['file.get_hash', '/etc/hosts'], ['file.set_mode', '/old/blocked', '0600'],
  ['file.readlink', '/old/link'], ['file.search', '/old/conf', '^name'], ['file.contains', '/old/conf', 'web'], ['file.read', '/old/conf'],
  ['file.copy', '/old/conf', '/old/copy'], ['file.move', '/old/copy', '/srv'], ['file.touch', '/srv/copy'], ['file.get_user', '/srv/copy'],
  ['file.replace', '/srv/copy', 'web', 'db'], ['file.append', '/srv/copy', 'x'], ['file.symlink', '/etc', '/srv/etc'], ['file.remove', '/srv/etc'],
  ['file.directory_exists', '/etc'], ['file.readdir', '/srv/links'],
  ['pkg.version', 'probe', 'none'], ['pkg.list_pkgs'], ['pkg.remove', 'probe'], ['pkg.latest_version', 'probe'], ['pkg.install', 'probe'],
  ['service.get_all'], ['service.status', 'nginx'], ['service.enabled', 'nginx'], ['service.reload', 'nginx'],
  ['network.interfaces'], ['network.ipaddrs'], ['user.info', 'deploy'], ['group.info', 'ops'], ['user.list_groups', 'guest'],
] %}
{{ loop.index }} {{ call[0] }}: {module.run: [{{ call[0] }}: {{ call[1:] | json }}]}
{% endfor %}
grains:
  test.succeed_without_changes:
    - comment: |
{%- for name in 'os os_family osfullname osrelease oscodename osmajorrelease osfinger osarch kernel kernelrelease kernelversion cpuarch cpu_model
    num_cpus mem_total swap_total ipv4 ipv6 fqdn host domain localhost nodename username uid shell id'.split() %}
        {{ name }} {{ grains[name] | json }}
{%- endfor %}
        {{ grains.ip4_interfaces.eth0 | json }} {{ grains.hwaddr_interfaces.eth0 }}
