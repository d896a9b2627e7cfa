// Asks itself once, and ends in its own way on SIGTERM.
const server = require("node:http").createServer((request, response) => response.end());
server.listen(0, "127.0.0.1", () => fetch(`http://127.0.0.1:${server.address().port}`).then(() => console.log("ready")));
process.once("SIGTERM", async () => {
  await (await fetch(`http://127.0.0.1:${server.address().port}`)).text();
  setTimeout(() => process.exit(9), 10);
});
