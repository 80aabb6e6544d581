// Plays the user of a worked client: types its calls, answers its questions, and is its browser.

const { spawn } = require("node:child_process");
const { createInterface } = require("node:readline");

// Follows redirects with cookies, and submits oidc-provider's forms for signing in and agreeing.
async function browse(address) {
  const cookies = new Map();
  let body;
  for (let pages = 0; pages < 20; pages++) {
    if (!["127.0.0.1", "localhost"].includes(new URL(address).hostname)) {
      throw new Error(`${address} is not on this machine`);
    }
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(address, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) {
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    }
    const page = await response.text();
    if (response.status >= 400) throw new Error(`${address} gave ${response.status}: ${page.slice(-500)}`);
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    const next = response.headers.get("location") ?? (prompt && page.match(/action="([^"]+)"/)[1]);
    if (!next) return;
    body = prompt && new URLSearchParams({ prompt, login: "ada", password: "any" });
    address = new URL(next, address);
  }
  throw new Error("the redirects do not end");
}

// Starts a client. `call` returns every line that the client prints about one call.
function startClient([program, ...words], url, environment) {
  const client = spawn(program, [...words, url], {
    env: { ...process.env, ...environment },
    stdio: ["pipe", "pipe", "inherit"],
  });
  process.on("exit", () => client.kill());
  const exited = new Promise((resolve) => client.on("exit", resolve));
  const lines = createInterface({ input: client.stdout })[Symbol.asyncIterator]();
  const type = (value) => client.stdin.write(`${JSON.stringify(value)}\n`);
  return {
    async call(name, args = {}) {
      type({ name, arguments: args });
      const printed = [];
      for (;;) {
        const { value, done } = await lines.next();
        if (done) throw new Error(`the client ended in the middle of ${name}`);
        const line = JSON.parse(value);
        printed.push(line);
        if (line.open) await browse(line.open);
        if (line.ask) {
          const fields = Object.keys(line.ask.requestedSchema.properties);
          type({ action: "accept", content: Object.fromEntries(fields.map((field) => [field, true])) });
        }
        if ("result" in line || "error" in line) return printed;
      }
    },
    async end() {
      client.stdin.end();
      const status = await exited;
      if (status !== 0) throw new Error(`the client exited with ${status}`);
    },
  };
}

module.exports = { startClient };
