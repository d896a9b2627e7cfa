// Finds packages, the program's own before those of `spanfire setup`.
const { createRequire } = require("node:module");
const { join } = require("node:path");

const folders = [process.cwd(), process.env.SPANFIRE_NODE_PACKAGES ?? ""].filter(Boolean);

/**
 * @param {string} name
 * @returns {string | undefined}
 */
exports.find = function (name) {
  try {
    return require.resolve(name, { paths: folders });
  } catch {
    return undefined;
  }
};

/**
 * @param {string} name
 * @returns {any}
 */
exports.load = function (name) {
  const file = exports.find(name);
  if (!file) throw new Error(`${name} is not installed; run 'spanfire setup node'`);
  return require(file);
};

/**
 * Loads what a package depends on, in the versions that it got.
 * @param {string} folder
 * @returns {NodeJS.Require}
 */
exports.requireFrom = (folder) => createRequire(join(folder, "index.js"));
