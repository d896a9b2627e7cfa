"""What surrounds the bike hire's services and sends no telemetry: stores, network, payments and riders."""
import asyncio
import contextlib
import os
import random
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


@dataclass(frozen=True)
class Stores:
    postgres_port: int
    redis_port: int

    def environment(self, database: str) -> dict[str, str]:
        return {"PGHOST": LOOPBACK, "PGPORT": str(self.postgres_port), "PGUSER": "bikes", "PGDATABASE": database,
                "REDIS_PORT": str(self.redis_port)}

    def run_sql(self, database: str, statements: str) -> None:
        subprocess.run(["psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"], input=statements, text=True,
                       env=os.environ | self.environment(database), check=True)


@contextlib.contextmanager
def running_stores() -> Iterator[Stores]:
    """A PostgreSQL and a Redis server of our own, which all cases share."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    stores = Stores(free_port(), free_port())
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        options: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            os.chmod(folder, 0o777)
            options["user"] = "nobody"
        subprocess.run([programs / "initdb", "--no-sync", "--auth=trust", "--username=bikes", "data"], check=True, **options)
        for command in ([str(programs / "postgres"), "-D", "data", "-F", "-k", "", "-h", LOOPBACK, "-p", str(stores.postgres_port)],
                        ["redis-server", "--bind", LOOPBACK, "--port", str(stores.redis_port), "--save", ""]):
            stack.callback(stack.enter_context(subprocess.Popen(command, **options)).terminate)
        for _ in range(100):
            if subprocess.run(["pg_isready", "--quiet"], env=os.environ | stores.environment("postgres")).returncode == 0:
                break
            time.sleep(0.2)
        yield stores


def port_of(server: asyncio.Server) -> int:
    return int(server.sockets[0].getsockname()[1])


async def start_network(port: int, delay_s: Callable[[], float]) -> asyncio.Server:
    """Passes connections on to a pod's port, and delays what travels towards it."""
    async def copy(source: asyncio.StreamReader, target: asyncio.StreamWriter, delay: Callable[[], float]) -> None:
        with contextlib.suppress(ConnectionError), contextlib.closing(target):
            while data := await source.read(1 << 16):
                await asyncio.sleep(delay())
                target.write(data)

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from_pod, to_pod = await asyncio.open_connection(LOOPBACK, port)
        await asyncio.gather(copy(reader, to_pod, delay_s), copy(from_pod, writer, lambda: 0))

    return await asyncio.start_server(connect, LOOPBACK, 0)


async def start_payments(dice: random.Random, has: Callable[[str], bool]) -> asyncio.Server:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(ConnectionError, asyncio.IncompleteReadError), contextlib.closing(writer):
            while await reader.readuntil(b"\r\n\r\n"):
                await asyncio.sleep(1 if has("hangs") and dice.random() < 0.4 else dice.uniform(0.02, 0.04))
                await asyncio.sleep(0.15 if has("slow-payments") else 0)
                status = "503 Service Unavailable" if has("refusals") and dice.random() < 0.65 else "200 OK"
                writer.write(f"HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n".encode())

    return await asyncio.start_server(answer, LOOPBACK, 0)


async def request(port: int, line: str, rider: int = 1, recorded: bool = True) -> None:
    """A request that is not recorded has a parent that was not sampled."""
    parent = "" if recorded else f"traceparent: 00-{'1' * 32}-{'1' * 16}-00\r\n"
    reader, writer = await asyncio.open_connection(LOOPBACK, port)
    with contextlib.closing(writer):
        writer.write(f"{line} HTTP/1.1\r\nHost: {LOOPBACK}:{port}\r\nConnection: close\r\nX-Rider: {rider}\r\n"
                     f"{parent}\r\n".encode())
        await reader.read()


async def ride(dice: random.Random, port: int, mix: tuple[int, ...]) -> None:
    bike = dice.randrange(60)
    lines = [f"GET /stations/{bike % 5}", f"GET /bikes/{bike}", f"POST /bikes/{bike}/rentals", "GET /account"]
    await request(port, dice.choices(lines, mix)[0], dice.randrange(50))
