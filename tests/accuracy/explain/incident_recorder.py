"""Runs the bike hire through one case, and leaves its telemetry in data/ and its cause in truth.json."""
import asyncio
import contextlib
import json
import os
import random
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from incident_cases import BILLING, CATALOG, PAYMENTS, STOREFRONT, VERSIONS, Case, Fault, Phase
from incident_surroundings import Stores, port_of, request, ride, start_network, start_payments

POD_COUNTS = {CATALOG: 2, BILLING: 1, STOREFRONT: 1}  # A service comes after those that it calls.
# What a pod is asked before it gets traffic, so that its connections and the cache are warm.
WARM_UP = {CATALOG: [f"GET /bikes/{bike}" for bike in range(60)] + ["GET /stations/1/bikes", "GET /bikes/1/reviews"],
           BILLING: ["GET /quotes/1?rider=1", "POST /riders/1/charges", "GET /riders/1/invoices"] * 3,
           STOREFRONT: ["GET /stations/1", "GET /bikes/1", "POST /bikes/1/rentals", "GET /account"] * 3}
START_TIMEOUT_S = 120


@dataclass(frozen=True)
class Installation:
    spanfire: Path
    node: Path
    python: Path
    stores: Stores

    def command(self, service: str) -> list[str | Path]:
        if service != CATALOG:
            return ["node", self.node / f"{service}.js"]
        programs = self.python / "venv/bin"
        return [programs / "opentelemetry-instrument", programs / "python", self.python / "catalog.py"]


@dataclass(frozen=True)
class Pod:
    name: str
    port: int
    process: asyncio.subprocess.Process


async def stop(process: asyncio.subprocess.Process) -> None:
    """A pod stops when its input closes, and the receiver on a signal."""
    if process.stdin:
        process.stdin.close()
    elif process.returncode is None:
        process.terminate()
    if await process.wait() != 0:
        raise RuntimeError(f"process {process.pid} exited with {process.returncode}")


