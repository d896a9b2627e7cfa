// Serves 20 pretend requests. Where and how it exports comes from the environment alone.
const { diag, DiagConsoleLogger, DiagLogLevel, metrics, trace, SpanKind } =
  require("@opentelemetry/api");
const { logs } = require("@opentelemetry/api-logs");
const { NodeSDK } = require("@opentelemetry/sdk-node");

diag.setLogger(new DiagConsoleLogger(), DiagLogLevel.WARN);
const sdk = new NodeSDK({ serviceName: "node-shop", autoDetectResources: false });
sdk.start();

const tracer = trace.getTracer("shop");
const orders = metrics.getMeter("shop").createCounter("orders");
for (let order = 0; order < 20; order++) {
  tracer.startActiveSpan("checkout", { kind: SpanKind.SERVER }, (request) => {
    tracer.startSpan("prüfen ✓", { attributes: { order } }).end();
    logs.getLogger("shop").emit({ body: `order ${order} placed` });
    orders.add(1);
    request.end();
  });
}
sdk.shutdown();
