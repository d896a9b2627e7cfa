"""Records real programs, equal and with one function changed, and scores diff's gate on pairs of them.

Recordings that are already in the folder are used again.
"""
import argparse
import itertools
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
EQUAL_RUNS = 4
SLOWED_STAGES = ("validate", "rank", "render")
ADDED_SHARE = 0.15
# A stage that then holds most of the time, which is where scaling by size goes wrong.
DOMINANT_STAGE, DOMINANT_SHARE = "price", 3.0
UNLIMITED = 10**9


@dataclass(frozen=True)
class Program:
    name: str
    suffix: str
    seconds: float
    command: Callable[[Path], list[str]]


@dataclass(frozen=True)
class Pair:
    base: Path
    new: Path
    truth: str  # equal, slower, much slower, faster or much faster
    stage: str = ""


def output(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def programs(folder: Path, java_libraries: Path) -> list[Program]:
    output(["go", "build", "-o", str(folder / "orders"), str(HERE / "orders.go")])
    classes = f"{java_libraries}/*:{folder}"
    output(["javac", "-cp", classes, "-d", str(folder), str(HERE / "Orders.java")])
    # Go samples at 100 Hz and the others at up to 1,000, so it runs longer.
    return [
        Program("Go", ".pprof", 12, lambda out: [str(folder / "orders"), str(out)]),
        Program("Node.js", ".cpuprofile", 3, lambda out: [
            "node", "--cpu-prof", f"--cpu-prof-dir={out.parent}", f"--cpu-prof-name={out.name}",
            str(HERE / "orders.js")]),
        Program("Java", ".jfr", 5, lambda out: [
            "java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints", "-cp", classes,
            "Orders", str(out)]),
    ]


class Recorder:
    """One program's runs. The first, for a fixed time, tells how much work the others do."""

    def __init__(self, spanfire: str, folder: Path, program: Program) -> None:
        self.folder, self.program = folder, program
        first = self.record("time", "equal-0")
        self.orders = int(first.with_suffix(".orders").read_text())
        top = json.loads(output([spanfire, "top", str(first), "--json", "--limit", "0"]))
        self.shares = {row["name"].rpartition(".")[2]: row["total"] / top["total"]
                       for row in sorted(top["functions"], key=lambda row: int(row["total"]))}

    def record(self, fixed: str, name: str, stage: str = "none", added: float = 0) -> Path:
        out = self.folder / f"{self.program.name.replace('.', '')}-{fixed}-{name}{self.program.suffix}"
        if not out.with_suffix(".orders").exists():
            print(f"recording {out.name}", file=sys.stderr)
            limits = (self.orders, UNLIMITED) if fixed == "work" else (UNLIMITED, self.program.seconds)
            factor = 1 + added / self.shares[stage] if added else 1
            done = output([*self.program.command(out), *map(str, (*limits, stage, factor))])
            out.with_suffix(".orders").write_text(done)
        return out

    def pairs(self, fixed: str) -> Iterator[Pair]:
        equal = [self.record(fixed, f"equal-{run}") for run in range(EQUAL_RUNS)]
        for base, new in itertools.permutations(equal, 2):
            yield Pair(base, new, "equal")
        changes = [(stage, ADDED_SHARE, "") for stage in SLOWED_STAGES]
        for stage, added, degree in [*changes, (DOMINANT_STAGE, DOMINANT_SHARE, "much ")]:
            slow = self.record(fixed, stage, stage, added)
            for usual in equal:
                yield Pair(usual, slow, degree + "slower", stage)
                yield Pair(slow, usual, degree + "faster", stage)


def outcome(spanfire: str, pair: Pair) -> str:
    done = subprocess.run([spanfire, "diff", str(pair.base), str(pair.new), "--fail-on-regression", "--json"],
                          stdout=subprocess.PIPE, text=True, check=False)
    answer: dict[str, Any] = json.loads(done.stdout)
    verdict = answer["verdict"]
    if (done.returncode == 3) != (verdict == "increase"):
        sys.exit(f"{pair}: exit status {done.returncode} with the verdict {verdict}")
    if verdict == "undecided":
        return "undecided"
    if pair.truth == "equal":
        return {"no_change": "right", "increase": "false alarm", "decrease": "false saving"}[verdict]
    right, changes = ("increase", "increases") if "slower" in pair.truth else ("decrease", "savings")
    if verdict != right:
        return "missed" if verdict == "no_change" else "inverted"
    named = answer[changes][0]["function"] if answer[changes] else ""
    return "right" if named.rpartition(".")[2] == pair.stage else "not named"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spanfire")
    parser.add_argument("--java-libraries", type=Path, required=True)
    parser.add_argument("--recordings", type=Path, required=True, help="where they are kept")
    parser.add_argument("--verbose", action="store_true", help="list each pair that is not right")
    args = parser.parse_args()
    args.recordings.mkdir(parents=True, exist_ok=True)

    pairs: dict[str, list[Pair]] = {}
    for program in programs(args.recordings, args.java_libraries):
        recorder = Recorder(args.spanfire, args.recordings, program)
        for fixed in ("work", "time"):
            pairs[f"{program.name}, fixed {fixed}"] = list(recorder.pairs(fixed))

    totals: dict[str, Counter[str]] = {}
    for title, ones in pairs.items():
        counts: Counter[str] = Counter()
        for pair in ones:
            result = outcome(args.spanfire, pair)
            counts[result] += 1
            totals.setdefault(pair.truth, Counter())[result] += 1
            if args.verbose and result != "right":
                print(f"  {result}: {pair.base.name} {pair.new.name}")
        print(f"{title}: {dict(counts)}")
    for truth, counts in totals.items():
        print(f"{truth}, {counts.total()} pairs: {dict(counts)}")

    met = (not any(counts["inverted"] for counts in totals.values())
           and totals["equal"]["false alarm"] <= 0.02 * totals["equal"].total()
           and totals["slower"]["right"] >= 0.9 * totals["slower"].total())
    print("The goals are met." if met else "A goal is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
