package_manager() {
	if has apt-get && has dpkg-query && [ -s /var/lib/dpkg/status ]; then echo apt; elif has dnf; then echo dnf; fi
}

apt_installed() {
	dpkg --print-architecture && dpkg-query -W -f '${Status} ${Package} ${Version} ${Architecture}\n'
}

# Pattern-Only keeps apt from reading a name that it does not know as a regular expression.
apt_get() {
	export DEBIAN_FRONTEND=noninteractive APT_LISTBUGS_FRONTEND=none APT_LISTCHANGES_FRONTEND=none UCF_FORCE_CONFFOLD=1
	quietly apt-get -q -y -o APT::Cmd::Pattern-Only=true -o DPkg::Lock::Timeout=60 \
		-o DPkg::Options::=--force-confold -o DPkg::Options::=--force-confdef "$@"
}

# apt_newer NAME... prints each name that has a newer version, with that version.
apt_newer() {
	for name; do
		policy=$(apt-cache -q -o APT::Cmd::Pattern-Only=true policy "$name") || exit
		case $policy in *Candidate:*) ;; *) continue ;; esac
		have=${policy#*Installed: } best=${policy#*Candidate: }
		have=${have%%"$newline"*} best=${best%%"$newline"*}
		[ "$best" = '(none)' ] && continue
		if [ "$have" = '(none)' ] || dpkg --compare-versions "$best" gt "$have"; then printf '%s %s\n' "$name" "$best"; fi
	done
}

apt_upgrades() {
	plan=$(apt-get --just-print dist-upgrade) || exit
	printf '%s\n' "$plan" | sed -n 's/^Conf \([^ ]*\) (\([^ ]*\).*/\1 \2/p'
}

rpm_installed() {
	rpm --eval '%{_host_cpu}' && rpm -qa --qf '%{NAME} %{EPOCHNUM}:%{VERSION}-%{RELEASE} %{ARCH}\n'
}

dnf_query() {
	rpm --eval '%{_host_cpu}' && dnf -q -y repoquery --latest-limit=1 --qf '%{name} %{epoch}:%{version}-%{release} %{arch}\n' "$@"
}
