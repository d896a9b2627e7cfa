"""Sets up an SDK of its own, which exports only to standard output, and asks itself once."""
from flask import Flask
from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
from shop_work import price

app = Flask(__name__)
app.add_url_rule("/checkout", "checkout", lambda: str(sum(price() for _ in range(20))))

provider = TracerProvider(resource=Resource.create({"service.name": "own"}))
provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(formatter=lambda span: span.name + "\n")))
trace.set_tracer_provider(provider)
app.test_client().get("/checkout")
