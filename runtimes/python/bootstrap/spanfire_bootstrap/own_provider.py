"""Lets a TracerProvider that the program sets take the place of the agent's.

OpenTelemetry keeps the first provider that is set, and would ignore the program's resource, sampler
and exporters. So the global provider and its tracers are proxies, which can be pointed at another.
"""
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import wrapt
from opentelemetry import trace

_Proxy: Any = wrapt.ObjectProxy
_tracers: dict[str, tuple[Any, Callable[[Any], Any]]] = {}


class _ProviderProxy(_Proxy):  # type: ignore[misc]
    def get_tracer(self, *args: object, **options: object) -> Any:
        def tracer_of(provider: Any) -> Any:
            return provider.get_tracer(*args, **options)

        key = repr((args, options))
        if key not in _tracers:
            _tracers[key] = (_Proxy(tracer_of(self.__wrapped__)), tracer_of)
        return _tracers[key][0]


@contextmanager
def replaceable(on_change: Callable[[], None]) -> Iterator[None]:
    """The agent sets its provider within the block. The next one that is set is the program's."""
    set_provider = trace.set_tracer_provider
    agents: list[Any] = []
    agent_is_starting = True

    def set_or_replace(tracer_provider: Any) -> None:
        if agent_is_starting:
            agents.append(_ProviderProxy(tracer_provider))
            return set_provider(agents[0])
        if agents:
            _replace(agents.pop(), tracer_provider)
        else:
            set_provider(tracer_provider)
        on_change()

    trace.set_tracer_provider = set_or_replace
    try:
        yield
    finally:
        agent_is_starting = False


def _replace(proxy: Any, provider: Any) -> None:
    if provider is proxy:
        return
    # Its own exporters may send elsewhere. Spanfire counts a span that comes twice once.
    if hasattr(provider, "add_span_processor"):
        provider.add_span_processor(proxy._active_span_processor)
    proxy.__wrapped__ = provider
    for tracer, tracer_of in list(_tracers.values()):
        tracer.__wrapped__ = tracer_of(provider)
