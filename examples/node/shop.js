// Serves 20 pretend requests at once, which take turns at each await.
const { shutdown } = require("./telemetry.js");
const { pbkdf2Sync } = require("node:crypto");
const { setImmediate: nextTurn } = require("node:timers/promises");
const { trace } = require("@opentelemetry/api");

/**
 * @template T
 * @param {string} name
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
function inSpan(name, work) {
  return trace.getTracer("shop").startActiveSpan(name, (span) => work().finally(() => span.end()));
}

/** @returns {Promise<string>} */
async function price() {
  await nextTurn();
  return pbkdf2Sync("cart", "salt", 150_000, 32, "sha256").toString("hex");
}

/**
 * @param {string} sum
 * @returns {Promise<string>}
 */
async function render(sum) {
  await nextTurn();
  return JSON.stringify(Array.from({ length: 50_000 }, (_, row) => ({ row, sum })));
}

/** @returns {Promise<string>} */
async function checkout() {
  const sum = await inSpan("price", price);
  return inSpan("render", () => render(sum));
}

Promise.all(Array.from({ length: 20 }, () => inSpan("checkout", checkout))).finally(shutdown);
