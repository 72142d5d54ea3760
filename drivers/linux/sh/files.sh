# Paths start with / or ./, so none is taken for an option. Contents are formats for printf.

details='%f %u %g %i %s %X %Y %Z %U:%G:%z'

file_stat() {
	[ -L "$1" ] && printf 'link ' && stat -L -c "$details" "$1" 2>/dev/null && return
	# Starting a program is most of a call's cost.
	[ ! -e "$1" ] && [ ! -L "$1" ] && [ -x "${1%/*}/" ] && fail "$1: No such file or directory"
	stat -c "$details" "$1"
}

file_lstat() { stat -c "$details" "$1"; }

# file_list PATH MARK [FIND'S OPTION...]
file_list() {
	path=$1 end=$2
	shift 2
	find "$path/" -mindepth 1 "$@" -exec stat -c "$details$newline%n$end" {} +
}

file_read() {
	[ -p "$1" ] && fail "$1 is a pipe"
	cat "$1"
}

check_owner() {
	case $1 in *[!0-9]*) id -u -- "$1" >/dev/null 2>&1 || fail "User $1 is not available" ;; esac
	case $2 in *[!0-9]*) [ -n "$(entry group "$2")" ] || fail "Group $2 is not available" ;; esac
}

# set_access PATH USER GROUP MODE [CHOWN'S OPTION]
set_access() {
	case $2$3 in *:*) fail "an owner's name cannot hold a colon" ;; esac
	if [ -n "$2$3" ] && ! said=$(chown $5 -- "$2${3:+:$3}" "$1" 2>&1); then
		check_owner "$2" "$3"
		fail "$said"
	fi
	[ -z "$4" ] || chmod "$4" "$1" || exit
}

# draft_for PATH NAME makes a private folder beside the path, which goes when the call ends.
# The next version is made there as $draft, where nobody else can open it.
draft_for() {
	folder=${1%/*}/$2 draft=${1%/*}/$2/new
	mkdir -m 700 "$folder" || exit
	trap 'rm -rf "$folder"' EXIT
}

# resolve PATH sets $path to what a link leads to.
resolve() {
	path=$1
	[ -L "$1" ] || return 0
	path=$(readlink -f "$1" && echo .) || fail "$1 is a link that leads nowhere"
	path=${path%"$newline."}
}

# file_write PATH NAME USER GROUP MODE CONTENT
file_write() {
	resolve "$1"
	[ -d "$path" ] && fail "$1: Is a directory"
	# What the kernel stands behind can only be written in place.
	case $path in /proc/* | /sys/*) printf "$6" >"$path"; return ;; esac
	if [ -e "$path" ] && [ ! -f "$path" ]; then printf "$6" >"$path"; return; fi
	mode=$5
	if [ ! -e "$path" ] && [ -d "${path%/*}/" ] && [ $((${mode:-4} & 4)) != 0 ]; then
		# A new file that is no secret needs no private folder.
		draft=${path%/*}/$2
		trap '[ ! -e "$draft" ] || rm -f "$draft"' EXIT
		set -C
	else
		draft_for "$path" "$2"
	fi
	if [ -f "$path" ]; then
		# A copy has the owner, ACL and SELinux label.
		mode=${5:-0$(stat -c %a "$path")}
		cp -a "$path" "$draft" || exit
		[ -w "$draft" ] || chmod u+w "$draft"
	fi
	printf "$6" >"$draft" || exit
	set_access "$draft" "$3" "$4" "$mode"
	[ -f "$path" ] && sync "$draft" 2>/dev/null
	mv -fT "$draft" "$path"
}

# file_mkdir PATH USER GROUP MODE
file_mkdir() {
	mkdir ${4:+-m 700} "$1" || exit
	(set_access "$@") || { rmdir "$1"; exit 1; }
}

# file_symlink PATH NAME USER GROUP TARGET
file_symlink() {
	draft_for "$1" "$2"
	ln -s -- "$5" "$draft" || exit
	set_access "$draft" "$3" "$4" '' -h
	mv -fT "$draft" "$1"
}

# file_copy FROM TO NAME
file_copy() {
	if [ -d "$1" ]; then cp -a "$1/." "$2"; return; fi
	resolve "$2"
	[ -e "$path" ] && [ ! -f "$path" ] && fail "$2 is not a regular file"
	draft_for "$path" "$3"
	cp -pL "$1" "$draft" && mv -fT "$draft" "$path"
}

file_checksum() { "$2sum" "$1"; }
