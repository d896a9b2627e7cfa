"""Runs Pyroscope's sampler, which reads stacks from a native thread and so never waits for the GIL."""
import importlib
import os
import threading
from typing import Any

_RESOURCE_KEYS = ("service.namespace", "service.version", "service.instance.id")


class _ThreadLabel(threading.local):
    span_id = 0


_label = _ThreadLabel()
_pyroscope: Any = None


def start() -> None:
    global _pyroscope
    try:
        _pyroscope = importlib.import_module("pyroscope")  # It has no type annotations.
    except ImportError as error:
        raise RuntimeError(f"{error}; 'spanfire setup python' installs it for CPython 3.10 to 3.14") from error
    from . import linking

    _configure()
    # The sampler's threads do not survive a fork, and must hold no lock during one.
    os.register_at_fork(before=stop, after_in_parent=_resume, after_in_child=_resume)
    linking.follow_active_span(label_thread)


def stop() -> None:
    """Sends the samples that are left."""
    if _pyroscope:
        _pyroscope.shutdown()


def restart() -> None:
    """Takes up the resource of a new provider."""
    if _pyroscope:
        stop()
        _resume()


def label_thread(span_id: int) -> int:
    """Gives this thread's samples the id from now on, or none for 0. Returns the former id."""
    former = _label.span_id
    if span_id != former:
        _label.span_id = span_id
        if former:
            _pyroscope.remove_thread_tag("span_id", f"{former:016x}")
        if span_id:
            _pyroscope.add_thread_tag("span_id", f"{span_id:016x}")
    return former


def _configure() -> None:
    from opentelemetry import trace

    resource = getattr(trace.get_tracer_provider(), "resource", None)
    attributes = resource.attributes if resource else {}
    _pyroscope.configure(
        application_name=str(attributes.get("service.name") or os.environ["OTEL_SERVICE_NAME"]),
        server_address=os.environ["SPANFIRE_RECEIVER"],
        tags={key.replace(".", "_"): str(attributes[key]) for key in _RESOURCE_KEYS if key in attributes},
        upload_interval=1,
        gil_only=False,  # NumPy, hashlib and others let go of the GIL while they compute.
        report_pid=True,
        report_thread_name=True,
    )


def _resume() -> None:
    _configure()
    label_thread(label_thread(0))
