#!/usr/bin/env bash
# run.sh BUILD_DIR WORKLOAD: times Spanfire beside `go tool pprof` and checks its answers.
# docs/performance.md describes the workload's folder and the table.
set -euo pipefail
spanfire=$(realpath "$1")/spanfire
load=$(realpath "${2:?name a folder with one.pprof, otlp/ and truth.json}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

truth() { jq -r "$1" "$load/truth.json"; }

# best SETUP COMMAND: the least wall time of three runs in $seconds, with its peak memory in $kib.
best() {
    local start
    for _ in 1 2 3; do
        bash -c "$1"
        start=$EPOCHREALTIME
        /usr/bin/time -f %M -o memory bash -c "$2" >answer
        awk -v start="$start" -v end="$EPOCHREALTIME" '{ print end - start, $1 }' memory
    done | sort -n | sed -n 1p >measured
    read -r seconds kib <measured
}

# expect WHAT JQ_ON_THE_LAST_ANSWER JQ_ON_THE_TRUTH
expect() {
    [[ $(jq -r "$2" answer) == "$(truth "$3")" ]] || { echo "wrong answer: $1" >&2 && exit 1; }
}

# row WHAT MEASURED UNIT YARDSTICK DIVISOR
row() {
    awk -v what="$1" -v got="$2" -v unit="$3" -v of="$4" -v by="$5" 'BEGIN {
        printf "| %s | %.3g %s | 1/%.1f | 1/%d | %s |\n", what, got, unit, of / got, by,
            got <= of / by ? "holds" : "missed" }'
}

mebibytes() { awk -v kib="$1" 'BEGIN { print kib / 1024 }'; }
size_of() { mebibytes $(($(stat -c %s "$1") / 1024)); }

span=$(truth '.spans_checked[0].span_id')
best : "'$(go tool -n pprof)' -top -tagfocus=span_id=$span '$load/one.pprof' 2>&1"
yardstick=$seconds pprof_memory=$(mebibytes "$kib")
printf 'T = %.2f s and %.0f MiB: pprof -top -tagfocus on %s samples\n\n' \
    "$yardstick" "$pprof_memory" "$(truth .samples)"
printf '| | measured | of the yardstick | goal | |\n|---|---|---|---|---|\n'

export spanfire load
# shellcheck disable=SC2016 # The inner shell expands them.
{
    best 'rm -f one.spanfire' '"$spanfire" import -w one.spanfire "$load/one.pprof" >/dev/null &&
        "$spanfire" top one.spanfire --json --limit 5'
    expect "top of one.pprof" '[.total, .functions]' '[.cpu_total_ns, .top]'
    row "import one.pprof, then \`top\`" "$seconds" s "$yardstick" 4
    row "peak memory of that" "$(mebibytes "$kib")" MiB "$pprof_memory" 10
    row "size of that workspace" "$(size_of one.spanfire)" MiB "$(size_of "$load/one.pprof")" 3

    best 'rm -f otlp.spanfire' '"$spanfire" import -w otlp.spanfire "$load/otlp" --json'
    expect "import of OTLP" '[.added.samples, .added.spans]' '[.samples, .spans]'
    row "import the OTLP files" "$seconds" s "$yardstick" 1

    best : '"$spanfire" top otlp.spanfire --json --limit 5'
    expect "top of OTLP" '[.total, .functions]' '[.cpu_total_ns, .top]'
    row "\`top\` from a workspace" "$seconds" s "$yardstick" 25

    best : '"$spanfire" top otlp.spanfire --json --span '"$span"
    expect "top of a span" .total '.spans_checked[0].with_descendants_ns'
    row "\`top --span\`" "$seconds" s "$yardstick" 60

    service=$("$spanfire" info otlp.spanfire --json | jq -r '.services[0]')
    best : '"$spanfire" diff otlp.spanfire --where service.name='"$service"
    row "\`diff\` of one service's versions" "$seconds" s "$yardstick" 10

    best : '"$spanfire" explain otlp.spanfire'
    row "\`explain\`" "$seconds" s "$yardstick" 3
}
