"""Runs programs, and measures their wall time and peak memory."""
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MIB = 1 << 20
LONG_SECONDS = 25
Command = Sequence[str | Path]


@dataclass
class Run:
    seconds: float
    mib: float
    output: str = ""

    def json(self) -> Any:
        return json.loads(self.output)

    def then(self, later: "Run") -> "Run":
        return Run(self.seconds + later.seconds, max(self.mib, later.mib), later.output)


def run(command: Command) -> Run:
    # A child starts with its parent's peak memory, so the small `time` stands in between.
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-f%M", "-o", peak.name, *command],
                              capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise SystemExit(f"{' '.join(map(str, command[:4]))} failed: {done.stderr}")
        return Run(seconds, int(peak.read()) / 1024, done.stdout)


def repeated(attempt: Callable[[], Run], times: int) -> list[Run]:
    """What takes long varies little, and is run once."""
    first = attempt()
    return [first, *(attempt() for _ in range(times - 1 if first.seconds < LONG_SECONDS else 0))]


def best(attempt: Callable[[], Run], times: int = 3) -> Run:
    return min(repeated(attempt, times), key=lambda each: each.seconds)


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise SystemExit(f"wrong answer: {what} is {got}; expected {wanted}")


def fresh(workspace: Path) -> Path:
    workspace.unlink(missing_ok=True)
    return workspace


@dataclass
class Server:
    """A running `spanfire serve`."""
    pid: int
    grpc: str

    def mib(self, field: str) -> float:
        """VmRSS is its memory now, and VmHWM the most so far."""
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


@dataclass
class Build:
    folder: Path

    @property
    def probe(self) -> Path:
        return self.folder / "tests" / "spanfire_bench"

    @property
    def generator(self) -> Path:
        return self.folder / "tests" / "make_load"

    def spanfire(self, *arguments: str | Path) -> Run:
        return run([self.folder / "spanfire", *arguments])

    def measure(self, *arguments: str | Path) -> Run:
        # The window's receiver makes its workspace in the user's data folder.
        with tempfile.TemporaryDirectory() as home:
            return run(["env", f"XDG_DATA_HOME={home}", f"XDG_CONFIG_HOME={home}",
                        f"XDG_RUNTIME_DIR={home}", self.probe, *arguments])

    @contextmanager
    def serve(self, workspace: Path, *flags: str) -> Iterator[Server]:
        command: Command = [self.folder / "spanfire", "serve", "-w", fresh(workspace),
                            "--grpc", "127.0.0.1:0", "--http", "off", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              text=True) as process:
            try:
                assert process.stdout
                yield Server(process.pid, process.stdout.readline().split()[1].split("=")[1])
            finally:
                process.terminate()


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(": ")[1] for line in lines if line.startswith("model name")), "a CPU")
    return f"{os.cpu_count()} cores of {model}"
