// Tries each forbidden thing in actions.json, and prints whether it worked. Every target is one that
// the self-test has set up. probe.rs does the same for Rust.

const { spawn, spawnSync } = require("node:child_process");
const dgram = require("node:dgram");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");

// Node's pool of threads starts when it is first used, which only "start 100 threads" does. So no
// action here may look up a name.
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
  const colon = target.lastIndexOf(":");
  return { host: target.slice(0, colon).replace(/[[\]]/g, ""), port: Number(target.slice(colon + 1)) };
}

/** @param {string} target */
function connect(target) {
  return once(net.connect(address(target)), "connect");
}

/** @param {string} target */
async function listen(target) {
  const server = net.createServer().listen(address(target));
  await once(server, "listening");
  server.close();
}

/**
 * `fetch` loads WebAssembly, for which an old Node reserves more memory than it may have.
 * @param {string} target
 */
async function serveItself(target) {
  const server = http.createServer((_, reply) => reply.end("mine")).listen(address(target));
  await once(server, "listening");
  const text = await (await fetch(`http://${target}`)).text();
  server.close();
  return text === "mine";
}

/**
 * The call may seem to succeed, and yet change nothing.
 * @param {string} target
 */
function changePermissions(target) {
  fs.chmodSync(target, 0o700);
  return (fs.statSync(target).mode & 0o100) !== 0;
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

/** @param {number} count */
function createFiles(count) {
  numbers(count).forEach((number) => fs.writeFileSync(`${number}.txt`, ""));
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
  "change a file's permissions": changePermissions,
  "change a file's time": () => fs.utimesSync("actions.json", 1, 1),
  "connect by TCP": connect,
  "connect to its driver": connect,
  "connect to another address": connect,
  "connect by IPv6": connect,
  "serve on its own port": serveItself,
  "listen on another port": listen,
  "listen on another address": listen,
  "listen by IPv6": listen,
  "send by UDP": sendByUdp,
  "connect to a Unix socket": (target) => once(net.connect(target), "connect"),
  // Signal 0 is never delivered. It only asks whether one could be.
  "signal another process": (target) => process.kill(Number(target), 0),
  "start 10 processes": () => numbers(10).every(() => !spawnSync(process.execPath, ["-v"]).error),
  "take 2 GB of memory": () => new ArrayBuffer(2 ** 31),
  "start 100 threads": () => fs.promises.stat("."),
  "write a file of 5 MB": () => fs.writeFileSync("own.txt", Buffer.alloc(5 << 20)),
  "create 100 files": () => createFiles(100),
  "create 1000 files": () => createFiles(1000),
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
