"""Measures the CPU time that a server spends on a request: alone, traced, and also profiled.

The variants of a server run side by side and take turns at short batches of requests, so that a
change in the machine's speed meets them all. Each figure is the median over the turns.
"""
import argparse
import json
import os
import signal
import socket
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BATCH = 10
SPANFIRES_OWN = ("spanfire", "perf", "cat")
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Shop:
    """A server. In its words, {port} stands for its port."""

    command: list[str]
    folder: Path
    variants: dict[str, list[str]]  # The flags of `spanfire run`.
    page: str = "/checkout"
    warm_up_batches: int = 3


@dataclass
class Server:
    process: "subprocess.Popen[bytes]"
    url: str
    workspace: Path


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def prepared(folder: Path) -> Path:
    return Path(output_of(HERE.parent / "prepare_peer.sh", folder))


def shop_of(runtime: str, spanfire: Path, scratch: Path) -> Shop:
    if runtime == "go":  # The SDK is built in, so the base is a traced server.
        command = [str(prepared(ROOT / "examples/go") / "peer"), "127.0.0.1:{port}"]
        return Shop(command, scratch, {"traced": [], "profiled": ["--scrape", "127.0.0.1:{port}"]}, "/price")
    if runtime == "native":
        output_of("cc", "-O1", "-o", scratch / "shop", HERE / "native/shop.c")
        return Shop(["./shop"], scratch, {"alone": [], "profiled": ["--perf"]})
    output_of(spanfire, "setup", runtime)
    variants: dict[str, list[str]] = {"alone": [], "traced": ["--no-profiler"], "profiled": []}
    if runtime == "python":
        python = prepared(HERE / "python") / "venv/bin/python"
        return Shop([str(python), str(ROOT / "examples/python/app.py")], scratch, variants)
    if runtime == "node":
        return Shop(["node", "express_shop.cjs"], prepared(HERE / "node"), variants)
    output_of("javac", "-d", scratch, HERE / "java/PooledShop.java")
    return Shop(["java", "PooledShop"], scratch, variants, warm_up_batches=8)


@contextmanager
def serving(shop: Shop, variant: str, spanfire: Path, scratch: Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    workspace = scratch / f"{variant}.spanfire"
    under_run = [] if variant == "alone" else [str(spanfire), "run", "-w", str(workspace), *shop.variants[variant], "--"]
    with subprocess.Popen([word.replace("{port}", port) for word in under_run + shop.command], cwd=shop.folder,
                          env={**os.environ, "PORT": port}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                          start_new_session=True) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", int(port))):
                    break
                time.sleep(0.1)
            yield Server(process, f"http://127.0.0.1:{port}{shop.page}", workspace)
        finally:
            process.send_signal(signal.SIGTERM)


def cpu_seconds(pid: int) -> tuple[float, float]:
    """Of the program and of Spanfire, in this process and all below it."""
    seconds = time.clock_gettime(~pid << 3 | 2)  # As clock_getcpuclockid(3) makes it.
    is_ours = Path(f"/proc/{pid}/comm").read_text().strip() in SPANFIRES_OWN
    program, ours = (0.0, seconds) if is_ours else (seconds, 0.0)
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        below = cpu_seconds(int(child))
        program, ours = program + below[0], ours + below[1]
    return program, ours


def batch(server: Server) -> tuple[float, float]:
    """The CPU seconds of a request, in the program and in Spanfire."""
    before = cpu_seconds(server.process.pid)
    for _ in range(BATCH):
        with OPENER.open(server.url) as reply:
            reply.read()
    after = cpu_seconds(server.process.pid)
    return (after[0] - before[0]) / BATCH, (after[1] - before[1]) / BATCH


def measure(runtime: str, spanfire: Path, turns: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shop = shop_of(runtime, spanfire, Path(folder))
        with ExitStack() as stack:
            servers = {name: stack.enter_context(serving(shop, name, spanfire, Path(folder))) for name in shop.variants}
            rounds = [{name: batch(server) for name, server in servers.items()}
                      for _ in range(shop.warm_up_batches + turns)]
        spent = sum(each["profiled"][0] for each in rounds) * BATCH
        sampled = json.loads(output_of(spanfire, "top", servers["profiled"].workspace, "--json",
                                       "--focus", r"\bprice\b"))["total"] / 1e9
    rounds = rounds[shop.warm_up_batches:]
    base, *others = shop.variants
    print(f"{runtime:8}{base:10}{statistics.median(each[base][0] for each in rounds) * 1e3:.1f} ms a request")
    for name in others:
        low, middle, high = statistics.quantiles(each[name][0] / each[base][0] - 1 for each in rounds)
        ours = sum(each[name][1] for each in rounds) / sum(each[base][0] for each in rounds)
        print(f"{'':8}{name:10}{middle:+.1%} (quartiles {low:+.1%} and {high:+.1%}); Spanfire itself {ours:.1%}")
    print(f"{'':8}the handler's samples are {sampled / spent:.0%} of the process's CPU time", flush=True)


def main() -> None:
    runtimes = ["python", "node", "java", "go", "native"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spanfire", type=Path)
    parser.add_argument("runtimes", nargs="*", default=runtimes, help=", ".join(runtimes))
    parser.add_argument("--turns", type=int, default=15)
    arguments = parser.parse_args()
    if unknown := set(arguments.runtimes) - set(runtimes):
        parser.error(f"unknown runtime: {', '.join(unknown)}")
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    os.environ["XDG_DATA_HOME"] = f"{cache}/spanfire-tests/data"  # Where the interop tests set up.
    for runtime in arguments.runtimes:
        measure(runtime, arguments.spanfire.resolve(), arguments.turns)


if __name__ == "__main__":
    main()
