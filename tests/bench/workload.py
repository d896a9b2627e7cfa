"""The standard workload, and the figures of the main table for one size of it."""
import json
import math
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import shapes
from programs import MIB, Build, Run, best, expect, fresh, repeated, run


@dataclass
class Workload:
    folder: Path
    truth: Any

    @staticmethod
    def of(build: Build, samples: int, cache: Path, formats: tuple[str, ...] = ("otlp", "pprof"),
           windows_per_request: int = 1) -> "Workload":
        folder = cache / "-".join((str(samples), *formats))
        if not (folder / "truth.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
            subprocess.run([build.generator, folder, str(samples), str(windows_per_request),
                            *formats], check=True)
        return Workload(folder, json.loads((folder / "truth.json").read_text()))

    @property
    def pprof(self) -> Path:
        return self.folder / "one.pprof"

    @property
    def span(self) -> str:
        return str(self.truth["spans_checked"][0]["span_id"])

    def requests(self) -> list[Path]:
        """In order of time, spans and profiles by turns."""
        return sorted((self.folder / "otlp").iterdir(), key=lambda file: file.stem.split("-")[1])

    def check_top(self, top: Run) -> Run:
        expect("the total", top.json()["total"], self.truth["cpu_total_ns"])
        rows = [{key: row[key] for key in ("name", "self", "total")}
                for row in top.json()["functions"]]
        expect("the top functions", rows, self.truth["top"])
        return top

    def check_counts(self, counts: Any) -> None:
        for key in ("samples", "spans"):
            expect(f"the number of {key}", counts[key], self.truth[key])


@dataclass
class Figure:
    value: float
    unit: str = "s"
    mib: float | None = None


def timed(measured: Run) -> Figure:
    return Figure(measured.seconds, mib=measured.mib)


def p99(times: list[float]) -> float:
    return sorted(times)[math.ceil(0.99 * len(times)) - 1]


def least_p99(runs: list[Run], key: str) -> Figure:
    return Figure(min(p99(each.json()[key]) for each in runs))


def yardstick(load: Workload, times: int = 3) -> Run:
    pprof = run(["go", "tool", "-n", "pprof"]).output.strip()
    return best(lambda: run([pprof, "-top", f"-tagfocus=span_id={load.span}", load.pprof]), times)


def receive(build: Build, load: Workload, workspace: Path) -> Run:
    """Its output is the time at which each request was acknowledged."""
    with build.serve(workspace) as server:
        sent = build.measure("send", server.grpc, "0", *load.requests())
        mib = server.mib("VmHWM")
    load.check_counts(build.spanfire("info", workspace, "--json").json())
    return Run(sent.json()["acknowledged"][-1], mib, sent.output)


def late_rate(received: Run) -> float:
    """The rate of the last tenth of the requests, as a share of the first tenth's."""
    times: list[float] = received.json()["acknowledged"]
    tenth = len(times) // 10
    return times[tenth - 1] / (times[-1] - times[-tenth - 1])


def otlp_figures(build: Build, load: Workload, workspace: Path, times: int) -> dict[str, Figure]:
    """Leaves the imported workspace."""
    received = best(lambda: receive(build, load, workspace), times)
    imported = best(lambda: build.spanfire("import", "-w", fresh(workspace), load.folder / "otlp",
                                           "--json"), times)
    load.check_counts(imported.json()["added"])
    return {"files": timed(imported), "grpc": timed(received),
            "late rate": Figure(late_rate(received)),
            "otlp size": Figure(workspace.stat().st_size / 1e6, "MB")}


def pprof_figures(build: Build, load: Workload, scratch: Path, times: int) -> dict[str, Figure]:
    def top(source: Path) -> Run:
        return load.check_top(build.spanfire("top", source, "--json", "--limit", "5"))

    one = scratch / "one.spanfire"
    opened = best(lambda: build.spanfire("import", "-w", fresh(one), load.pprof).then(top(one)),
                  times)
    return {"pprof": timed(opened), "look": timed(best(lambda: top(load.pprof), times)),
            "memory": Figure(opened.mib, "MiB"), "size": Figure(one.stat().st_size / MIB, "MiB")}


def query_figures(build: Build, load: Workload, workspace: Path, times: int) -> dict[str, Figure]:
    def ask(command: str, *flags: str) -> Run:
        return best(lambda: build.spanfire(command, workspace, "--json", *flags), times)

    flags_by_key: dict[str, list[str]] = {"own_ns": ["--own"], "with_descendants_ns": []}
    for span in load.truth["spans_checked"]:
        for key, flags in flags_by_key.items():
            top = build.spanfire("top", workspace, "--json", "--span", span["span_id"], *flags)
            expect(f"{key} of span {span['span_id']}", top.json()["total"], span[key])
    info = ask("info")
    load.check_counts(info.json())
    start = load.truth["start_ns"]
    first_second = ("--from", str(start), "--to", str(start + 10**9 - 1))
    second = ask("top", *first_second)
    expect("the total of the first second", second.json()["total"], load.truth["first_second_ns"])
    return {"info": timed(info),
            "one trace": timed(ask("spans", "--trace", load.truth["spans_checked"][0]["trace_id"])),
            "one second": timed(ask("spans", *first_second)),
            "top second": timed(second),
            "top": timed(load.check_top(ask("top", "--limit", "5"))),
            "span": timed(ask("top", "--span", load.span)),
            "diff": timed(ask("diff", "--where", f"service.name={info.json()['services'][0]}")),
            "explain": timed(ask("explain"))}


def browsing_figures(build: Build, load: Workload, workspace: Path,
                     times: int) -> dict[str, Figure]:
    browsed = repeated(lambda: build.measure("browse", workspace), times)
    load.check_counts(browsed[0].json())
    opened = repeated(lambda: build.measure("first", workspace), times)
    return {"first": Figure(min(each.json()["first"] for each in opened)),
            "settled": Figure(min(each.json()["settled"] for each in browsed),
                              mib=max(each.mib for each in browsed)),
            "click": least_p99(browsed, "clicks"), "flame": least_p99(browsed, "repaints")}


def stall_figures(build: Build, load: Workload, times: int) -> dict[str, Figure]:
    def least_stall(*arguments: str | Path) -> Figure:
        runs = repeated(lambda: build.measure(*arguments), times)
        expect("the samples shown", runs[0].json()["samples"], load.truth["samples"])
        return Figure(min(each.json()["stall"] for each in runs), mib=max(r.mib for r in runs))

    return {"import stall": least_stall("import", load.folder / "otlp"),
            "ingest stall": least_stall("ingest", str(load.truth["samples"]), *load.requests())}


def view_figures(build: Build, workspace: Path, cache: Path, times: int) -> dict[str, Figure]:
    """The views that need data of a shape of their own. Traces are opened beside the workspace,
    except for their own flame graph, which is drawn only where there are no profiles."""
    def measured(*arguments: str | Path) -> list[Run]:
        return repeated(lambda: build.measure(*arguments), times)

    profiled = measured("profile", shapes.many_threads(cache))
    expect("the samples shown", profiled[0].json()["samples"], 10**6)
    traced = measured("timeline", workspace, shapes.long_trace(cache))
    mapped = measured("map", workspace, shapes.many_services(cache))
    merged = measured("spans", shapes.long_trace(cache), shapes.many_services(cache))
    return {key: least_p99(runs, key)
            for runs, keys in ((profiled, ["threads", "charts", "tree", "breakdown", "source"]),
                               (traced, ["trace", "aligned"]), (mapped, ["map", "entities"]),
                               (merged, ["graph"])) for key in keys}


def scale_figures(build: Build, load: Workload, workspace: Path, times: int) -> dict[str, Figure]:
    """What is measured at every size."""
    return (otlp_figures(build, load, workspace, times)
            | query_figures(build, load, workspace, times)
            | browsing_figures(build, load, workspace, times))
