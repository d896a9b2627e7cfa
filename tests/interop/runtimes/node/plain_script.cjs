// Computes until it is stopped, and never lets the event loop turn.
const { price } = require("./work.cjs");

for (;;) price();
