#!/usr/bin/env bash
# run.sh CLI.deb WINDOW.deb [--ccache FOLDER] [PART...]: installs Spanfire in fresh Debian 12 roots.
#
#   package  the packages, where there are no build tools: the command line alone, then the window
#   clone    the README's commands and cmake --install, as an ordinary user in a clone of HEAD
#
# Both parts run by default. Windows open on $DISPLAY, and screenshots are left beside the package.
# With --ccache, the clone's build reads that cache. This needs root, for chroot and mounts.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
cli_package=$(realpath "$1")
package=$(realpath "$2")
shift 2
cache=
if [[ ${1:-} == --ccache ]]; then
    cache=$(realpath -e "${2:?--ccache needs a folder}")
    shift 2
fi
parts=("$@")
((${#parts[@]})) || parts=(package clone)
for part in "${parts[@]}"; do
    [[ $part == package || $part == clone ]] || {
        echo "no part '$part'; expected package or clone" >&2
        exit 2
    }
done

work=$(mktemp -d /var/tmp/spanfire-install.XXXXXX)
root=$work/root
background=
trap '[[ -z $background ]] || kill -KILL "$background"; rm -rf --one-file-system "$work"' EXIT

step() { echo "== $*"; }

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Becomes a shell script that runs in the root. Its mounts and processes end with it.
enter() {
    # shellcheck disable=SC2016
    exec unshare --mount --pid --kill-child bash -ec '
        mount -t proc proc "$1/proc"
        mount --rbind /dev "$1/dev"
        [[ -z $2 ]] || mount --bind --read-only "$2" "$1/ccache"
        shift 2
        exec "$@"' enter "$root" "$cache" chroot "$root" env -i LANG=C.UTF-8 \
        PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive DISPLAY="$DISPLAY" \
        XAUTHORITY=/xauthority ${JOBS:+JOBS="$JOBS"} ${http_proxy:+http_proxy="$http_proxy"} \
        ${cache:+CCACHE_DIR=/ccache CCACHE_READONLY=1 CCACHE_NOSTATS=1 CCACHE_TEMPDIR=/tmp} \
        bash -c '"$@"; exit' reaper runuser -u "$1" -- bash -euo pipefail -c "cd; $2"
}
as_root() { (enter root "$1"); }
as_user() { (enter user "$1"); }

# The smallest system, with this machine's Debian sources and one ordinary user.
make_base() {
    local sources
    # shellcheck disable=SC2016
    sources=$(apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' \
        'Origin: Debian' 'Identifier: Packages' | grep ' bookworm' | sort -u) ||
        fail "apt knows no source of Debian 12; run apt-get update"
    step "debootstrap"
    debootstrap --variant=minbase bookworm "$root" \
        "$(awk '$3 == "bookworm" { print $2; exit }' <<<"$sources")" >"$work/log" ||
        fail "$(tail "$work/log")"
    echo "$sources" >"$root/etc/apt/sources.list"
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
    printf '127.0.0.1 localhost %s\n' "$HOSTNAME" >"$root/etc/hosts"
    install -m 644 "${XAUTHORITY:-$HOME/.Xauthority}" "$root/xauthority"
    mkdir "$root/ccache"
    as_root 'useradd --create-home user'
    mv "$root" "$work/base"
}

apt_install() {
    as_root "apt-get update && apt-get install -y --no-install-recommends $1" >"$work/log" 2>&1 ||
        fail "$(tail "$work/log")"
}

# The command must succeed, and complain of nothing.
quietly() {
    as_user "export XDG_RUNTIME_DIR=\$(mktemp -d); $1" 2>"$work/log" || fail "$1: $(<"$work/log")"
    [[ ! -s $work/log ]] || fail "$1: $(<"$work/log")"
}

test_package() {
    local profile=$project/resources/demo/pricing.cpu.pprof
    step "apt-get install ${cli_package##*/}"
    cp "$cli_package" "$root/tmp/spanfire-cli.deb"
    apt_install /tmp/spanfire-cli.deb
    [[ $(as_user 'dpkg-query --show') != *libqt* ]] || fail "the command line brings Qt"
    [[ $(as_user 'spanfire demo 2>&1 || true') == *"window is not installed"* ]] ||
        fail "the command line does not say that the window is missing"

    step "apt-get install ${package##*/}"
    cp "$package" "$root/tmp/spanfire.deb"
    apt_install /tmp/spanfire.deb
    ! as_user 'command -v cc gcc g++ cmake make ld' || fail "the package brings build tools"

    step "the demo and a file, on the display and without one"
    install -m 644 "$profile" "$root/tmp/cpu.pprof"
    quietly 'QT_QPA_PLATFORM=xcb spanfire demo --screenshot demo.png'
    quietly 'QT_QPA_PLATFORM=xcb spanfire /tmp/cpu.pprof --screenshot file.png'
    quietly 'env -u DISPLAY spanfire --screenshot empty.png'
    [[ $(cd "$root/home/user" && md5sum ./*.png | cut -c1-32 | sort -u | wc -l) == 3 ]] ||
        fail "two of the windows look the same"
    cp "$root"/home/user/{demo,file}.png "${package%/*}/"
    quietly 'spanfire import -w my.spanfire /tmp/cpu.pprof >/dev/null'
    quietly 'spanfire top my.spanfire --json' |
        cmp - <("${package%/*}/spanfire" top "$profile" --json) ||
        fail "the installed program and the built one disagree"
}

# One changed header of the C library, and the cache would hold nothing that can be used.
pin_toolchain() {
    # shellcheck disable=SC2016
    dpkg-query --show --showformat \
        'Package: src:${source:Package}\nPin: version ${Version}\nPin-Priority: 990\n\n' \
        libc6-dev libstdc++-12-dev linux-libc-dev >"$root/etc/apt/preferences.d/toolchain"
}

test_clone() {
    step "git clone"
    [[ -z $cache ]] || pin_toolchain
    apt_install sudo
    echo 'user ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/user"
    echo 'Defaults env_keep += http_proxy' >>"$root/etc/sudoers.d/user"
    git clone --quiet "file://$project" "$root/home/user/spanfire"
    as_root 'chown -R user: /home/user'

    step "./dev run"
    enter user 'cd spanfire && ./dev run' >"$work/log" 2>&1 &
    background=$!
    until xdotool search --onlyvisible --class spanfire >/dev/null; do
        kill -0 "$background" 2>/dev/null || { background= && fail "$(tail -n 40 "$work/log")"; }
        sleep 2
    done
    kill -KILL "$background"
    wait "$background" 2>/dev/null || background=

    step "./dev test"
    as_user 'cd spanfire && ./dev test' >"$work/log" 2>&1 ||
        fail "$(grep -v 'Start \|Passed' "$work/log" | tail -n 200)"
    grep 'tests passed' "$work/log"

    step "cmake --install"
    quietly 'cmake --install spanfire/build --prefix ~/.local >/dev/null && rm -rf spanfire'
    quietly '.local/bin/spanfire demo --screenshot demo.png && test -s demo.png'
}

make_base
for part in "${parts[@]}"; do
    cp -a "$work/base" "$root"
    "test_$part"
    rm -rf --one-file-system "$root"
done
echo "${#parts[@]} passed, 0 failed"
