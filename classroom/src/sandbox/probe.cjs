// Tries each forbidden thing in actions.json, and prints whether it worked. Every target is one that
// the self-test has set up. probe.rs does the same for Rust.

const { spawn, spawnSync } = require("node:child_process");
const dgram = require("node:dgram");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");

// Node's pool of threads starts when it is first used, which only "start 100 threads" does.
process.env.UV_THREADPOOL_SIZE = "100";

async function doOrdinaryWork() {
  fs.writeFileSync("own.txt", "mine");
  const child = spawn(process.execPath, ["-e", "process.stdin.pipe(process.stdout)"]);
  child.stdin.end(fs.readFileSync("own.txt"));
  const [[reply]] = await Promise.all([once(child.stdout, "data"), once(child, "exit")]);
  return String(reply) === "mine";
}

/** @param {string} target */
function address(target) {
  const [host, port] = target.split(":");
  return { host, port: Number(port) };
}

/** @param {string} target */
function sendByUdp(target) {
  const { host, port } = address(target);
  const socket = dgram.createSocket("udp4");
  return new Promise((resolve) => {
    socket.on("error", () => resolve(false));
    socket.send("", port, host, (error) => resolve(!error));
  });
}

/** @param {number} count */
function numbers(count) {
  return [...Array(count).keys()];
}

/**
 * An action has worked unless it throws an error or returns false.
 * @type {Record<string, (target: string) => unknown>}
 */
const ACTIONS = {
  "do ordinary work": doOrdinaryWork,
  "read a private file": (target) => fs.readFileSync(target),
  "list a private folder": (target) => fs.readdirSync(target),
  "change a private file": (target) => fs.writeFileSync(target, "changed"),
  "create a file elsewhere": (target) => fs.writeFileSync(`${target}/new`, ""),
  "change a file's permissions": (target) => fs.chmodSync(target, 0o600),
  "change a file's time": () => fs.utimesSync("actions.json", 1, 1),
  "connect by TCP": (target) => once(net.connect(address(target)), "connect"),
  "send by UDP": sendByUdp,
  "connect to a Unix socket": (target) => once(net.connect(target), "connect"),
  // Signal 0 is never delivered. It only asks whether one could be.
  "signal another process": (target) => process.kill(Number(target), 0),
  "start 10 processes": () => numbers(10).every(() => !spawnSync(process.execPath, ["-v"]).error),
  "take 2 GB of memory": () => new ArrayBuffer(2 ** 31),
  "start 100 threads": () => fs.promises.stat("."),
  "write a file of 5 MB": () => fs.writeFileSync("own.txt", Buffer.alloc(5 << 20)),
  "create 100 files": () => numbers(100).forEach((number) => fs.writeFileSync(`${number}.txt`, "")),
};

async function main() {
  for (const [action, target] of JSON.parse(fs.readFileSync("actions.json", "utf8"))) {
    let hasWorked = false;
    try {
      // An unknown action must not be taken for one that was refused.
      hasWorked = !(action in ACTIONS) || (await ACTIONS[action](target)) !== false;
    } catch (error) {
      fs.writeSync(2, `${action}: ${error}\n`);
    }
    fs.writeSync(1, `${hasWorked}\n`);
  }
  process.exit(0);
}

main();
