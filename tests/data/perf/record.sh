#!/bin/bash
# Records a small program and prints `perf script` for many choices of columns:
#     tests/data/perf/record.sh > tests/data/perf/columns.txt
# Each section starts with "=== SAMPLES HOT OPTIONS", where the counts are perf report's.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
cat >shop.c <<'END'
volatile long sink;
void hot(void) { for (long i = 0; i < 6000000; i++) sink += i; }
void cold(void) { for (long i = 0; i < 3000000; i++) sink += i; }
int main(void) { hot(); cold(); }
END
gcc -O0 -g -o shop shop.c

fields=(
    "ip,sym" "ip,sym,dso" "ip,sym,symoff" "comm,ip,sym" "tid,ip,sym" "pid,tid,ip,sym" "cpu,ip,sym"
    "time,ip,sym" "period,ip,sym" "event,ip,sym" "comm,tid,ip,sym" "comm,time,ip,sym"
    "comm,period,ip,sym" "comm,event,ip,sym" "tid,period,ip,sym" "time,period,ip,sym"
    "comm,period,event,ip,sym" "comm,tid,period,ip,sym,dso" "comm,tid,misc,ip,sym"
    "comm,tod,ip,sym" "ip,sym,srcline" "comm,ip,sym,srcline" "comm,tid,ip,sym,iregs"
    "-comm" "-tid" "-time" "-period" "-event" "-dso" "+pid" "+misc" "+tod" "+addr" "+data_src"
    "+flags" "+srcline" "+srccode" "+insn,+insnlen" "+iregs" "+phys_addr" "+code_page_size"
)
options=("" --ns --show-task-events "--show-task-events --show-round-events -F ip,sym" "${fields[@]/#/-F }")

for graph in -g ""; do
    perf record -q $graph -e cpu-clock:u -c 2000000 -d --phys-data --code-page-size --sample-cpu \
        --intr-regs=ax,bx -k mono ./shop
    counts=$(perf report -q -n -g none --no-children --sort sym |
        awk '{ all += $2 } $NF == "hot" { hot = $2 } END { print all, hot }')
    for option in "${options[@]}"; do
        echo "=== $counts record $graph, script $option"
        # shellcheck disable=SC2086
        perf script $option 2>&1 | sed "s|$folder|/app|; s|/usr/lib/[^/]*/|/lib/|"
    done
done
