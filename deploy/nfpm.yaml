# `make dist` runs nfpm in the folder that holds one architecture's files.
name: saltgate
version: ${VERSION}
arch: ${ARCH}
section: admin
maintainer: The saltgate project
license: Apache-2.0
description: |-
  drop-in salt-proxy for thousands of network devices
  One process presents network devices to an unmodified Salt master as minions.
umask: 0o022
contents:
  - {src: saltgate, dst: /usr/bin/saltgate, file_info: {mode: 0o755}}
  # /usr/bin/salt-proxy belongs to Salt's own package, which is the way back.
  - {src: ../../bin/saltgate, dst: /usr/lib/saltgate/salt-proxy, type: symlink}
  - {src: share/*.service, dst: /usr/lib/systemd/system/}
  - {src: share/default, dst: /etc/default/saltgate, type: config|noreplace}
  - {src: share/completion.bash, dst: /usr/share/bash-completion/completions/saltgate}
  - {src: share/completion.zsh, dst: /usr/share/zsh/vendor-completions/_saltgate, packager: deb}
  - {src: share/completion.zsh, dst: /usr/share/zsh/site-functions/_saltgate, packager: rpm}
  - {src: share/completion.fish, dst: /usr/share/fish/vendor_completions.d/saltgate.fish}
  - {src: share/doc, dst: /usr/share/doc/saltgate, type: tree}
