"""The bike hire's stations, bikes and reviews, from PostgreSQL behind a Redis cache."""
# mypy: disable-error-code=import
import difflib
import json
import logging
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any

import flask
import psycopg2.pool
import pyroscope
import redis
import waitress
from opentelemetry import metrics, trace
from pyroscope.otel import PyroscopeSpanProcessor

THREADS = 8
Row = dict[str, Any]

log = logging.getLogger("catalog")
pool = psycopg2.pool.ThreadedConnectionPool(3, THREADS)
cache = redis.Redis(port=int(os.environ["REDIS_PORT"]), host="127.0.0.1")
lookups = metrics.get_meter("catalog").create_counter("catalog.cache.lookups")
availability_lock = threading.Lock()


def has(fault: str) -> bool:
    """Whether the recorder has switched this fault on in this pod."""
    return Path(os.environ["SWITCHES"], f"{os.environ['POD']}.{fault}").exists()


def rows(statement: str, *values: object) -> list[Row]:
    connection = pool.getconn()
    try:
        connection.autocommit = True
        with connection.cursor() as cursor:
            cursor.execute(statement, values)
            return [dict(zip((column.name for column in cursor.description), row)) for row in cursor]
    finally:
        pool.putconn(connection)


def photos_of(bikes: list[Row]) -> list[Row]:
    ids = [bike["id"] for bike in bikes]
    if has("photos-one-by-one"):
        return [photo for each in ids for photo in rows("SELECT * FROM photos WHERE bike = %s", each)]
    return rows("SELECT * FROM photos WHERE bike = ANY(%s)", ids)


def drop_duplicates(reviews: list[Row]) -> list[Row]:
    kept: list[Row] = []
    fuzzy = has("fuzzy-reviews")
    for review in reviews:
        likeness = [difflib.SequenceMatcher(None, review["body"], other["body"]).ratio() if fuzzy
                    else review["body"] == other["body"] for other in kept]
        if max(likeness, default=0) < 0.95:
            kept.append(review)
    return kept


def refresh_availability() -> None:
    while True:
        with availability_lock:
            time.sleep(0.25 if has("slow-refresh") else 0)
        time.sleep(0.1)


def check_availability(bikes: list[Row]) -> list[Row]:
    with availability_lock:
        return [bike for bike in bikes if bike["id"] % 11]


def station_bikes(station: int) -> Any:
    bikes = check_availability(rows("SELECT * FROM bikes WHERE station = %s", station))
    photos = photos_of(bikes)
    return [{**bike, "photos": [photo for photo in photos if photo["bike"] == bike["id"]]} for bike in bikes]


def bike_details(bike: int) -> Any:
    if has("slow-lookup"):
        time.sleep(0.05)
    key = f"{os.environ['PGDATABASE']}:bike:{bike}"
    # One bike in ten is too rarely seen to be worth keeping.
    cached = cache.get(f"{key}:{time.time()}" if has("unstable-keys") or bike % 10 == 0 else key)
    trace.get_current_span().set_attribute("cache.hit", cached is not None)
    lookups.add(1, {"result": "miss" if cached is None else "hit"})
    if cached is None:
        cached = json.dumps(rows("SELECT * FROM specifications WHERE id = %s", bike)[0])
        cache.set(key, cached, ex=600)
    return json.loads(cached)


def bike_reviews(bike: int) -> Any:
    column = "stars" if has("missing-column") else "body"
    return drop_duplicates(rows(f"SELECT bike, {column} FROM reviews WHERE bike = %s", bike))


def main() -> None:
    """Serves until standard input closes."""
    pyroscope.configure(application_name=os.environ["OTEL_SERVICE_NAME"],
                        server_address=os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"],
                        tags={"service_version": os.environ["VERSION"], "service_instance_id": os.environ["POD"]})
    trace.get_tracer_provider().add_span_processor(PyroscopeSpanProcessor())
    app = flask.Flask("catalog")
    app.add_url_rule("/stations/<int:station>/bikes", view_func=station_bikes)
    app.add_url_rule("/bikes/<int:bike>", view_func=bike_details)
    app.add_url_rule("/bikes/<int:bike>/reviews", view_func=bike_reviews)
    server = waitress.create_server(app, host="127.0.0.1", port=0, threads=THREADS)
    for work in (server.run, refresh_availability):
        threading.Thread(target=work, daemon=True).start()
    log.setLevel(logging.INFO)
    log.info("listening on port %s", server.effective_port)
    os.write(int(os.environ["READY_FD"]), f"{server.effective_port}\n".encode())
    sys.stdin.read()
    pyroscope.shutdown()


if __name__ == "__main__":
    main()
