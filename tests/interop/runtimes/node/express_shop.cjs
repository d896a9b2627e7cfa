const express = require("express");
const { price, rank, twice } = require("./work.cjs");

express()
  .get("/checkout", async (request, response) => response.send(await twice(price)))
  .get("/search", async (request, response) => response.send(await twice(rank)))
  .listen(Number(process.env.PORT), "127.0.0.1");
