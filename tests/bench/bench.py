"""Measures Spanfire beside `go tool pprof`, checks its answers, and prints Markdown tables."""
import argparse
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import workload
from peers import PEERS
from programs import MIB, Build, Run, best, expect, fresh, hardware
from shapes import SHAPES, Shape
from workload import Figure, Workload

MOST_GROWTH = 12  # Of time and memory, for ten times the data.
MOST_NARROW_GROWTH = 2
MOST_MIB = 1024


@dataclass
class Row:
    key: str
    title: str
    divisor: int  # The goal is this part of the yardstick.


COMMAND_ROWS = [Row("pprof", "import one.pprof, then `top`", 7),
                Row("look", "`top one.pprof`", 7),
                Row("memory", "peak memory of the import", 10),
                Row("size", "size of that workspace", 3),
                Row("files", "the OTLP files, committed", 4),
                Row("grpc", "the same over gRPC", 1),
                Row("top", "`top` from a workspace", 100),
                Row("span", "`top --span`", 200),
                Row("diff", "`diff` of a service's versions", 10),
                Row("explain", "`explain`", 15)]

WINDOW_ROWS = [Row("click", "click to painted flame graph, p99", 300),
               Row("flame", "repaint of the whole flame graph, p99", 300),
               Row("trace", "repaint of a trace of 100,000 spans, p99", 300),
               Row("aligned", "repaint of two such traces aligned, p99", 300),
               Row("map", "repaint of a map of 200 services, p99", 300),
               Row("entities", "repaint of those 200 in Entities, p99", 300),
               Row("graph", "repaint of a flame graph of 100,000 spans, p99", 300),
               Row("threads", "repaint of 500 threads, p99", 300),
               Row("charts", "repaint of their flame charts, p99", 300),
               Row("tree", "repaint of their call tree, p99", 300),
               Row("breakdown", "repaint of their breakdown by thread, p99", 300),
               Row("source", "repaint of their 20,000 lines of source, p99", 300),
               Row("import stall", "longest stall during an import", 100),
               Row("ingest stall", "longest stall during full-rate ingest", 100)]

# With the most that each may grow for ten times the data.
GROWTH_ROWS = [("info", "`info`", MOST_NARROW_GROWTH),
               ("one trace", "`spans --trace`", MOST_NARROW_GROWTH),
               ("one second", "`spans` of one second", MOST_NARROW_GROWTH),
               ("span", "`top --span`", MOST_NARROW_GROWTH),
               ("top second", "`top` of one second", MOST_NARROW_GROWTH),
               ("top", "`top`", MOST_GROWTH),
               ("diff", "`diff` of a service's versions", MOST_GROWTH),
               ("explain", "`explain`", MOST_GROWTH),
               ("files", "the OTLP files, committed", MOST_GROWTH),
               ("grpc", "the same over gRPC", MOST_GROWTH),
               ("settled", "the window, until every view is filled", MOST_GROWTH)]


def line(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*titles: str) -> None:
    print()
    line(*titles)
    print("|---" * len(titles) + "|")


def verdict(holds: bool) -> str:
    return "holds" if holds else "**missed**"


def text(figure: Figure) -> str:
    if figure.unit == "s" and figure.value < 1:
        return f"{figure.value * 1000:.3g} ms"
    return f"{figure.value:.{0 if figure.value >= 100 else 1 if figure.value >= 10 else 2}f} " \
        + figure.unit


def print_table(load: Workload, pprof: Run, rows: list[Row], found: dict[str, Figure]) -> None:
    yardsticks = {"memory": pprof.mib, "size": load.pprof.stat().st_size / MIB}
    heading("at 1M samples", "measured", "of the yardstick", "goal", "")
    for row in rows:
        part = yardsticks.get(row.key, pprof.seconds) / found[row.key].value
        line(row.title, text(found[row.key]), f"1/{part:.{0 if part >= 20 else 1}f}",
             f"1/{row.divisor}", verdict(part >= row.divisor))


