const fastify = require("fastify");
const { price, rank, twice } = require("./work.cjs");

fastify()
  .get("/checkout", () => twice(price))
  .get("/search", () => twice(rank))
  .listen({ host: "127.0.0.1", port: Number(process.env.PORT) });
