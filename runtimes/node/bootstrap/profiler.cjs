// Samples the main thread with V8's profiler, and labels each sample with the active span.
const { AsyncLocalStorage, createHook } = require("node:async_hooks");
const packages = require("./packages.cjs");

const INTERVAL_MICROS = 10_000;
const UPLOAD_INTERVAL_MS = 900;
const RESOURCE_KEYS = ["service.namespace", "service.version", "service.instance.id"];

/** @typedef {{ value: number[], label: { num: number | bigint }[] }} Sample The values: count, wall, cpu. */

/**
 * The profiler has one label for the thread. The active span changes when code enters or leaves a
 * span, and when the event loop turns to another callback, as after an await.
 * @param {(spanId: string | undefined) => void} setLabel
 */
function followActiveSpan(setLabel) {
  const { trace } = packages.load("@opentelemetry/api");
  /** @type {(string | undefined)[]} */
  const entered = [];
  /** @type {string | undefined} */
  let current;
  /** @param {string | undefined} spanId */
  const label = (spanId) => spanId !== current && setLabel((current = spanId));
  const enter = () => {
    entered.push(current);
    label(trace.getActiveSpan()?.spanContext().spanId);
  };
  const leave = () => label(entered.pop());

  const { run } = AsyncLocalStorage.prototype;
  /** @type {(store: unknown, callback: (...args: any[]) => any, ...args: any[]) => any} */
  AsyncLocalStorage.prototype.run = function (store, callback, ...args) {
    return run.call(this, store, function runLabelled() {
      enter();
      try {
        return callback(...args);
      } finally {
        leave();
      }
    });
  };
  createHook({ before: enter, after: leave }).enable();
}

/**
 * A tick holds the CPU time since the tick before, so the end of each piece of work would count for
 * the idle tick after it, and requests shorter than an interval would all but vanish. Instead, idle
 * ticks are dropped, and the first tick of a piece of work stands for a whole interval.
 * @param {Sample[]} samples Their last label is the time, which is removed. Idle ones have none.
 * @returns {Sample[]}
 */
function withoutIdleTime(samples) {
  const ticks = samples
    .filter(({ value: [, wall], label }) => wall > 0 || label.length > 0)
    .map((sample) => ({ sample, micros: Number(sample.label.pop()?.num ?? 0) }))
    .sort((a, b) => a.micros - b.micros);
  ticks.forEach(({ sample: { value }, micros }, at) => {
    if (at === 0 || micros === 0 || micros - ticks[at - 1].micros > 1.5 * INTERVAL_MICROS)
      value[2] = Math.max(value[1], value[2]);
  });
  return ticks.map(({ sample }) => sample);
}

/**
 * @param {{ node: { name: string }, context?: { timestamp: bigint, context?: { spanId?: string } } }} tick
 * @returns {Record<string, unknown>}
 */
function labelsOf({ node, context }) {
  return context && node.name !== "(idle)" ? { span_id: context.context?.spanId, time: context.timestamp } : {};
}

/**
 * @param {Record<string, unknown>} attributes
 * @returns {string}
 */
function uploadPath(attributes) {
  const plain = (/** @type {unknown} */ text) => String(text).replace(/[{},]/g, "_");
  const labels = RESOURCE_KEYS.filter((key) => attributes[key]).map((key) => `${key}=${plain(attributes[key])}`);
  return `/ingest?${new URLSearchParams({ format: "pprof", name: `${plain(process.env.OTEL_SERVICE_NAME)}{${labels}}` })}`;
}

/**
 * @param {InstanceType<typeof import("./sender.cjs").Sender>} sender
 * @param {Record<string, unknown>} attributes Of the resource that the spans have.
 * @returns {{ send(urgent: boolean): void }}
 */
exports.start = function (sender, attributes) {
  const { time } = packages.load("@datadog/pprof");
  const path = uploadPath(attributes);
  time.start({ intervalMicros: INTERVAL_MICROS, withContexts: true, collectCpuTime: true });
  followActiveSpan((spanId) => time.isStarted() && time.setContext({ spanId }));
  let sentAt = performance.now();
  return {
    send(urgent) {
      if (!time.isStarted() || (!urgent && performance.now() - sentAt < UPLOAD_INTERVAL_MS)) return;
      sentAt = performance.now();
      const profile = time.stop(/* restart */ true, labelsOf);
      profile.sample = withoutIdleTime(profile.sample);
      profile.timeNanos -= profile.durationNanos; // It states its end.
      if (profile.sample.length > 0) sender.post(path, profile.encode());
    },
  };
};