def print_growth(samples: int, pprof: Run, small: dict[str, Figure],
                 large: dict[str, Figure]) -> None:
    heading(f"at {samples // 10**6}M samples", "measured", "growth", "memory", "growth", "goal", "")
    for key, title, most in GROWTH_ROWS:
        before, after = small[key], large[key]
        assert before.mib and after.mib
        growths = after.value / before.value, after.mib / before.mib
        line(title, text(after), f"{growths[0]:.1f}×", f"{after.mib:.0f} MiB", f"{growths[1]:.1f}×",
             f"{most}×, 1 GiB", verdict(max(growths) <= most and after.mib <= MOST_MIB))
    for key, title, divisor in (("first", "the window's first flame graph",
                                 6 if samples <= 10**7 else 3),
                                ("click", "click to painted flame graph, p99", 300)):
        part = pprof.seconds / large[key].value
        line(title, f"{text(large[key])}, T/{part:.{0 if part >= 20 else 1}f}", "", "", "",
             f"T/{divisor}", verdict(part >= divisor))
    most_mb = 25 * samples // 10**6
    line("size of the workspace", text(large["otlp size"]), "", "", "", f"{most_mb} MB",
         verdict(large["otlp size"].value <= most_mb))
    rate = large["late rate"].value
    line("rate of the last tenth over gRPC", f"{rate:.0%} of the first's", "", "", "", "80%",
         verdict(rate >= 0.8))


def print_peers(build: Build, cache: Path, runs: int) -> None:
    heading("beside", "Spanfire", "the peer", "share", "goal", "")
    for peer in PEERS:
        if not shutil.which(peer.program):
            line(peer.title, f"skipped: `{peer.program}` is not in PATH", "", "", "", "")
            continue
        ours, theirs = peer.race(build, cache, runs)
        share = ours.seconds / theirs.seconds
        line(peer.title, text(Figure(ours.seconds)), text(Figure(theirs.seconds)), f"{share:.2f}",
             f"1/{peer.divisor}", verdict(share <= 1 / peer.divisor))


def print_sizes(build: Build, parts: set[str], scratch: Path, cache: Path, runs: int) -> None:
    """The tables of the standard workload, which share their yardstick."""
    workspace = scratch / "otlp.spanfire"
    load = Workload.of(build, 10**6, cache)
    pprof = workload.yardstick(load, runs)
    print(f"\nT is {pprof.seconds:.2f} s, pprof takes {pprof.mib:.0f} MiB, and one.pprof has "
          f"{load.pprof.stat().st_size / MIB:.1f} MiB, on {hardware()}.")
    found = workload.scale_figures(build, load, workspace, runs)
    if "commands" in parts:
        print_table(load, pprof, COMMAND_ROWS,
                    found | workload.pprof_figures(build, load, scratch, runs))
    if "window" in parts:
        print_table(load, pprof, WINDOW_ROWS, found | workload.stall_figures(build, load, runs)
                    | workload.view_figures(build, workspace, cache, runs))
    for samples, windows_per_request in ((10**7, 1), (10**8, 10)):
        if "huge" in parts or (samples == 10**7 and "growth" in parts):
            load = Workload.of(build, samples, cache, ("otlp",), windows_per_request)
            smaller, found = found, workload.scale_figures(build, load, workspace, runs)
            print_growth(samples, pprof, smaller, found)


def time_shape(build: Build, shape: Shape, size: int, scratch: Path, cache: Path) -> list[Run]:
    source, records = shape.made(cache, size)
    workspace = scratch / "shape.spanfire"
    imported = best(lambda: build.spanfire("import", "-w", fresh(workspace), source, "--json"))
    added = imported.json()["added"]
    expect(f"the records of {source.name}", added["samples"] + added["spans"], records)
    return [imported,
            best(lambda: build.spanfire("top", workspace).then(build.spanfire("explain", workspace))),
            best(lambda: build.spanfire(workspace, "--screenshot", scratch / "shape.png"))]


