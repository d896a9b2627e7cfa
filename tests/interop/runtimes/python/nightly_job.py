"""A script with spans of its own in a thread pool and a forked process, and no SDK."""
import logging
import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

from opentelemetry import trace
from shop_work import price, rank

tracer = trace.get_tracer("job")


def price_all() -> None:
    with tracer.start_as_current_span("price"):
        for _ in range(40):
            price()


def rank_all() -> None:
    with tracer.start_as_current_span("rank"):
        for _ in range(40):
            rank()


with tracer.start_as_current_span("job"):
    worker = multiprocessing.get_context("fork").Process(target=rank_all)
    worker.start()
    with ThreadPoolExecutor() as pool:
        pool.submit(price_all)
    worker.join()
    logging.getLogger("job").warning("prices are stale")
sys.exit(5)
