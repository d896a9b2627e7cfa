#!/usr/bin/env bash
# package.sh BUILD_DIR: makes a .deb of what is built there, and prints its path.
set -euo pipefail
umask 022
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/spanfire

# Whoever builds the package answers for it.
maintainer() {
    local name=${DEBFULLNAME:-$(git -C "$here" config user.name || id -un)}
    local address=${DEBEMAIL:-$(git -C "$here" config user.email || echo "$(id -un)@$HOSTNAME")}
    echo "$name <$address>"
}

describe() {
    local version
    version=$("$build/spanfire" --version)
    version=${version##* }
    echo "Maintainer: $(maintainer)" | cat - "$here/control" >debian/control
    printf 'spanfire (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' \
        "$version" "$version" "$(maintainer)" \
        "$(date -R -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")" >debian/changelog
}

# The installation, and then what Debian wants differently.
stage() {
    local share=$root/usr/share
    DESTDIR=$root cmake --install "$build" --prefix /usr --strip >/dev/null
    mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
    install -m 644 "$here/copyright" debian/changelog "$share/doc/spanfire/"
    gzip -9n "$share/doc/spanfire/changelog" "$share/man/man1/spanfire.1"
}

mkdir -p "$root/DEBIAN"
cd "$work"
describe
stage
dpkg-shlibdeps "$root/usr/bin/spanfire"
dpkg-gencontrol -P"$root"
(cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" . >/dev/null
package=$(echo *.deb)
mv "$package" "$build/"
echo "$build/$package"
