#!/bin/sh
# Makes a Debian root in the folder $1, of this machine's release and from its apt mirror. It has sshd, sudo, and the
# Python that salt-ssh needs. Its only repository is a folder inside it, with nginx and two versions of probe.
set -eu
root=$1 new=$1.new work=$1.work
[ ! -d "$root" ] || exit 0
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Created-By: Packages' "Release: $release" 'Component: main' | head -n 1)
eval "$(apt-config shell http_proxy Acquire::http::Proxy)"
export http_proxy

# The work is done in memory, and in namespaces of its own, so no mount or daemon is left behind.
mkdir -p "$work"
mount -t tmpfs -o mode=755 tmpfs "$work"
debootstrap --variant=minbase --include=openssh-server,sudo,python3,iproute2 "$release" "$work" "${mirror:?apt has no mirror for $release}"
chroot "$work" /bin/sh -eu <<'INSIDE'
apt-get clean
apt-get install --yes --download-only --no-install-recommends nginx </dev/null
mkdir -p /srv/repo /tmp/probe/DEBIAN
cd /srv/repo
mv /var/cache/apt/archives/*.deb .
for version in 1.0 2.0; do
	printf '%s\n' 'Package: probe' "Version: $version" 'Architecture: all' 'Maintainer: tests' 'Description: empty' >/tmp/probe/DEBIAN/control
	dpkg-deb --build /tmp/probe "probe_$version.deb"
done
for deb in *.deb; do
	dpkg-deb --field "$deb"
	printf '%s\n' "Filename: ./$deb" "Size: $(stat -c %s "$deb")" "SHA256: $(sha256sum <"$deb" | cut -c -64)" ''
done >Packages
echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/fast
printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
chmod +x /usr/sbin/policy-rc.d
rm -rf /tmp/probe /var/lib/apt/lists/* /var/cache/apt/*.bin /usr/share/doc/* /usr/share/locale/*
apt-get update </dev/null

echo '127.0.0.1 localhost
127.0.1.1 web1.example.test web1' >/etc/hosts
useradd -m -G sudo admin
useradd -m guest
printf '%s\n' 'admin:open sesame' 'guest:open sesame' | chpasswd
INSIDE
rm -rf "$new"
cp -ax "$work" "$new"
mv "$new" "$root"
umount -R "$work"
rmdir "$work"
