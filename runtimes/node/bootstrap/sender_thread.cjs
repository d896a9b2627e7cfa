// The other end of sender.cjs. It also interrupts a main thread that computes without a break, which
// would otherwise neither send its samples nor notice Ctrl-C.
const { request } = require("node:http");
const { Session } = require("node:inspector");
const { parentPort, workerData } = require("node:worker_threads");

const WATCH_INTERVAL_MS = 500;
/** @type {{ pending: Int32Array, heartbeat: Int32Array }} */
const { pending, heartbeat } = workerData;

/**
 * @param {string} path
 * @param {Uint8Array} body
 */
function post(path, body) {
  const headers = { "content-type": "application/x-protobuf" };
  request(process.env.SPANFIRE_RECEIVER + path, { method: "POST", headers }, (reply) => reply.resume())
    .on("error", () => {}) // Spanfire has ended, and the program lives on.
    .on("close", () => {
      Atomics.sub(pending, 0, 1);
      Atomics.notify(pending, 0);
    })
    .end(body);
}

function interruptMainThread() {
  const session = new Session();
  session.connectToMainThread();
  session.post("Runtime.evaluate", { expression: "process[Symbol.for('spanfire.interrupt')]?.()" });
  session.disconnect();
}

parentPort?.on("message", ({ path, body, signal }) => (signal ? process.kill(process.pid, signal) : post(path, body)));

let seen = 0;
let asked = false;
setInterval(() => {
  const beat = Atomics.load(heartbeat, 0);
  asked &&= beat === seen; // A thread that is in a native call answers only afterwards.
  if (beat > 0 && beat === seen && !asked) {
    asked = true;
    interruptMainThread();
  }
  seen = beat;
}, WATCH_INTERVAL_MS);
