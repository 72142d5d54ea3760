# entry DATABASE NAME prints a user's or a group's line, if there is one.
entry() {
	if has getent; then
		getent -- "$1" "$2"
	else
		key=$2 awk -F: '$1 == ENVIRON["key"] || (FILENAME != "/etc/shadow" && $3 == ENVIRON["key"]) { print; exit }' "/etc/$1"
	fi
	return 0
}

account() {
	line=$(entry passwd "$1")
	[ -n "$line" ] || return 0
	printf '%s\000' "$line"
	entry shadow "${line%%:*}" 2>/dev/null; section
	# A group's name may hold a space, so they are looked up by number. The primary one is first.
	for gid in $(id -G -- "${line%%:*}"); do
		group=$(entry group "$gid")
		printf '%s\n' "${group:-$gid}"
	done
}

account_names() { if has getent; then getent passwd; else cat /etc/passwd; fi; }

set_hash() { printf '%s:%s\n' "$1" "$2" | quietly chpasswd -e; }
