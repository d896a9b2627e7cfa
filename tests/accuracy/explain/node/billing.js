// Quotes, charges and invoices, from PostgreSQL and a payment provider that sends no telemetry.
const { has, log, serve, urlOf } = require("./pod");
const timers = require("node:timers/promises");
const express = require("express");
const { Pool } = require("pg");

const POOL_SIZE = 4;
const PAYMENT_ATTEMPTS = 4;
const PAYMENT_TIMEOUT_MS = 500;

const pool = new Pool({ max: POOL_SIZE });
const rows = async (text, ...values) => (await pool.query(text, values)).rows;

function bestDiscount(rider, coupons) {
  let best = 0;
  for (let coupon = 0; coupon < coupons; coupon++) {
    const terms = JSON.parse(JSON.stringify({ rider, coupon, percent: (rider * coupon) % 30 }));
    best = Math.max(best, terms.percent);
  }
  return best;
}

function priceQuote(tariff, rider) {
  const cents = has("seasons") && rider % 2 ? tariff.season.cents : tariff.cents;
  return cents * (1 - bestDiscount(rider, has("all-coupons") ? 25_000 : 500) / 100);
}

async function pay(rider) {
  for (let attempt = 1; ; attempt++) {
    const signal = AbortSignal.timeout(PAYMENT_TIMEOUT_MS);
    const reply = await fetch(`${urlOf("payments")}/v2/payments`, { method: "POST", signal });
    await reply.text();
    if (reply.ok) return;
    if (attempt === PAYMENT_ATTEMPTS) throw new Error("the payment provider is unavailable");
    log.warn(`payment of rider ${rider} got ${reply.status} on attempt ${attempt}`);
    await timers.setTimeout(15 * attempt);
  }
}

async function linesOf(invoices) {
  const ids = invoices.map((invoice) => invoice.id);
  if (!has("lines-one-by-one")) return rows("SELECT * FROM lines WHERE invoice = ANY($1)", ids);
  const lines = [];
  for (const id of ids) lines.push(...(await rows("SELECT * FROM lines WHERE invoice = $1", id)));
  return lines;
}

async function exportLedger() {
  const clients = await Promise.all(Array.from({ length: POOL_SIZE }, () => pool.connect()));
  await timers.setTimeout(400);
  for (const client of clients) client.release();
}

setInterval(() => has("ledger-export") && exportLedger(), 550);

const app = express();

app.get("/quotes/:bike", async (request, response) => {
  const [tariff] = await rows("SELECT * FROM tariffs WHERE bike = $1", request.params.bike);
  const rider = Number(request.query.rider);
  if (has("fraud-check") && rider % 3 === 0) await rows("SELECT * FROM disputes WHERE rider = $1", rider);
  response.json({ cents: priceQuote(tariff, rider) });
});

app.post("/riders/:id/charges", async (request, response) => {
  await pay(request.params.id);
  response.json(await rows("INSERT INTO charges (rider) VALUES ($1) RETURNING id", request.params.id));
});

app.get("/riders/:id/invoices", async (request, response) => {
  const invoices = await rows("SELECT * FROM invoices WHERE rider = $1", request.params.id);
  response.json({ invoices, lines: await linesOf(invoices) });
});

serve(app);