class Recording:
    def __init__(self, installation: Installation, folder: Path, seed: int) -> None:
        self.installation, self.folder = installation, folder
        self.dice = random.Random(f"{folder.name} {seed}")
        self.database = "bikes_" + self.suffix(6)
        self.cleanup = contextlib.AsyncExitStack()
        self.switches = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.endpoint = ""
        self.pods: dict[str, list[Pod]] = {}
        self.phase = Phase()
        self.victim = ""  # The pod of a fault that only one has.

    def suffix(self, length: int) -> str:
        return "".join(self.dice.choices("bcdfghjklmnpqrstvwxz2456789", k=length))

    def has(self, switch: str) -> bool:
        return any(fault.switch == switch for fault in self.phase.faults)

    def announce(self, service: str, ports: list[int]) -> None:
        staged = self.switches / "staged"
        staged.write_text(" ".join(map(str, ports)))
        staged.replace(self.switches / service)

    async def run_sql(self, database: str, statements: str) -> None:
        await asyncio.to_thread(self.installation.stores.run_sql, database, statements)

    async def start_receiver(self) -> None:
        (self.folder / "data").mkdir(parents=True)
        receiver = await asyncio.create_subprocess_exec(
            self.installation.spanfire, "serve", "-w", self.folder / "data/recording.spanfire", "--grpc", "off",
            "--http", "127.0.0.1:0", stdout=asyncio.subprocess.PIPE, stderr=self.log)
        self.cleanup.push_async_callback(stop, receiver)
        assert receiver.stdout
        self.endpoint = "http://" + (await receiver.stdout.readline()).decode().split("http=")[1].strip()

    def environment(self, service: str, version: str, pod: str) -> dict[str, str]:
        """Nothing is inherited but the path, so no proxy or exporter of the user's gets any of this."""
        return self.installation.stores.environment(self.database) | {
            "PATH": os.environ["PATH"], "SWITCHES": str(self.switches), "POD": pod, "VERSION": version,
            "OTEL_SERVICE_NAME": service,
            "OTEL_RESOURCE_ATTRIBUTES": f"service.version={version},service.instance.id={pod},k8s.pod.name={pod}",
            "OTEL_EXPORTER_OTLP_ENDPOINT": self.endpoint, "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
            "OTEL_METRIC_EXPORT_INTERVAL": "4000", "OTEL_METRIC_EXPORT_TIMEOUT": "4000",
            "OTEL_NODE_RESOURCE_DETECTORS": "env,host,os,process",  # The others ask a cloud's metadata service.
            "OTEL_EXPERIMENTAL_RESOURCE_DETECTORS": "host,os,process,otel"}

    async def start_pod(self, service: str, version: str, name: str) -> Pod:
        """Linux shares the CPU out by session, so a pod in its own waits for the others no more than a container would."""
        reading, writing = os.pipe()
        process = await asyncio.create_subprocess_exec(
            *self.installation.command(service), env=self.environment(service, version, name) | {"READY_FD": str(writing)},
            pass_fds=[writing], stdin=asyncio.subprocess.PIPE, stdout=self.log, stderr=self.log,
            start_new_session=True)
        self.cleanup.push_async_callback(stop, process)
        os.close(writing)
        with open(reading) as ready:
            port = int(await asyncio.wait_for(asyncio.to_thread(ready.readline), START_TIMEOUT_S))
        for line in WARM_UP[service]:
            await request(port, line, recorded=False)
        if service == CATALOG:
            network = await start_network(port, lambda: 0.06 if self.has("slow-network") and name == self.victim else 0)
            self.cleanup.callback(network.close)
            port = port_of(network)
        return Pod(name, port, process)

    async def start_pods(self, service: str, version: str) -> list[Pod]:
        replica_set = self.suffix(9)
        return await asyncio.gather(*(self.start_pod(service, version, f"{service}-{replica_set}-{self.suffix(5)}")
                                      for _ in range(POD_COUNTS[service])))

    def route_to(self, service: str, pods: list[Pod]) -> None:
        self.pods[service] = pods
        self.announce(service, [pod.port for pod in pods])

    async def start(self) -> None:
        self.folder.mkdir(parents=True)
        self.log = self.cleanup.enter_context(open(self.folder / "output.log", "wb"))
        await self.start_receiver()
        await self.run_sql("postgres", f"CREATE DATABASE {self.database}")
        await self.run_sql(self.database, Path(__file__).with_name("schema.sql").read_text())
        payments = await start_payments(random.Random(self.dice.random()), self.has)
        self.cleanup.callback(payments.close)
        self.announce(PAYMENTS, [port_of(payments)])
        for service in POD_COUNTS:
            self.route_to(service, await self.start_pods(service, VERSIONS[service]))
        self.victim = self.dice.choice(self.pods[CATALOG]).name

    async def play(self, phase: Phase) -> int:
        """Returns when the phase began, in Unix milliseconds. A deployed fault is only in the new pods."""
        retired = []
        if phase.deploy:
            retired = self.pods[phase.deploy[0]]
            self.route_to(phase.deploy[0], await self.start_pods(*phase.deploy))
        began_ms = time.time_ns() // 1_000_000
        self.phase = phase
        for pod in (pod for pods in self.pods.values() for pod in pods):
            for switch in self.switches.glob(f"{pod.name}.*"):
                switch.unlink()
            for fault in phase.faults:
                if not fault.one_pod or pod.name == self.victim:
                    (self.switches / f"{pod.name}.{fault.switch}").touch()
        await self.run_sql(self.database, f"UPDATE delays SET ms = {90 if self.has('slow-invoices') else 8} WHERE name = 'invoices'")
        seconds = phase.seconds * self.dice.uniform(0.85, 1.15)
        await asyncio.sleep(2)  # For the requests that retired pods still hold.
        await asyncio.gather(asyncio.sleep(seconds - 2), *(stop(pod.process) for pod in retired))
        return began_ms

    async def send_riders(self, requests: asyncio.TaskGroup) -> None:
        dice = random.Random(self.dice.random())
        while True:
            await asyncio.sleep(dice.expovariate(self.phase.rate))
            requests.create_task(ride(dice, self.pods[STOREFRONT][0].port, self.phase.mix))

    def truth_of(self, fault: Fault) -> dict[str, Any]:
        return {"kind": fault.kind, "story": fault.story, "service": [fault.service], "must_name": ["operation"],
                "operation": [self.victim] if fault.one_pod else fault.names, "mechanisms": fault.mechanisms}

    async def record(self, case: Case) -> None:
        async with self.cleanup:
            await self.start()
            async with asyncio.TaskGroup() as requests:
                riders = requests.create_task(self.send_riders(requests))
                times_ms = [await self.play(phase) for phase in (Phase(), *case.phases)]
                riders.cancel()
        first, *others = [self.truth_of(fault) for fault in case.faults] or [{"kind": "healthy"}]
        deploy = case.phases[0].deploy
        truth = first | {"other_faults": others, "start_ms": times_ms[0], "change_ms": times_ms[1],
                         "deployed_service": deploy and deploy[0], "load_average": os.getloadavg()[0]}
        (self.folder / "truth.json").write_text(json.dumps(truth, indent=1) + "\n")
