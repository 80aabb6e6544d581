// Abacus's tools and resources. They trust their caller: nothing here asks a question or checks a token.
// Every change is a line that is added to a file, so several copies can share one folder.

import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as rpc from "./rpc.ts";
import { type Json, RpcError } from "./rpc.ts";
import { DATA } from "./settings.ts";

const TALLIES = "tallies.jsonl";
const URI_START = "abacus://tallies/";
const NAME = { type: "string", pattern: "^[a-z]{1,30}$" };
const NUMBER = { type: "integer", minimum: 0, maximum: 1000 };
const TOOLS = [
  tool("multiply", ["a", "b"], "Multiply two whole numbers."),
  tool("add", ["name", "amount"], "Add to a tally, or start one."),
  tool("count", ["name", "to"], "Add to a tally slowly, by ones."),
  tool("reset", ["name"], "Set a tally back to 0."),
  tool("erase", ["name"], "Remove a tally for good."),
];

/** A sentence that tells the model what to change. It is sent in a result. */
class ToolError extends Error {}

/** Adds a record to a file in the data folder. One write keeps it apart from other writers' lines. */
export function append(file: string, record: Json): void {
  appendFileSync(join(DATA, file), JSON.stringify(record) + "\n");
}

/** Returns a file's records, oldest first. A line that is still being written is left out. */
export function records(file: string): Json[] {
  const path = join(DATA, file);
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

/** Returns the total of each of this user's tallies, by its name. */
export function totals(user: string): Map<string, number> {
  const found = new Map<string, number>();
  for (const record of records(TALLIES).filter((own) => own.user === user)) {
    const name = String(record.name);
    if (record.change === "erase") found.delete(name);
    else if (record.change === "reset") found.set(name, 0);
    else found.set(name, (found.get(name) ?? 0) + Number(record.amount));
  }
  return found;
}

/** Answers `tools/list`, `tools/call`, `resources/list` and `resources/read` for this user. */
export async function answer(user: string, request: Json): Promise<Json> {
  const method = request.method;
  const params = rpc.part(request, "params");
  if ((method === "tools/list" || method === "resources/list") && "cursor" in params) {
    throw new RpcError(-32602, "this list has one page");
  }
  if (method === "tools/list") return rpc.shared({ tools: TOOLS });
  if (method === "tools/call") return call(user, params.name, rpc.part(params, "arguments")).catch(refusal);
  if (method === "resources/list") {
    return personal({ resources: [...totals(user).keys()].map((name) => ({ uri: URI_START + name, name })) });
  }
  if (method === "resources/read") {
    const found = [...totals(user)].find(([name]) => params.uri === URI_START + name);
    if (!found) throw new RpcError(-32602, "no such resource", { uri: params.uri });
    return personal({ contents: [{ uri: params.uri, text: String(found[1]) }] });
  }
  throw new RpcError(-32601, "no such method");
}

/**
 * Runs the tool `count`, and returns its result.
 * It calls `goOn` after each number, and stops early if that returns false.
 */
export async function count(user: string, args: Json, goOn: (reached: number) => boolean): Promise<Json> {
  try {
    const name = tallyName(args);
    const to = wholeNumber(args, "to");
    for (let reached = 1; reached <= to; reached++) {
      await sleep(100);
      change(user, name, "add", 1);
      if (!goOn(reached)) return rpc.text(reached);
    }
    return rpc.text(to);
  } catch (error) {
    return refusal(error);
  }
}

async function call(user: string, toolName: unknown, args: Json): Promise<Json> {
  if (toolName === "multiply") return rpc.text(wholeNumber(args, "a") * wholeNumber(args, "b"));
  if (toolName === "count") return count(user, args, () => true);
  if (toolName === "add") {
    const name = tallyName(args);
    change(user, name, "add", wholeNumber(args, "amount"));
    return rpc.text(totals(user).get(name) ?? 0);
  }
  if (toolName === "reset" || toolName === "erase") {
    const name = tallyName(args);
    if (!totals(user).has(name)) throw new ToolError(`there is no tally called ${name}`);
    change(user, name, toolName, 0);
    return rpc.text("Done.");
  }
  throw new RpcError(-32602, "no such tool");
}

function change(user: string, name: string, kind: string, amount: number): void {
  append(TALLIES, { user, name, change: kind, amount });
}

function tallyName(args: Json): string {
  if (typeof args.name === "string" && new RegExp(NAME.pattern).test(args.name)) return args.name;
  throw new ToolError("`name` must be 1 to 30 letters from a to z");
}

function wholeNumber(args: Json, key: string): number {
  const value = args[key];
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= NUMBER.maximum) return value;
  throw new ToolError(`\`${key}\` must be a whole number, 0 to ${NUMBER.maximum}`);
}

function refusal(error: unknown): Json {
  if (error instanceof ToolError) return { ...rpc.text(error.message), isError: true };
  throw error;
}

/** Makes a final result that is for this user alone, and that may change at any time. */
function personal(result: Json): Json {
  return rpc.complete({ ...result, ttlMs: 0, cacheScope: "private" });
}

function tool(name: string, required: string[], description: string): Json {
  const properties = Object.fromEntries(required.map((key) => [key, key === "name" ? NAME : NUMBER]));
  const annotations = { readOnlyHint: name === "multiply", destructiveHint: name === "reset" || name === "erase" };
  return { name, description, inputSchema: { type: "object", properties, required }, annotations };
}
