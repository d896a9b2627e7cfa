"""Starts OpenTelemetry's SDK and the instrumentations for the libraries that are installed."""
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from types import ModuleType
from typing import Any

_DISABLED = "OTEL_PYTHON_DISABLED_INSTRUMENTATIONS"


def start(on_new_provider: Callable[[], None]) -> None:
    from opentelemetry import trace

    if not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        return  # The program's own agent came first.
    disabled = os.environ.get(_DISABLED, "")
    try:
        import wrapt

        from . import own_provider

        with own_provider.replaceable(on_new_provider), _variables({**_exporters(), _DISABLED: f"{disabled},django"}):
            from opentelemetry.instrumentation.auto_instrumentation import initialize

            initialize(swallow_exceptions=False)
    except (ImportError, AttributeError) as error:
        raise RuntimeError(
            f"the program's own OpenTelemetry packages do not fit the agent ({error}); install "
            "opentelemetry-distro and opentelemetry-exporter-otlp beside them"
        ) from error
    if {"django", "*"}.isdisjoint(name.strip() for name in disabled.split(",")):
        wrapt.register_post_import_hook(_instrument_at_setup, "django")


def flush() -> None:
    for module, getter in (
        ("opentelemetry.trace", "get_tracer_provider"),
        ("opentelemetry._logs", "get_logger_provider"),
        ("opentelemetry.metrics", "get_meter_provider"),
    ):
        if module in sys.modules:
            provider = getattr(sys.modules[module], getter)()
            if hasattr(provider, "force_flush"):
                provider.force_flush()


def _exporters() -> dict[str, str]:
    """Ours speak JSON, which needs no protobuf library that could clash with the program's."""
    installed = metadata.entry_points(group="opentelemetry_traces_exporter").names
    speaks_grpc = os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL") == "grpc"
    if ("otlp_proto_grpc" if speaks_grpc else "otlp_proto_http") in installed:
        return {}
    chosen = {"OTEL_EXPORTER_OTLP_ENDPOINT": os.environ["SPANFIRE_RECEIVER"]}
    for kind in ("TRACES", "LOGS", "METRICS"):
        names = (os.environ.get(f"OTEL_{kind}_EXPORTER") or "otlp").split(",")
        chosen[f"OTEL_{kind}_EXPORTER"] = ",".join(
            "otlp_json_http" if name.strip() == "otlp" else name for name in names
        )
    return chosen


@contextmanager
def _variables(values: dict[str, str]) -> Iterator[None]:
    """Sets them for a while, since the program's children may be of another runtime."""
    former = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(former)


def _instrument_at_setup(django: ModuleType) -> None:
    """Any earlier, the instrumentation would find no settings, and leave Django with empty ones."""
    import wrapt

    def instrument_first(setup: Callable[..., None], _self: None, args: Any, kwargs: Any) -> None:
        for entry in metadata.entry_points(group="opentelemetry_instrumentor", name="django"):
            instrumentor = entry.load()()
            if not instrumentor.is_instrumented_by_opentelemetry:
                instrumentor.instrument()
        setup(*args, **kwargs)

    wrapt.wrap_function_wrapper(django, "setup", instrument_first)
