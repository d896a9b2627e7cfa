// What the handlers of each Node.js row compute. Other requests run at each await.
const { setTimeout: sleep } = require("node:timers/promises");

function price() {
  let total = 0;
  for (let item = 0; item < 4e6; item++) total += Math.sqrt(item) % 7;
  return total;
}

function rank() {
  let best = 0;
  for (let product = 0; product < 4e6; product++) best += Math.sqrt(product) % 11;
  return best;
}

/** @param {() => number} work */
async function twice(work) {
  await sleep(5);
  const first = work();
  await sleep(1);
  return String(first + work());
}

module.exports = { price, rank, twice };
