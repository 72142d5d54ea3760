# The functions in this folder are sent once to the host's shell, and kept only in its memory.
# Each gets names and contents as arguments, and never evaluates them.

for dir in /usr/local/sbin /usr/local/bin /usr/sbin /usr/bin /sbin /bin; do
	case :$PATH: in *:$dir:*) ;; *) PATH=$PATH:$dir ;; esac
done
export PATH
cd 2>/dev/null || cd /
# In another locale, a shell may take a quote for part of a character.
login_locale=${LC_ALL-}
unset LC_ALL
LC_ALL=C
newline='
'

# call MARK FUNCTION ARGUMENT... prints the function's output, the mark, its status, its errors and the mark.
call() {
	mark=$1
	shift
	{ errors=$(exec 2>&1 >&3 3>&- </dev/null; export LC_ALL; "$@"; exit); } 3>&1
	printf '%s%d %s%s' "$mark" $? "$errors" "$mark"
}

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

has() { command -v "$1" >/dev/null; }

# section ends one part of a function's output.
section() { printf '\000'; }

# quietly shows what a program printed only if it fails. The program outlives a cut
# connection, and a daemon that it starts cannot write into a later reply.
quietly() { said=$("$@" 2>&1) || fail "${said:-$1 exited with status $?}"; }

# run_command STDIN SCRIPT USER MARK LIMIT prints what the script does, and its status between
# two marks. The pipes keep all that it starts away from later replies.
run_command() {
	if [ -n "$login_locale" ]; then LC_ALL=$login_locale; else unset LC_ALL; fi
	{
		{
			printf "$1" | (start_command "$2" "$3" 2>&5 4>&- 5>&-)
			printf '%s%d%s' "$4" $? "$4"
		} 5>&1 >&4 2>/dev/null | head -c "$5" >&2
	} 4>&1 | cat
	# This keeps the line breaks that the errors end in.
	printf . >&2
}

# The script holds the command's environment, so it is on no command line.
start_command() {
	export SALTGATE_SCRIPT="$1"
	[ -z "$2" ] && exec /bin/sh -c 'eval "$SALTGATE_SCRIPT"'
	exec su -s /bin/sh -c 'eval "$SALTGATE_SCRIPT"' -- "$2"
}
