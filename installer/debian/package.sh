#!/usr/bin/env bash
# package.sh BUILD_DIR: makes a .deb of the command line that is built there, and one of the window
# if that is built too. It prints their paths, a line each.
set -euo pipefail
umask 022
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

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

# stage PACKAGE COMPONENT
stage() {
    local doc=debian/$1/usr/share/doc/$1
    DESTDIR=$work/debian/$1 cmake --install "$build" --component "$2" --prefix /usr --strip >/dev/null
    install -D -m 644 -t "$doc" "$here/copyright" debian/changelog
    gzip -9n "$doc/changelog"
}

# pack PACKAGE PROGRAM
pack() {
    local root=debian/$1 package
    mkdir "$root/DEBIAN"
    dpkg-shlibdeps -T"$root.substvars" "$root/$2"
    dpkg-gencontrol -p"$1" -P"$root" -T"$root.substvars"
    (cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    dpkg-deb --root-owner-group --build "$root" . >/dev/null
    package=$(echo "$1"_*.deb)
    mv "$package" "$build/"
    echo "$build/$package"
}

mkdir "$work/debian"
cd "$work"
describe

stage spanfire-cli cli
share=debian/spanfire-cli/usr/share
mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
gzip -9n "$share/man/man1/spanfire.1"
pack spanfire-cli usr/bin/spanfire

if [[ -e $build/spanfire-window ]]; then
    stage spanfire window
    install -D -m 644 "$here/spanfire.lintian-overrides" \
        debian/spanfire/usr/share/lintian/overrides/spanfire
    pack spanfire usr/libexec/spanfire/spanfire-window
fi
