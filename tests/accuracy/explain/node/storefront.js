// The bike hire's front door. It keeps no data, and asks catalog and billing.
const { has, log, serve, urlOf } = require("./pod");
const { trace } = require("@opentelemetry/api");
const express = require("express");

async function ask(service, path, method = "GET") {
  const reply = await fetch(urlOf(service) + path, { method });
  const body = await reply.text();
  if (!reply.ok) throw new Error(`${service} answered ${reply.status}`);
  return JSON.parse(body);
}

const euros = { style: "currency", currency: "EUR" };
const sharedFormat = new Intl.NumberFormat("de-DE", euros);

function formatPrices(cents) {
  const hours = Array.from({ length: 24 }, (_, hour) => ((hour + 1) * cents) / 100);
  const formats = has("price-formats") ? hours.map(() => new Intl.NumberFormat("de-DE", euros)) : [];
  return hours.map((price, hour) => (formats[hour] ?? sharedFormat).format(price));
}

function renderStation(bikes) {
  return bikes.map((bike) => `<li>${bike.model} ${formatPrices(bike.cents)}</li>`).join("");
}

function rebuildSitemap() {
  const urls = [];
  for (let page = 0; page < 150_000; page++) urls.push(`/bikes/${(page * 7919) % 150_001}`);
  return urls.sort().join("\n").length;
}

setInterval(() => has("sitemap") && log.info(`sitemap has ${rebuildSitemap()} bytes`), 700);

function checkContract(rider) {
  const clauses = Array.from({ length: has("contract-terms") ? 60_000 : 10 }, (_, at) => `${at * rider} hours`);
  return clauses.sort().length > 0;
}

const app = express();

app.use(function identifyRider(request, _response, next) {
  request.rider = request.get("x-rider");
  const plan = ["corporate", "monthly", "daily", "student"][request.rider % 4];
  trace.getActiveSpan()?.setAttributes({ "enduser.id": request.rider, "rider.plan": plan });
  if (plan === "corporate") checkContract(Number(request.rider) + 1);
  next();
});

app.get("/stations/:id", async (request, response) => {
  response.send(renderStation(await ask("catalog", `/stations/${request.params.id}/bikes`)));
});

app.get("/bikes/:id", async function bikePage(request, response) {
  const { id } = request.params;
  const calls = [
    () => ask("catalog", `/bikes/${id}`),
    () => ask("catalog", `/bikes/${id}/reviews`),
    () => ask("billing", `/quotes/${id}?rider=${request.rider}`),
  ];
  const parts = [];
  if (has("serial")) for (const call of calls) parts.push(await call());
  else parts.push(...(await Promise.all(calls.map((call) => call()))));
  response.json(parts);
});

app.post("/bikes/:id/rentals", async (request, response) => {
  const bike = await ask("catalog", `/bikes/${request.params.id}`);
  const charge = await ask("billing", `/riders/${request.rider}/charges`, "POST");
  log.info(`rider ${request.rider} rented bike ${bike.id}`);
  response.status(201).json(charge);
});

app.get("/account", async (request, response) => {
  response.json(await ask("billing", `/riders/${request.rider}/invoices`));
});

serve(app);