def print_shapes(build: Build, scratch: Path, cache: Path) -> None:
    heading("shape, and growth from a tenth of it", "import", "`top` and `explain`",
            "open the window", "memory", "")
    for shape in SHAPES:
        small, large = (time_shape(build, shape, size, scratch, cache)
                        for size in (shape.size // 10, shape.size))
        pairs = [(Figure(a.seconds), Figure(b.seconds)) for a, b in zip(small, large)]
        pairs.append((Figure(max(a.mib for a in small)), Figure(max(b.mib for b in large), "MiB")))
        line(shape.title, *(f"{text(b)}, {b.value / a.value:.1f}×" for a, b in pairs),
             verdict(all(b.value / a.value <= MOST_GROWTH for a, b in pairs)))


def print_soak(build: Build, load: Workload, scratch: Path, minutes: int) -> None:
    """The limit holds a fraction of the workload, so what comes round again is new."""
    limit_mib = 32
    workspace = scratch / "soak.spanfire"
    readings: list[tuple[float, float]] = []
    with build.serve(workspace, "--max-size", f"{limit_mib}MiB") as server, \
            ThreadPoolExecutor() as pool:
        sending = pool.submit(build.measure, "send", server.grpc, str(minutes * 60),
                              *load.requests())
        while not sending.done():
            time.sleep(0.5)
            readings.append((server.mib("VmRSS"), sum(
                file.stat().st_size for file in scratch.glob(workspace.name + "*")) / MIB))
    rounds = len(sending.result().json()["acknowledged"]) / len(load.requests())
    print(f"\nSoak: {rounds * load.truth['samples']:,.0f} samples in {minutes} minutes, with "
          f"`--max-size {limit_mib}MiB`.")
    heading("mean and most", "second fifth of the time", "last fifth", "")
    fifth = len(readings) // 5
    for at, title in enumerate(("memory", "files")):
        early, late = ([reading[at] for reading in part]
                       for part in (readings[fifth:2 * fifth], readings[-fifth:]))
        line(title, *(f"{statistics.mean(part):.0f} and {max(part):.0f} MiB"
                      for part in (early, late)),
             verdict(statistics.mean(late) <= 1.1 * statistics.mean(early)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    every_part = ["commands", "window", "growth", "huge", "peers", "shapes", "soak"]
    groups = {"table": every_part[:2], "all": every_part}
    parser.add_argument("parts", nargs="*", default="table", metavar="PART",
                        choices=[*every_part, *groups],
                        help=f"{', '.join(every_part)} or all; by default `table`, the first two")
    parser.add_argument("--cache", type=Path, metavar="FOLDER",
                        help="where generated inputs are kept; build/bench by default")
    parser.add_argument("--runs", type=int, default=3,
                        help="of each figure, which gives the best")
    parser.add_argument("--minutes", type=int, default=10, help="of the soak")
    arguments = parser.parse_args()
    build, cache = Build(arguments.build), arguments.cache or arguments.build / "bench"
    cache.mkdir(parents=True, exist_ok=True)

    named = [arguments.parts] if isinstance(arguments.parts, str) else arguments.parts
    parts = {part for name in named for part in groups.get(name, [name])}

    with tempfile.TemporaryDirectory(dir=cache) as folder:
        scratch = Path(folder)
        if "peers" in parts:
            print_peers(build, cache, arguments.runs)
        if parts & {"commands", "window", "growth", "huge"}:
            print_sizes(build, parts, scratch, cache, arguments.runs)
        if "shapes" in parts:
            print_shapes(build, scratch, cache)
        if "soak" in parts:
            print_soak(build, Workload.of(build, 10**6, cache), scratch, arguments.minutes)


if __name__ == "__main__":
    main()
