// What the Node.js services share: telemetry, the recorder's switches, and starting and stopping.
// It is loaded first, because an instrumentation patches only the modules that are loaded after it.
const { createHook } = require("node:async_hooks");
const fs = require("node:fs");
const path = require("node:path");
const timers = require("node:timers/promises");
const { trace } = require("@opentelemetry/api");
const { AsyncLocalStorageContextManager } = require("@opentelemetry/context-async-hooks");
const { ExpressInstrumentation } = require("@opentelemetry/instrumentation-express");
const { HttpInstrumentation } = require("@opentelemetry/instrumentation-http");
const { PgInstrumentation } = require("@opentelemetry/instrumentation-pg");
const { PinoInstrumentation } = require("@opentelemetry/instrumentation-pino");
const { UndiciInstrumentation } = require("@opentelemetry/instrumentation-undici");
const { NodeSDK } = require("@opentelemetry/sdk-node");
const { default: Pyroscope } = require("@pyroscope/nodejs");

const { env } = process;
let profiling = true;

// Samples carry the active span, as in examples/node/telemetry.js.
function labelSamples(span) {
  const ids = span?.spanContext();
  if (profiling) Pyroscope.setLabels(ids ? { span_id: ids.spanId, trace_id: ids.traceId } : {});
}

class LabellingContextManager extends AsyncLocalStorageContextManager {
  with(context, work, self, ...args) {
    labelSamples(trace.getSpan(context));
    try {
      return super.with(context, work, self, ...args);
    } finally {
      labelSamples(trace.getActiveSpan());
    }
  }
}

Pyroscope.init({
  appName: env.OTEL_SERVICE_NAME,
  serverAddress: env.OTEL_EXPORTER_OTLP_ENDPOINT,
  tags: { service_version: env.VERSION, service_instance_id: env.POD },
  flushIntervalMs: 10_000,
  wall: { collectCpuTime: true },
});
Pyroscope.startWallProfiling();
createHook({
  before: () => labelSamples(trace.getActiveSpan()),
  after: () => labelSamples(),
}).enable();

const sdk = new NodeSDK({
  contextManager: new LabellingContextManager().enable(),
  instrumentations: [
    new HttpInstrumentation(),
    new ExpressInstrumentation(),
    new UndiciInstrumentation({ ignoreRequestHook: ({ path }) => path.startsWith("/ingest") }),
    new PgInstrumentation(),
    new PinoInstrumentation(),
  ],
});
sdk.start();

const log = require("pino")();
exports.log = log;

/** Whether the recorder has switched this fault on in this pod. */
exports.has = (fault) => fs.existsSync(path.join(env.SWITCHES, `${env.POD}.${fault}`));

/** The address of one of a service's present pods. */
exports.urlOf = function (service) {
  const ports = fs.readFileSync(path.join(env.SWITCHES, service), "utf8").split(" ");
  return `http://127.0.0.1:${ports[Math.floor(Math.random() * ports.length)]}`;
};

/** Serves until standard input closes, and then sends the telemetry that is left. */
exports.serve = function (app) {
  app.use((error, request, response, _next) => {
    log.error({ err: error }, `${request.method} ${request.path} failed: ${error.message}`);
    response.status(502).json({ error: error.message });
  });
  const server = app.listen(0, "127.0.0.1", () =>
    fs.writeSync(Number(env.READY_FD), `${server.address().port}\n`),
  );
  process.stdin.resume().on("end", async () => {
    // Pyroscope throws if it is stopped while an upload is due, so let that one start.
    await timers.setTimeout(1);
    await timers.setImmediate();
    profiling = false;
    await Promise.all([Pyroscope.stopWallProfiling(), sdk.shutdown()]);
    process.exit();
  });
};
