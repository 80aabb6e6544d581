// Abacus, an MCP server. `notebooks/server.md` has the stages.
// Node runs this file by removing its types, so it can't have an `enum`.

/** A JSON object. Nothing is known about its values until you have checked them. */
export type Json = Record<string, unknown>;

// ANSWER
import { setTimeout as sleep } from "node:timers/promises";

const OLD = "2025-11-25";
const NEW = "2026-07-28";
const VERSION = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";
const SERVER_INFO = { name: "abacus", version: "0.1.0" };
const MAX_NUMBER = 1000;
const PAGE_SIZE = 20;
const TABLES = upTo(99);

const QUIZ = {
  name: "quiz",
  description: "Be quizzed on a topic.",
  arguments: [{ name: "topic", required: true }],
};

/** The ids of the requests that are being answered and have not been cancelled. */
const wanted = new Set<unknown>();

/** A fault in the request itself, which the app gets as a JSON-RPC error. */
class RpcError extends Error {
  error: Json;

  constructor(code: number, message: string, data?: Json) {
    super(message);
    this.error = { code, message, data };
  }
}

/** A sentence that tells the model what to change. It is sent in a result. */
class ToolError extends Error {}

async function main(): Promise<void> {
  // `readline` is no use here, because it may also end a line at U+2028.
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    lines.forEach(receive);
  }
  // Each count stops at its next number, and Node then has nothing left to wait for.
  await sleep(0);
  wanted.clear();
}

function receive(line: string): void {
  let message: Json;
  try {
    message = asObject(JSON.parse(line));
  } catch {
    send({ id: null, error: { code: -32700, message: "that line is not JSON" } });
    return;
  }
  if ("id" in message) {
    // The reply is not awaited, so that we go on reading while a count runs.
    wanted.add(message.id);
    void replyTo(message).then((reply) => wanted.delete(message.id) && send(reply));
  } else if (message.method === "notifications/cancelled") {
    wanted.delete(asObject(message.params).requestId);
  }
}

function send(message: Json): void {
  console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
}

function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value that is missing or of another type counts as an empty object. */
function asObject(value: unknown): Json {
  return isObject(value) ? value : {};
}

function upTo(last: number): number[] {
  return Array.from({ length: last }, (_, index) => index + 1);
}

/** Wraps the answer, and adds the fields that the newer era needs in a result. */
async function replyTo(request: Json): Promise<Json> {
  const meta = asObject(asObject(request.params)._meta);
  const isNewerEra = VERSION in meta;
  try {
    if (isNewerEra) checkMeta(meta);
    const result = await answer(request, isNewerEra);
    if (isNewerEra) {
      result.resultType = "complete";
      result._meta = { "io.modelcontextprotocol/serverInfo": SERVER_INFO };
      if (request.method !== "tools/call" && request.method !== "prompts/get") {
        Object.assign(result, { ttlMs: 60_000, cacheScope: "public" });
      }
    }
    return { id: request.id, result };
  } catch (refusal) {
    if (!(refusal instanceof RpcError)) throw refusal;
    return { id: request.id, error: refusal.error };
  }
}

function checkMeta(meta: Json): void {
  if (meta[VERSION] !== NEW) {
    const data = { supported: [NEW, OLD], requested: meta[VERSION] };
    throw new RpcError(-32022, "unsupported protocol version", data);
  }
  if (!isObject(meta[CAPABILITIES])) throw new RpcError(-32602, "_meta lacks clientCapabilities");
}

async function answer(request: Json, isNewerEra: boolean): Promise<Json> {
  const params = asObject(request.params);
  const capabilities = { tools: {}, resources: {}, prompts: {} };
  if (typeof request.method !== "string") throw new RpcError(-32600, "a request has a method");
  if (["tools/list", "prompts/list"].includes(request.method) && "cursor" in params) {
    throw new RpcError(-32602, "this list has one page");
  }
  switch (request.method) {
    case "ping":
      return {};
    case "initialize":
      return { protocolVersion: OLD, capabilities, serverInfo: SERVER_INFO };
    case "server/discover":
      return { supportedVersions: [NEW, OLD], capabilities };
    case "tools/list":
      return { tools: tools() };
    case "tools/call":
      return call(request.id, params);
    case "resources/list":
      return listTables(params);
    case "resources/read":
      return readTable(params, isNewerEra);
    case "prompts/list":
      return { prompts: [QUIZ] };
    case "prompts/get":
      return quiz(params);
    default:
      throw new RpcError(-32601, "no such method");
  }
}

