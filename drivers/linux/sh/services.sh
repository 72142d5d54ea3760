systemd() { [ -d /run/systemd/system ]; }

service_names() {
	if systemd; then
		units=$(systemctl list-unit-files --no-legend --no-pager --full) || exit
		printf '%s\n' "$units" | sed 's/ .*//; s/\.service$//'
	fi
	for script in /etc/init.d/*; do
		[ -f "$script" ] && [ -x "$script" ] && printf '%s\n' "${script##*/}"
	done
	return 0
}

# answer prints whether a test holds.
answer() { if "$@" >/dev/null 2>&1; then echo yes; else echo no; fi; }

# unit_property NAME PROPERTY sets $property, and fails if systemd does not answer.
unit_property() {
	property=$(systemctl show -p "$2" -- "$1") || exit
	property=${property#*=}
}

sysv() { if has service; then service "$@"; else "/etc/init.d/$1" "$2"; fi; }

service_exists() {
	if systemd; then
		unit_property "$1" LoadState
		# systemd reads a unit that it has seen missing only when told to.
		[ "$property" != not-found ] || [ -e "/etc/systemd/system/$1" ] || [ -e "/etc/systemd/system/$1.service" ]
	else
		[ -f "/etc/init.d/$1" ]
	fi && echo yes || echo no
}

service_running() {
	systemd || { answer sysv "$1" status; return; }
	unit_property "$1" ActiveState
	case $property in active | reloading | refreshing) echo yes ;; *) echo no ;; esac
}

service_enabled() {
	if systemd; then
		# An alias counts as enabled, whatever its unit is.
		unit_property "$1" Id
		answer systemctl is-enabled -- "$property"
		return
	fi
	for link in /etc/rc[S2345].d/S[0-9][0-9]"$1" /etc/rc.d/S[0-9][0-9]"$1"; do
		[ -e "$link" ] && echo yes && return
	done
	echo no
}

# service_do VERB NAME
service_do() {
	if systemd; then
		unit_property "$2" NeedDaemonReload
		stale=$property
		unit_property "$2" LoadState
		if [ "$stale" = yes ] || [ "$property" = not-found ]; then quietly systemctl daemon-reload; fi
		quietly systemctl --no-ask-password "$1" -- "$2"
		return
	fi
	case $1 in
	enable | disable)
		if has update-rc.d; then
			quietly update-rc.d "$2" defaults
			quietly update-rc.d "$2" "$1"
		elif has chkconfig; then
			quietly chkconfig "$2" "$([ "$1" = enable ] && echo on || echo off)"
		else
			fail "the host has neither systemd, update-rc.d nor chkconfig"
		fi
		;;
	*) quietly sysv "$2" "$1" ;;
	esac
}
