#!/bin/sh
# Runs sshd as the first process of new namespaces, on a copy in memory of the root $1.
# $2 is an empty folder to mount on, and $3 the public key that may log in as root.
set -eu
mount -t tmpfs tmpfs "$2"
cd "$2"
mkdir upper work root
mount -t overlay -o "lowerdir=$1,upperdir=upper,workdir=work" overlay root
mount -t proc proc root/proc
mount --bind -o ro root/proc/sys root/proc/sys
mount -t tmpfs -o mode=755 tmpfs root/dev
cp -a /dev/null /dev/zero /dev/random /dev/urandom /dev/tty /dev/fd /dev/stdin /dev/stdout /dev/stderr root/dev
mkdir -p root/run/sshd root/dev/pts
mount -t devpts -o newinstance devpts root/dev/pts
ln -s pts/ptmx root/dev/ptmx
ln -sf /proc/mounts root/etc/mtab
# No init runs here, and Salt's service module asks for one's level.
printf '#!/bin/sh\necho N 2\n' >root/usr/sbin/runlevel
chmod +x root/usr/sbin/runlevel
hostname web1
ip link set lo up
ip link add eth0 address 02:00:00:00:00:01 type veth peer name eth1 address 02:00:00:00:00:02
ip address add 192.0.2.10/24 broadcast + dev eth0
ip address add 192.0.2.11/24 dev eth0
# This is the last file made, so whatever is newer is a test's doing.
install -D -m 600 "$3" root/root/.ssh/authorized_keys
exec chroot root /usr/sbin/sshd -D -e
