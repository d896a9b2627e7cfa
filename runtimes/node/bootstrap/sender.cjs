// Posts to Spanfire from a thread of its own. Unlike the SDK's exporters, it can therefore be
// waited for where the event loop no longer turns, as in process.exit().
const { join } = require("node:path");
const { Worker } = require("node:worker_threads");

const PATIENCE_MS = 5000;

exports.Sender = class Sender {
  /** Requests that have no answer yet. */
  #pending = new Int32Array(new SharedArrayBuffer(4));
  /** Counts up while the main thread keeps to its schedule, and is 0 until that has one. */
  heartbeat = new Int32Array(new SharedArrayBuffer(4));
  #thread = new Worker(join(__dirname, "sender_thread.cjs"), {
    workerData: { pending: this.#pending, heartbeat: this.heartbeat },
    env: { ...process.env, NODE_OPTIONS: "" },
    execArgv: [],
  });

  constructor() {
    this.#thread.on("error", (error) => console.error(`spanfire: cannot send: ${error}`)).unref();
  }

  /**
   * @param {string} path
   * @param {Uint8Array} body
   */
  post(path, body) {
    Atomics.add(this.#pending, 0, 1);
    this.#thread.postMessage({ path, body });
  }

  waitUntilSent() {
    const deadline = performance.now() + PATIENCE_MS;
    for (let left; (left = Atomics.load(this.#pending, 0)) > 0 && performance.now() < deadline; )
      Atomics.wait(this.#pending, 0, left, deadline - performance.now());
  }

  /** @param {string} signal */
  raiseFromThread(signal) {
    this.#thread.postMessage({ signal });
  }
};
