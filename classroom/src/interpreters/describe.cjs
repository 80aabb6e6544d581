// Prints, as JSON, what the sandbox must know of the Node that runs this.

const fs = require("node:fs");
const path = require("node:path");

const maps = fs.existsSync("/proc/self/maps") ? fs.readFileSync("/proc/self/maps", "utf8") : "";
const libraries = maps.match(/\/.*/g) ?? [];
// Debian keeps some of Node's own modules in this folder.
const builtIns = path.join(process.execPath, "../../share/nodejs");

// Node strips types with WebAssembly, for which it would otherwise reserve 10 GB of address space.
const smallWasm = ["--disable-wasm-trap-handler", "--wasm-max-mem-pages=4096"];

const description = {
  program: process.execPath,
  version: process.versions.node,
  reads: [process.execPath, builtIns, ...libraries],
  options: process.allowedNodeEnvironmentFlags.has(smallWasm[0]) ? smallWasm : [],
  strips_types: Boolean(process.features.typescript),
};
console.log(JSON.stringify(description));
