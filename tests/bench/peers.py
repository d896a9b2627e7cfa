"""Other tools that answer the same question from the same file."""
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from programs import Build, Run, best, expect, run
from workload import Workload

SLOWEST_SPANS = """
SELECT span.spanId AS span_id, span.name,
       span.endTimeUnixNano::HUGEINT - span.startTimeUnixNano::HUGEINT AS duration
FROM (SELECT unnest(scope.spans) AS span
      FROM (SELECT unnest(resource.scopeSpans) AS scope
            FROM (SELECT unnest(resourceSpans) AS resource FROM read_ndjson('{}'))))
ORDER BY duration DESC LIMIT 20"""


def race_inferno(build: Build, cache: Path, runs: int) -> tuple[Run, Run]:
    load = Workload.of(build, 10**5, cache, ("perf",))
    text = load.folder / "perf.txt"
    ours = best(lambda: build.spanfire("top", text, "--json"), runs)
    theirs = best(lambda: run(["inferno-collapse-perf", text]), runs)
    expect("the total", ours.json()["total"], load.truth["cpu_total_ns"])
    return ours, theirs


def race_duckdb(build: Build, cache: Path, runs: int) -> tuple[Run, Run]:
    lines = Workload.of(build, 10**7, cache, ("jsonl",)).folder / "traces.jsonl"
    query = SLOWEST_SPANS.format(str(lines).replace("'", "''"))
    ours = best(lambda: build.spanfire("spans", lines, "--json"), runs)
    theirs = best(lambda: run(["duckdb", "-json", "-c", query]), runs)
    expect("the slowest span", ours.json()["spans"][0]["span_id"], theirs.json()[0]["span_id"])
    return ours, theirs


@dataclass
class Peer:
    title: str
    program: str
    race: Callable[[Build, Path, int], tuple[Run, Run]]  # Spanfire's run, and the peer's.
    divisor: int  # The goal is this part of the peer's time.


PEERS = [Peer("inferno: `top` on `perf script` text of 100,000 samples", "inferno-collapse-perf",
              race_inferno, 3),
         Peer("DuckDB: `spans` on a million spans in OTLP JSON lines", "duckdb", race_duckdb, 5)]
