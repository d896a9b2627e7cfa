#!/usr/bin/env bash
# run.sh BUILD_DIR [ARG...]: the benchmark, on an X server of its own.
set -euo pipefail
exec xvfb-run --auto-servernum --server-args='-screen 0 1920x1080x24' \
    python3 -B "$(dirname "$0")/bench.py" "$@"
