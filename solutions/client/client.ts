// An MCP client: `client.ts SERVER TOOL ARGUMENTS`. `notebooks/client.md` has the stages.
// Node runs this file by removing its types, so it can't have an `enum`.

/** A JSON object. Nothing is known about its values until you have checked them. */
export type Json = Record<string, unknown>;

// ANSWER
import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";

/** How many milliseconds the server may send nothing. */
const MAX_SILENCE = 5_000;
/** How many milliseconds the whole run may take, however much the server sends. */
const MAX_TOTAL_TIME = 10_000;
const TIME_TO_EXIT = 500;
const MAX_LINE_LENGTH = 16 << 20;
const MAX_PAGES = 100;

function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Gives what the promise gives, or `undefined` if the time runs out first. */
async function within<T>(milliseconds: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** `readline` is no use here, because it may also end a line at U+2028. */
async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines = (chunk as string).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    if (unfinished.length > MAX_LINE_LENGTH) throw new Error("the server's line never ends");
    yield* lines;
  }
}

class Server {
  child: ChildProcessByStdio<Writable, Readable, null>;
  lines: AsyncGenerator<string>;
  ended: Promise<unknown>;
  requests = 0;
  deadline = performance.now() + MAX_TOTAL_TIME;

  constructor(program: string) {
    this.child = spawn(program, { stdio: ["pipe", "pipe", "inherit"] });
    this.lines = linesOf(this.child.stdout);
    this.ended = new Promise((resolve) => this.child.on("exit", resolve).on("error", resolve));
    // A write to a dead server fails. The next read reports that, so it need not end this program.
    this.child.stdin.on("error", () => {});
  }

  send(message: Json): void {
    this.child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  }

  async receive(): Promise<Json> {
    const left = this.deadline - performance.now();
    if (left <= 0) throw new Error("the server took too long");
    const line = await within(Math.min(left, MAX_SILENCE), this.lines.next());
    if (line === undefined) throw new Error("the server went silent");
    if (line.done) throw new Error("the server died, or could not be started");
    const message: unknown = JSON.parse(line.value);
    if (!isObject(message)) throw new Error("the server sent a line that is not a message");
    return message;
  }

  /** Sends a request and returns its result. While it waits, it answers the server's own requests. */
  async request(method: string, params: Json): Promise<Json> {
    const id = ++this.requests;
    this.send({ id, method, params });
    for (;;) {
      const message = await this.receive();
      if ("method" in message) this.answer(message);
      else if (message.id !== id) console.error("client: ignored a reply to nothing");
      else if (isObject(message.result)) return message.result;
      else throw new Error(`${method} failed: ${JSON.stringify(message.error)}`);
    }
  }

  answer({ id, method }: Json): void {
    if (id === undefined) return;
    if (method === "ping") this.send({ id, result: {} });
    else this.send({ id, error: { code: -32601, message: "no such method" } });
  }

  async close(): Promise<void> {
    this.child.stdin.end();
    await within(TIME_TO_EXIT, this.ended);
    this.child.kill("SIGKILL");
    await this.ended;
    // Node does not exit while it is still reading a pipe.
    this.child.stdout.destroy();
  }
}

/** Looks for the tool on each page of the server's list. */
async function findTool(server: Server, name: string): Promise<void> {
  let params: Json = {};
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const { tools, nextCursor } = await server.request("tools/list", params);
    if (Array.isArray(tools) && tools.some((tool) => tool.name === name)) return;
    if (typeof nextCursor !== "string") throw new Error("the server has no such tool");
    params = { cursor: nextCursor };
  }
  throw new Error("the server's list never ends");
}

async function call(server: Server, name: string, given: unknown): Promise<string> {
  const clientInfo = { name: "my-client", version: "0.1.0" };
  await server.request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  server.send({ method: "notifications/initialized" });
  await findTool(server, name);

  const { content, isError } = await server.request("tools/call", { name, arguments: given });
  if (!Array.isArray(content)) throw new Error("the result has no content");
  const texts = content.filter((piece) => piece.type === "text").map((piece) => piece.text);
  if (isError === true) throw new Error(`the tool failed: ${texts.join("\n")}`);
  return texts.join("\n");
}

async function main(program: string, tool: string, argumentsText: string): Promise<void> {
  const server = new Server(program);
  try {
    console.log(await call(server, tool, JSON.parse(argumentsText)));
  } catch (reason) {
    console.error(`client: ${reason}`);
    // `process.exit` would skip the clean-up below.
    process.exitCode = 1;
  } finally {
    await server.close();
  }
}
// STARTER
// async function main(program: string, tool: string, argumentsText: string): Promise<void> {
//   throw new Error(`not implemented: start ${program}, and call ${tool} with ${argumentsText}`);
// }
// END

if (process.argv.length !== 5) throw new Error("give SERVER, TOOL and ARGUMENTS");
await main(process.argv[2], process.argv[3], process.argv[4]);
