# shellcheck shell=bash
# need_packages GROUP...: installs what is missing from those groups of packages.txt.

need_packages() {
    local group package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "dev: not a Debian system; assuming that scripts/packages.txt is installed" >&2
        return
    fi
    for group in "$@"; do
        while read -r package; do
            [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
                missing+=("$package")
        done < <(awk -v group="[$group]" '/^\[/ { on = $0 == group; next }
            on && !/^#/ { for (i = 1; i <= NF; i++) print $i }' scripts/packages.txt)
    done
    ((${#missing[@]})) || return 0
    echo "dev: installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq -o DPkg::Lock::Timeout=600 --no-install-recommends "${missing[@]}"
}
