// Handles made-up orders; run it with node --cpu-prof.
//
//   orders.js ORDERS SECONDS STAGE FACTOR
//
// It stops after ORDERS orders or SECONDS seconds. STAGE does FACTOR times its usual work.
const { createHash } = require('node:crypto');

const [orders, seconds, changed, factor] = process.argv.slice(2);
let owed = 0;
let sink = 0;

// Carries fractions over, so that any factor holds on average.
function rounds(stage, usual) {
  if (stage !== changed) return usual;
  owed += usual * Number(factor);
  const whole = Math.floor(owed);
  owed -= whole;
  return whole;
}

function parse(body) {
  for (let left = rounds('parse', 4); left > 0; --left) sink += JSON.parse(body).length;
}

function validate(items) {
  for (let left = rounds('validate', 30); left > 0; --left)
    for (const each of items) if (/^[a-z]+-\d+$/.test(each.code)) ++sink;
}

function price(items) {
  for (let left = rounds('price', 20); left > 0; --left)
    for (const each of items) sink += each.price ** 0.97;
}

function rank(items) {
  for (let left = rounds('rank', 6); left > 0; --left)
    sink += [...items].sort((a, b) => a.price - b.price)[0].price;
}

function sign(body) {
  for (let left = rounds('sign', 10); left > 0; --left)
    sink += createHash('sha256').update(body).digest()[0];
}

function render(items) {
  for (let left = rounds('render', 4); left > 0; --left)
    for (const each of items) sink += `${each.code}: ${each.price.toFixed(2)}`.length;
}

function handle(body, items) {
  parse(body);
  validate(items);
  price(items);
  rank(items);
  sign(body);
  render(items);
}

const items = Array.from({ length: 100 }, (_, at) => ({
  code: `item-${at}`,
  price: ((at * 7919) % 1000) / 7,
}));
const body = JSON.stringify(items);
const end = Date.now() + 1000 * Number(seconds);
let done = 0;
for (; done < Number(orders) && Date.now() < end; ++done) handle(body, items);
console.log(sink > 0 ? done : 0);