/** The schema of an object that has a number under each of these names. */
function numbers(...names: string[]): Json {
  const number = { type: "integer", minimum: 0, maximum: MAX_NUMBER };
  const properties = Object.fromEntries(names.map((name) => [name, number]));
  return { type: "object", properties, required: names };
}

function tools(): Json[] {
  return [
    {
      name: "multiply",
      description: "Multiply two whole numbers, exactly.",
      inputSchema: numbers("a", "b"),
    },
    {
      name: "divide",
      description: "Divide a by b, and give the quotient and the remainder.",
      inputSchema: numbers("a", "b"),
      outputSchema: numbers("quotient", "remainder"),
      annotations: { readOnlyHint: true },
    },
    {
      name: "count",
      description: "Count up to a number, ten numbers a second.",
      inputSchema: numbers("to"),
    },
  ];
}

/** An unknown tool gets a JSON-RPC error. A bad argument gets a result, which the model can read. */
async function call(id: unknown, params: Json): Promise<Json> {
  const given = asObject(params.arguments);
  try {
    switch (params.name) {
      case "multiply":
        return text(readNumber(given, "a") * readNumber(given, "b"));
      case "divide":
        return divide(readNumber(given, "a"), readNumber(given, "b"));
      case "count":
        return await count(readNumber(given, "to"), id, asObject(params._meta).progressToken);
      default:
        throw new RpcError(-32602, "no such tool");
    }
  } catch (reason) {
    if (!(reason instanceof ToolError)) throw reason;
    return { ...text(reason.message), isError: true };
  }
}

function text(value: string | number): Json {
  return { content: [{ type: "text", text: String(value) }] };
}

function readNumber(given: Json, name: string): number {
  const value = given[name];
  if (typeof value !== "number" || !Number.isInteger(value) || value < 0 || value > MAX_NUMBER) {
    throw new ToolError(`\`${name}\` must be a whole number from 0 to ${MAX_NUMBER}`);
  }
  return value;
}

function divide(a: number, b: number): Json {
  if (b === 0) throw new ToolError("nothing can be divided by 0");
  const parts = { quotient: Math.floor(a / b), remainder: a % b };
  return { ...text(JSON.stringify(parts)), structuredContent: parts };
}

async function count(total: number, id: unknown, progressToken: unknown): Promise<Json> {
  for (const progress of upTo(total)) {
    await sleep(100);
    if (!wanted.has(id)) break;
    if (progressToken !== undefined && progressToken !== null) {
      send({ method: "notifications/progress", params: { progressToken, progress, total } });
    }
  }
  return text(total);
}

function uri(table: number): string {
  return `abacus://tables/${table}`;
}

/** A cursor is the number of the first table on its page. */
function listTables(params: Json): Json {
  const first = "cursor" in params ? TABLES.find((table) => String(table) === params.cursor) : 1;
  if (first === undefined) throw new RpcError(-32602, "that cursor is not from this server");
  const following = first + PAGE_SIZE;
  const tables = TABLES.filter((table) => first <= table && table < following);
  const resources = tables.map((table) => ({ uri: uri(table), name: `The ${table} times table` }));
  return following > TABLES.length ? { resources } : { resources, nextCursor: String(following) };
}

function readTable(params: Json, isNewerEra: boolean): Json {
  const table = TABLES.find((table) => uri(table) === params.uri);
  if (table === undefined) throw new RpcError(isNewerEra ? -32602 : -32002, "no such resource");
  const multiples = upTo(10).map((times) => times * table);
  return { contents: [{ uri: params.uri, mimeType: "text/plain", text: multiples.join(" ") }] };
}

function quiz(params: Json): Json {
  if (params.name !== "quiz") throw new RpcError(-32602, "no such prompt");
  const topic = asObject(params.arguments).topic;
  if (typeof topic !== "string") throw new RpcError(-32602, "quiz needs a topic");
  const words = `Ask me five questions on ${topic}, one at a time.`;
  return { messages: [{ role: "user", content: { type: "text", text: words } }] };
}
// STARTER
// async function main(): Promise<void> {
//   throw new Error("not implemented");
// }
// END

await main();
