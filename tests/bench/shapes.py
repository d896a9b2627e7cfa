"""Inputs of shapes that the standard workload lacks. Each writer takes a size."""
import json
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

EPOCH_NS = 1_767_225_600 * 10**9
PERIOD_NS = 10**7
FUNCTIONS = 2000
Json = dict[str, object]


def varint(value: int) -> bytes:
    groups = [value >> shift & 127 for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes([group | 128 for group in groups[:-1]] + groups[-1:])


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def numbers(*values: int) -> bytes:
    return b"".join(field(at, value) for at, value in enumerate(values, 1))


class Pprof:
    """A CPU profile in which location and function N are the same."""

    def __init__(self, functions: int = FUNCTIONS, time_ns: int = EPOCH_NS, file: str = "") -> None:
        self.strings: list[str] = []
        self.string("")
        self.parts = [field(1, numbers(self.string("cpu"), self.string("nanoseconds"))),
                      field(9, time_ns), field(10, 10**10)]
        in_file = field(4, self.string(file)) if file else b""
        for at in range(1, functions + 1):
            line = numbers(at, 10 * at) if file else numbers(at)
            self.parts += [field(5, numbers(at, self.string(f"app.work{at}")) + in_file),
                           field(4, field(1, at) + field(4, line))]

    def string(self, text: str) -> int:
        self.strings.append(text)
        return len(self.strings) - 1

    def add(self, stack: bytes, label: bytes = b"") -> None:
        labels = field(3, label) if label else b""
        self.parts.append(field(2, stack + field(2, PERIOD_NS) + labels))

    def write(self, path: Path) -> None:
        path.write_bytes(b"".join(self.parts + [field(6, text.encode()) for text in self.strings]))


def stacks(count: int, depth: int, functions: int = FUNCTIONS) -> list[bytes]:
    """Each keeps some of the one before it, counted from the root."""
    rng = random.Random(1)
    path: list[bytes] = []
    made = []
    for _ in range(count):
        del path[rng.randrange(depth):]
        path += [varint(rng.randint(1, functions)) for _ in range(depth - len(path))]
        made.append(field(1, b"".join(reversed(path))))
    return made


def labelled(path: Path, samples: int, key: str, value: Callable[[Pprof, int], bytes]) -> None:
    profile, pool = Pprof(), stacks(5000, 30)
    name = field(1, profile.string(key))
    for at in range(samples):
        profile.add(pool[at * 7919 % len(pool)], name + value(profile, at))
    profile.write(path)


def many_threads(cache: Path) -> Path:
    """A folder with 1,000,000 timed samples of 500 threads that work in bursts, and their source."""
    def bursts(path: Path, samples: int) -> int:
        path.mkdir(exist_ok=True)
        (path / "app.go").write_text("".join(
            f'\ttotal += work{line}(items[{line}], "text") // Line {line}.\n'
            for line in range(1, 10 * FUNCTIONS + 1)))
        rng, profile, pool = random.Random(1), Pprof(file="app.go"), stacks(5000, 30)
        name_key, time_key = profile.string("thread.name"), profile.string("end_timestamp_ns")
        for thread in range(500):
            name = field(3, numbers(name_key, profile.string(f"worker-{thread}")))
            time_ns, at = EPOCH_NS, rng.randrange(len(pool))
            for _ in range(samples // 500):
                time_ns += PERIOD_NS * (1 if rng.random() < 0.8 else rng.randint(2, 20))
                at = (at + rng.randrange(3)) % len(pool)
                profile.add(pool[at] + name, field(1, time_key) + field(3, time_ns))
        profile.write(path / "cpu.pprof")
        return samples

    return Shape("", bursts, 10**6).made(cache, 10**6)[0]


def distinct_attributes(path: Path, samples: int) -> int:
    labelled(path, samples, "request", lambda profile, at: field(2, profile.string(f"r-{at:x}")))
    return samples


def timestamp_labels(path: Path, samples: int) -> int:
    labelled(path, samples, "end_timestamp_ns", lambda _, at: field(3, EPOCH_NS + at * 9973))
    return samples


def deep_stacks(path: Path, depth: int) -> int:
    profile, pool = Pprof(), stacks(300, depth)
    for stack in pool:
        profile.add(stack)
    profile.write(path)
    return len(pool)


def small_files(path: Path, files: int) -> int:
    path.mkdir()
    pool = stacks(100, 20, functions=100)
    for at in range(files):
        profile = Pprof(functions=100, time_ns=EPOCH_NS + at * 10**10)
        for stack in pool[at % 50:][:50]:
            profile.add(stack)
        profile.write(path / f"cpu-{at:05}.pprof")
    return files * 50


def attributes(pairs: dict[str, str]) -> list[Json]:
    return [{"key": key, "value": {"stringValue": value}} for key, value in pairs.items()]


def span(trace: int, own: int, parent: int, start_ns: int, length_ns: int) -> Json:
    return {"traceId": f"{trace:032x}", "spanId": f"{own:016x}",
            "parentSpanId": f"{parent:016x}" if parent else "", "kind": 1 if parent else 2,
            "name": f"step {own % 23}" if parent else f"GET /page/{trace % 7}",
            "startTimeUnixNano": str(start_ns), "endTimeUnixNano": str(start_ns + length_ns),
            "attributes": attributes({"url.full": f"https://shop.example/page/{trace % 7}?n={own}",
                                      "user.id": f"user-{trace % 1009}", "region": f"r{own % 5}"})}


def traces_line(resource: dict[str, str], spans: Iterable[Json]) -> str:
    return json.dumps({"resourceSpans": [{"resource": {"attributes": attributes(resource)},
                                          "scopeSpans": [{"spans": list(spans)}]}]}) + "\n"


def request(trace: int, steps: int) -> list[Json]:
    """The spans of one trace; the first has the id `trace * 16`."""
    start, root = EPOCH_NS + trace * PERIOD_NS, trace * 16
    return [span(trace, root, 0, start, 10**7 + trace * 7919 % 10**7)] + [
        span(trace, root + step, root, start + step * 10**6, 10**6) for step in range(1, steps + 1)]


def profiles_line(resource: dict[str, str], trace: int, samples: int) -> str:
    rows = [{"stackIndex": 1 + at % 2, "linkIndex": 1, "values": [PERIOD_NS],
             "timestampsUnixNano": [EPOCH_NS + trace * PERIOD_NS + at]} for at in range(samples)]
    profile = {"sampleType": {"typeStrindex": 1, "unitStrindex": 2}, "samples": rows,
               "timeUnixNano": EPOCH_NS + trace * PERIOD_NS, "durationNano": 10**9}
    tables = {"mappingTable": [{}], "stringTable": ["", "cpu", "nanoseconds", "main", "work"],
              "functionTable": [{}, {"nameStrindex": 3}, {"nameStrindex": 4}],
              "locationTable": [{}] + [{"lines": [{"functionIndex": at}]} for at in (1, 2)],
              "linkTable": [{}, {"traceId": f"{trace:032x}", "spanId": f"{trace * 16:016x}"}],
              "stackTable": [{}, {"locationIndices": [1]}, {"locationIndices": [2, 1]}]}
    return json.dumps({"resourceProfiles": [{"resource": {"attributes": attributes(resource)},
                                             "scopeProfiles": [{"profiles": [profile]}]}],
                       "dictionary": tables}) + "\n"


def many_pods(path: Path, pods: int) -> int:
    with path.open("w") as out:
        for pod in range(1, pods + 1):
            resource = {"service.name": f"service-{pod % 20}", "k8s.namespace.name": "shop",
                        "service.version": f"1.{pod * 2 // (pods + 1)}",
                        "service.instance.id": f"instance-{pod}", "k8s.pod.uid": f"uid-{pod}",
                        "k8s.pod.name": f"pod-{pod}", "host.name": f"node-{pod // 30}"}
            out.write(traces_line(resource, request(pod, 9)) + profiles_line(resource, pod, 20))
    return pods * 30


def json_lines(path: Path, megabytes: int) -> int:
    lines = 0
    with path.open("w") as out:
        while out.tell() < megabytes * 10**6:
            spans = [each for trace in range(1, 51) for each in request(lines * 50 + trace, 9)]
            out.write(traces_line({"service.name": f"service-{lines % 5}"}, spans))
            lines += 1
    return lines * 500


@dataclass
class Shape:
    title: str
    write: Callable[[Path, int], int]  # Returns the number of samples plus spans.
    size: int

    def made(self, cache: Path, size: int) -> tuple[Path, int]:
        path = cache / f"{self.write.__name__}-{size}"
        count = path.with_suffix(".count")
        if not count.exists():
            count.write_text(str(self.write(path, size)))
        return path, int(count.read_text())


SHAPES = [Shape("1,000,000 samples, each with an attribute of its own", distinct_attributes, 10**6),
          Shape("1,000,000 samples, each with a timestamp label", timestamp_labels, 10**6),
          Shape("300 stacks 10,000 deep", deep_stacks, 10_000),
          Shape("10,000 pods", many_pods, 10_000),
          Shape("5,000 small files", small_files, 5000),
          Shape("1 GB of JSON lines", json_lines, 1000)]


def many_services(cache: Path) -> Path:
    """200 services, each called by up to three of those before it."""
    def calls(path: Path, services: int) -> int:
        rng = random.Random(1)
        pairs = [(rng.randrange(callee), callee) for callee in range(1, services) for _ in range(3)]
        with path.open("w") as out:
            for trace, pair in enumerate(pairs, 1):
                for service, each in zip(pair, request(trace, 1)):
                    out.write(traces_line({"service.name": f"backend-{service}"}, [each]))
        return 2 * len(pairs)

    return Shape("", calls, 200).made(cache, 200)[0]


def long_trace(cache: Path) -> Path:
    """One trace of 100,000 spans that lasts longer than any other."""
    def one_trace(path: Path, size: int) -> int:
        rng = random.Random(1)
        times = [(EPOCH_NS, 3600 * 10**9)]
        spans = [span(1, 1, 0, *times[0])]
        for own in range(2, size + 1):
            parent = rng.randrange(len(times))
            start, length = times[parent]
            times.append((start + rng.randrange(length // 2 + 1), length // 2))
            spans.append(span(1, own, parent + 1, *times[-1]))
        path.write_text("".join(traces_line({"service.name": "batch"}, spans[at:at + 1000])
                                for at in range(0, size, 1000)))
        return size

    return Shape("", one_trace, 100_000).made(cache, 100_000)[0]
