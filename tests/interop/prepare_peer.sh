#!/usr/bin/env bash
# prepare_peer.sh FOLDER: installs the Go, Node, Python or Maven project in FOLDER and prints where.
#
# The result is kept in the user's cache under a hash of the folder's files, so that it outlives
# build folders and clones: the Collector takes minutes to compile.
set -euo pipefail
cd "$1"
source_dir=$PWD
mapfile -t files < <(find . -maxdepth 1 -type f | LC_ALL=C sort)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/spanfire-tests
target=$cache/$(sha256sum "${files[@]}" | sha256sum | cut -c1-16)

mkdir -p "$cache"
exec 9>"$target.lock"
flock 9
if [[ ! -f $target/ready ]]; then
    rm -rf "$target"
    mkdir "$target"
    cp "${files[@]}" "$target"
    cd "$target"
    if [[ -f go.mod ]] && grep -q '^tool ' go.mod; then
        go build -buildvcs=false -trimpath -ldflags='-s -w' -o peer tool
    elif [[ -f go.mod ]]; then
        go build -buildvcs=false -trimpath -ldflags='-s -w' -o peer .
    elif [[ -f package-lock.json ]]; then
        npm ci --ignore-scripts --no-audit --no-fund
    elif [[ -f requirements.txt ]]; then
        python3 -m venv venv
        venv/bin/pip install --quiet --disable-pip-version-check --requirement requirements.txt
    elif [[ -f pom.xml ]]; then
        mvn --batch-mode --quiet dependency:copy-dependencies -DoutputDirectory=lib
    else
        echo "$source_dir: no go.mod, package-lock.json, requirements.txt or pom.xml"
        exit 1
    fi >&2
    touch ready
fi
echo "$target"
