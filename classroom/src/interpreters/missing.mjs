// Reads a JSON list of imports from a file, and prints a line about each: the module if it is
// missing, and otherwise nothing. No student's file is here, and no module is run.

import { existsSync, readFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";

/** @param {string} module */
function isThere(module) {
  try {
    // Before Node 20.6, only `require` can look for a module without running it.
    if (typeof import.meta.resolve === "function" && existsSync(new URL(import.meta.resolve(module)))) {
      return true;
    }
  } catch {
    // A package may offer a path to `require` alone.
  }
  try {
    return isBuiltin(module) || Boolean(createRequire(import.meta.url).resolve(module));
  } catch {
    return false;
  }
}

for (const [module] of JSON.parse(readFileSync("imports.json", "utf8"))) {
  console.log(isThere(module) ? "" : module);
}
