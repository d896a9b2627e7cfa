import express from "express";
import { price, rank, twice } from "./work.cjs";

const server = express()
  .get("/checkout", async (request, response) => response.send(await twice(price)))
  .get("/search", async (request, response) => response.send(await twice(rank)))
  .listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
