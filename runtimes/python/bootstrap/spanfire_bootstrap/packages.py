"""Makes what `spanfire setup python` installed importable."""
import importlib
import os
import sys
from importlib import metadata


def add_to_path() -> None:
    """Our folders go last, so that the program's own copy of a package wins."""
    installation = os.environ.get("SPANFIRE_PYTHON_PACKAGES")
    if not installation:
        return
    agent = os.path.join(installation, "packages")
    profiler = os.path.join(installation, "profiler", f"{sys.version_info.major}.{sys.version_info.minor}")
    own_api, own_sdk = (_version(name, sys.path) for name in ("opentelemetry-api", "opentelemetry-sdk"))
    sys.path += [agent, profiler]
    # An SDK works only with the API of its own version, and libraries such as FastAPI bring the API alone.
    if own_api and not own_sdk and own_api != _version("opentelemetry-api", [agent]):
        namespace = importlib.import_module("opentelemetry")
        namespace.__path__ = [os.path.join(agent, "opentelemetry")]


def _version(name: str, path: list[str]) -> str | None:
    return next((found.version for found in metadata.distributions(name=name, path=path)), None)
