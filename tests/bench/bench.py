"""Measures Spanfire beside `go tool pprof`, checks its answers, and prints Markdown tables."""
import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import workload
from programs import MIB, Build, Run, best, expect, fresh, hardware
from shapes import SHAPES, Shape
from workload import Figure, Workload

MOST_GROWTH = 12  # Of time and memory, for ten times the data.
MOST_WINDOW_GROWTH = 1.5


@dataclass
class Row:
    key: str
    title: str
    divisor: int  # The goal is this part of the yardstick.
    growth: float | None = MOST_GROWTH  # None if its data is the same for each workload.


ROWS = [Row("pprof", "import one.pprof, then `top`", 4),
        Row("memory", "peak memory of that", 10),
        Row("size", "size of that workspace", 3),
        Row("files", "the OTLP files, committed", 1),
        Row("grpc", "the same over gRPC", 1),
        Row("top", "`top` from a workspace", 25),
        Row("span", "`top --span`", 60),
        Row("diff", "`diff` of a service's versions", 10),
        Row("explain", "`explain`", 3),
        Row("click", "click to painted flame graph, p99", 300, MOST_WINDOW_GROWTH),
        Row("flame", "repaint of the whole flame graph, p99", 300, MOST_WINDOW_GROWTH),
        Row("trace", "repaint of a trace of 100,000 spans, p99", 300, MOST_WINDOW_GROWTH),
        Row("aligned", "repaint of two such traces aligned, p99", 300, MOST_WINDOW_GROWTH),
        Row("map", "repaint of a map of 200 services, p99", 300, MOST_WINDOW_GROWTH),
        Row("entities", "repaint of those 200 in Entities, p99", 300, MOST_WINDOW_GROWTH),
        Row("graph", "repaint of a flame graph of 100,000 spans, p99", 300, None),
        Row("threads", "repaint of 500 threads, p99", 300, None),
        Row("charts", "repaint of their flame charts, p99", 300, None),
        Row("tree", "repaint of their call tree, p99", 300, None),
        Row("breakdown", "repaint of their breakdown by thread, p99", 300, None),
        Row("source", "repaint of their 20,000 lines of source, p99", 300, None),
        Row("import stall", "longest stall during an import", 100, MOST_WINDOW_GROWTH),
        Row("ingest stall", "longest stall during full-rate ingest", 100, MOST_WINDOW_GROWTH)]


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


def print_table(load: Workload, pprof: Run, found: dict[str, Figure]) -> None:
    size = load.pprof.stat().st_size / MIB
    print(f"\nT is {pprof.seconds:.2f} s, pprof takes {pprof.mib:.0f} MiB, and one.pprof has "
          f"{size:.1f} MiB, on {hardware()}.")
    heading("at 1M samples", "measured", "of the yardstick", "goal", "")
    for row in (each for each in ROWS if each.key in found):
        part = {"memory": pprof.mib, "size": size}.get(row.key, pprof.seconds) / found[row.key].value
        line(row.title, text(found[row.key]), f"1/{part:.{0 if part >= 20 else 1}f}",
             f"1/{row.divisor}", verdict(part >= row.divisor))


def print_window(build: Build, load: Workload, scratch: Path, cache: Path, runs: int) -> None:
    """Only the table's rows for the window."""
    workspace = scratch / "otlp.spanfire"
    build.spanfire("import", "-w", workspace, load.folder / "otlp")
    print_table(load, workload.yardstick(load, runs),
                workload.window_figures(build, load, workspace, runs)
                | workload.view_figures(build, workspace, cache, runs))


def print_growth(small: dict[str, Figure], large: dict[str, Figure]) -> None:
    heading("at 10M samples", "measured", "growth", "of memory", "goal", "")
    for row in ROWS:
        if row.growth is None:
            continue
        before, after = small[row.key], large[row.key]
        growths = [after.value / before.value]
        if row.growth == MOST_GROWTH and before.mib and after.mib:
            growths.append(after.mib / before.mib)
        line(row.title, text(after), *([f"{each:.1f}×" for each in growths] + [""])[:2],
             f"{row.growth}×", verdict(max(growths) <= row.growth))
    for title, mib in (("the window's memory", large["window"].value),
                       ("the same while it imports", large["import stall"].mib),
                       ("the same while it receives", large["ingest stall"].mib)):
        assert mib
        line(title, f"{mib:.0f} MiB", "", "", "2 GB", verdict(mib * MIB < 2e9))
    rate = large["late rate"].value
    line("rate of the last tenth over gRPC", f"{rate:.0%} of the first's", "", "", "80%",
         verdict(rate >= 0.8))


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
    parser.add_argument("parts", nargs="*", default="table", metavar="PART",
                        choices=["table", "window", "growth", "shapes", "soak", "all"],
                        help="table (the default), window, growth, shapes, soak or all")
    parser.add_argument("--cache", type=Path, metavar="FOLDER",
                        help="where generated inputs are kept; build/bench by default")
    parser.add_argument("--runs", type=int, default=3,
                        help="of each figure of `window`, which gives the best")
    parser.add_argument("--minutes", type=int, default=10, help="of the soak")
    arguments = parser.parse_args()
    build, cache = Build(arguments.build), arguments.cache or arguments.build / "bench"
    cache.mkdir(parents=True, exist_ok=True)

    def wants(part: str) -> bool:
        return part in arguments.parts or "all" in arguments.parts

    with tempfile.TemporaryDirectory(dir=cache) as folder:
        scratch = Path(folder)
        if wants("table") or wants("growth"):
            load = Workload.of(10**6, cache)
            pprof = workload.yardstick(load)
            small = workload.figures(build, load, scratch, cache)
            print_table(load, pprof, small)
            if wants("growth"):
                large = workload.figures(build, Workload.of(10**7, cache), scratch, cache)
                print_growth(small, large)
        elif wants("window"):
            print_window(build, Workload.of(10**6, cache), scratch, cache, arguments.runs)
        if wants("shapes"):
            print_shapes(build, scratch, cache)
        if wants("soak"):
            print_soak(build, Workload.of(10**6, cache), scratch, arguments.minutes)


if __name__ == "__main__":
    main()
