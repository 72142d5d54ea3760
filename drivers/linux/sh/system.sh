self() { section; id; }

nics() {
	has ip || fail "the host has no ip program; install iproute2"
	ip addr show
}

facts() {
	exec 2>/dev/null
	uname -snrm; uname -v; section
	cat /etc/os-release || cat /usr/lib/os-release; section
	cat /proc/cpuinfo /proc/meminfo; section
	ip addr show; section
	hostname -f; section
	cat /etc/machine-id; section
	dpkg --print-architecture || rpm --eval '%{_host_cpu}'; section
	if systemd; then echo systemd; elif [ -f /etc/inittab ]; then echo sysvinit; else echo unknown; fi; section
	case ${SHELL##*/} in sh | ash | bash | dash | ksh | zsh) ;; *) SHELL=/bin/sh ;; esac
	printf '%s\000' "$PWD" "$PATH" "$SHELL"
}

activity() {
	date +%s && cat /proc/uptime /proc/loadavg || exit
	section
	who 2>/dev/null || :
}

# df fails if it cannot see one filesystem, and still lists the others.
filesystems() { df -Pk $1 || :; }

reboot_in() {
	if has shutdown; then
		shutdown -r "$1" 2>&1 || fail "shutdown -r failed"
	elif [ "$1" = now ]; then
		quietly reboot
	else
		fail "the host has no shutdown program, so it can only reboot at once"
	fi
}
