// Starts an SDK and an instrumentation of its own, and asks itself once.
const { NodeSDK } = require("@opentelemetry/sdk-node");
const { HttpInstrumentation } = require("@opentelemetry/instrumentation-http");

const sdk = new NodeSDK({ instrumentations: [new HttpInstrumentation()] });
sdk.start();
const http = require("node:http");
const { price } = require("./work.cjs");

const server = http.createServer((request, response) => response.end(String(Array.from({ length: 20 }, price))));
server.listen(0, "127.0.0.1", () =>
  http.get({ port: server.address().port, host: "127.0.0.1", agent: false }, (reply) =>
    reply.resume().on("end", () => server.close(() => setImmediate(() => sdk.shutdown()))),
  ),
);
