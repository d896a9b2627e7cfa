#!/usr/bin/env bash
# run.sh BUILD_DIR [ARG...]: see measure.py --help.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
peer=$("$here/../../interop/prepare_peer.sh" "$here/../../interop/async_profiler/peer")
exec python3 "$here/measure.py" "$1/spanfire" --java-libraries "$peer/lib" \
    --recordings "$1/accuracy/diff" "${@:2}"
