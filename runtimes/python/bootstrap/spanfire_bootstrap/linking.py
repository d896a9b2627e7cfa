"""Keeps each thread's label equal to the span that is active in it.

The active span is a context variable. It changes when code enters or leaves a span, and also,
unannounced, when a thread turns to another context: an event loop to its next task, a pool to its
next job, gevent to its next greenlet.
"""
import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import wrapt
from opentelemetry import context, trace

Function = Callable[..., Any]


def follow_active_span(label_thread: Callable[[int], int]) -> None:
    """`label_thread` takes a span id, or 0 for none, and returns the one before."""

    def relabel(*_event: object) -> int:
        return label_thread(trace.get_current_span().get_span_context().span_id)

    def then_relabel(function: Function) -> Function:
        def call_then_relabel(argument: object) -> object:
            result = function(argument)
            relabel()
            return result

        return call_then_relabel

    def run_labelled(function: Function, *args: object) -> object:
        former = relabel()
        try:
            return function(*args)
        finally:
            label_thread(former)

    def follow_tasks(loop_class: Any) -> None:
        call_soon = loop_class.call_soon  # Each step of a task is scheduled through it.

        def call_soon_labelled(loop: object, callback: Function, *args: object, context: object = None) -> object:
            return call_soon(loop, run_labelled, callback, *args, context=context)

        loop_class.call_soon = call_soon_labelled

    def follow_jobs(to_thread: ModuleType) -> None:
        run_sync = to_thread.run_sync

        @functools.wraps(run_sync)
        async def run_sync_labelled(func: Function, *args: object, **options: object) -> object:
            return await run_sync(run_labelled, func, *args, **options)

        setattr(to_thread, "run_sync", run_sync_labelled)

    # Libraries import `attach` and `detach` by name, but both look up this object at each call.
    storage = context._RUNTIME_CONTEXT
    for name in ("attach", "detach"):
        setattr(storage, name, then_relabel(getattr(storage, name)))
    # The instrumentation of `threading` attaches the context in plain threads and in their pools.
    wrapt.register_post_import_hook(lambda asyncio: follow_tasks(asyncio.BaseEventLoop), "asyncio")
    wrapt.register_post_import_hook(lambda uvloop: follow_tasks(uvloop.Loop), "uvloop")
    wrapt.register_post_import_hook(follow_jobs, "anyio.to_thread")
    wrapt.register_post_import_hook(lambda greenlet: greenlet.settrace(relabel), "greenlet")
