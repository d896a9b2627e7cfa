#!/usr/bin/env bash
# lint.sh BUILD_DIR [FOLDER...]: clang-format, clang-tidy and shellcheck; everything by default.
#
# clang-tidy spends nearly all of its time in library headers, so the sources of one folder are
# read as one unit. Names in anonymous namespaces must therefore be unique within a folder.
set -euo pipefail
build=$(realpath "$1")
shift
root=$PWD

files() { git ls-files --cached --others --exclude-standard -- "$@"; }

tidy_folder() {
    local unit="$build/lint/${1//\//-}.cpp" output
    printf '#include "%s"\n' "$root/$1"/*.cpp >"$unit"
    if ! output=$(xargs -a "$build/lint/flags.txt" clang-tidy-19 --quiet --config-file="$root/.clang-tidy" \
        --header-filter="^$root/(app|src|tests)/" "$unit" -- 2>&1); then
        echo "$output" >&2
        return 1
    fi
    echo "clang-tidy: $1"
}

mapfile -t sources < <(files "${@:-.}" | grep -E '\.(cpp|h)$')
clang-format-19 --dry-run -Werror "${sources[@]}"
(($#)) || files dev .ci/run '*.sh' | xargs shellcheck -x

export -f tidy_folder
export build root
# shellcheck disable=SC2016
printf '%s\n' "${sources[@]}" | grep '\.cpp$' | xargs dirname | sort -u |
    xargs -P "$(nproc)" -n 1 bash -c 'tidy_folder "$1"' tidy
