// Abacus on the web. `notebooks/remote.md` has the stages.
// Node runs this file by removing its types, so it can't have an `enum`.

import * as rpc from "./rpc.ts";
import * as settings from "./settings.ts";
import * as tallies from "./tallies.ts";
import { type Exchange, serve } from "./web.ts";
// ANSWER
import { CAPABILITIES_KEY, type Json, part, RpcError, VERSION_KEY } from "./rpc.ts";
import { createHmac, createPublicKey, type JsonWebKey, randomUUID, timingSafeEqual, verify } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const METADATA_PATH = "/.well-known/oauth-protected-resource/mcp";
const READ = "abacus:read";
const WRITE = "abacus:write";
const LEEWAY_SECONDS = 60;
const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
const TASKS_FILE = "tasks.jsonl";
const TASK_METHODS = ["tasks/get", "tasks/update", "tasks/cancel"];
const CAPABILITIES = { tools: {}, resources: { listChanged: true }, extensions: { [TASKS_EXTENSION]: {} } };
/** The key of `params` that the header Mcp-Name repeats, for each method that has one. */
const NAME_KEYS = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
  ...TASK_METHODS.map((method) => [method, "taskId"] as const),
]);

/** A request, and the user who sent it. */
type Call = { user: string; request: Json; method: string; params: Json; args: Json; meta: Json };

function isTool(call: Call, ...names: unknown[]): boolean {
  return call.method === "tools/call" && names.includes(call.params.name);
}

async function handle(exchange: Exchange): Promise<void> {
  if (!isForUs(exchange)) return exchange.reply(403);
  if (exchange.path === "/mcp") {
    return exchange.method === "POST" ? post(exchange) : exchange.reply(405, undefined, { Allow: "POST" });
  }
  if (exchange.method === "GET" && exchange.path === METADATA_PATH && settings.ISSUER) {
    return exchange.reply(200, metadata());
  }
  exchange.reply(404);
}

/** Whether the request is addressed to us, and does not come from another site's page. */
function isForUs(exchange: Exchange): boolean {
  const local = [`127.0.0.1:${settings.PORT}`, `localhost:${settings.PORT}`];
  const hosts = [settings.HOST, ...local];
  const origins = [undefined, settings.ORIGIN, ...local.map((host) => `http://${host}`)];
  return hosts.includes(exchange.header("Host") ?? "") && origins.includes(exchange.header("Origin"));
}

async function post(exchange: Exchange): Promise<void> {
  let id: unknown = null;
  try {
    const grant = await authenticate(exchange);
    const call = parse(grant.user, exchange.body);
    requireScopes(call, grant);
    if (!("id" in call.request)) return exchange.reply(202);
    id = call.request.id;
    rpc.requireMeta(call.request);
    requireHeaders(exchange, call);
    rpc.requireVersion(call.request);
    await dispatch(exchange, call);
  } catch (error) {
    if (error instanceof Challenge) exchange.reply(error.status, undefined, { "WWW-Authenticate": error.message });
    else if (error instanceof RpcError) exchange.reply(error.code === -32601 ? 404 : 400, rpc.reply(id, error));
    else throw error;
  }
}

function parse(user: string, body: string): Call {
  let request: Json;
  try {
    request = part(JSON.parse(body));
  } catch {
    throw new RpcError(-32700, "the body is not JSON");
  }
  const method = request.method;
  if (typeof method !== "string") throw new RpcError(-32600, "the body must be one request or notification");
  const params = part(request, "params");
  return { user, request, method, params, args: part(params, "arguments"), meta: part(params, "_meta") };
}

function requireHeaders(exchange: Exchange, call: Call): void {
  const mirrored: Json = { "MCP-Protocol-Version": call.meta[VERSION_KEY], "Mcp-Method": call.method };
  const nameKey = NAME_KEYS.get(call.method);
  if (nameKey) mirrored["Mcp-Name"] = call.params[nameKey];
  for (const [header, inBody] of Object.entries(mirrored)) {
    const sent = header === "Mcp-Name" ? decoded(exchange.header(header)) : exchange.header(header);
    if (sent !== inBody) throw new RpcError(-32020, `${header} must agree with the body`);
  }
}

function decoded(value: string | undefined): string | undefined {
  const encoded = value?.match(/^=\?base64\?(.*)\?=$/)?.[1];
  if (encoded === undefined) return value;
  // Node skips whatever is not Base64, so we check that nothing was skipped.
  const bytes = Buffer.from(encoded, "base64");
  return bytes.toString("base64") === encoded ? bytes.toString() : undefined;
}

/** Chooses between a stream and plain JSON. */
async function dispatch(exchange: Exchange, call: Call): Promise<void> {
  if (call.method === "subscriptions/listen") return listen(exchange, call);
  if (isTool(call, "count") && "progressToken" in call.meta && !hasTasks(call)) return countAloud(exchange, call);
  exchange.reply(200, rpc.reply(call.request.id, await answer(call)));
}

async function answer(call: Call): Promise<Json> {
  if (call.method === "server/discover") return rpc.discovery(CAPABILITIES);
  if (TASK_METHODS.includes(call.method)) return manageTask(call);
  if (isTool(call, "count") && hasTasks(call)) return startTask(call);
  if (isTool(call, "reset", "erase")) return askFirst(call);
  return tallies.answer(call.user, call.request);
}

// Streams: stages 4 and 7.

function startStream(exchange: Exchange): void {
  exchange.start({ "Content-Type": "text/event-stream", "Cache-Control": "no-cache", "X-Accel-Buffering": "no" });
}

/** Returns false if the client has closed the stream. */
function sendEvent(exchange: Exchange, message: Json): boolean {
  return exchange.write(`data: ${JSON.stringify(message)}\n\n`);
}

async function countAloud(exchange: Exchange, call: Call): Promise<void> {
  startStream(exchange);
  const result = await tallies.count(call.user, call.args, (progress) => {
    const params = { progressToken: call.meta.progressToken, progress, total: call.args.to };
    return sendEvent(exchange, rpc.notification("notifications/progress", params));
  });
  sendEvent(exchange, rpc.reply(call.request.id, result));
}

/** Watches the data folder, so that it also sees the changes that another copy makes. */
async function listen(exchange: Exchange, call: Call): Promise<void> {
  const _meta = { "io.modelcontextprotocol/subscriptionId": call.request.id };
  const notify = (method: string, params: Json): boolean =>
    sendEvent(exchange, rpc.notification(method, { _meta, ...params }));
  const names = (): string => [...tallies.totals(call.user).keys()].sort().join();
  const isWanted = part(call.params, "notifications").resourcesListChanged === true;
  const notifications = isWanted ? { resourcesListChanged: true } : {};
  // The first look comes before the acknowledgement, or a change between them would be missed.
  let known = names();
  startStream(exchange);
  let isOpen = notify("notifications/subscriptions/acknowledged", { notifications });
  let lastComment = Date.now();
  while (isOpen) {
    await sleep(50);
    const present = names();
    if (isWanted && present !== known) {
      isOpen = notify("notifications/resources/list_changed", {});
    } else if (Date.now() - lastComment >= 2000) {
      // A write shows whether the client has gone.
      isOpen = exchange.write(":\n\n");
      lastComment = Date.now();
    }
    known = present;
  }
}

// Asking: stages 5 and 6.

async function askFirst(call: Call): Promise<Json> {
  const modes = part(call.meta, CAPABILITIES_KEY).elicitation;
  if (!rpc.isObject(modes) || (Object.keys(modes).length > 0 && !("form" in modes))) {
    throw missingCapability({ elicitation: { form: {} } });
  }
  if (!("requestState" in call.params)) return question(call);
  const state = call.params.requestState;
  requireState(call, typeof state === "string" ? state : "");
  const response = part(call.params, "inputResponses", "sure");
  if (response.action === "accept" && part(response, "content").confirm === true) {
    return tallies.answer(call.user, call.request);
  }
  const hasAnswered = ["accept", "decline", "cancel"].some((action) => response.action === action);
  return hasAnswered ? rpc.text("The user chose to keep it.") : question(call);
}

function missingCapability(requiredCapabilities: Json): RpcError {
  return new RpcError(-32021, "the client lacks a capability", { requiredCapabilities });
}

function question(call: Call): Json {
  const form = {
    mode: "form",
    message: `Really ${call.params.name} the tally ${JSON.stringify(call.args.name)}?`,
    requestedSchema: { type: "object", properties: { confirm: { type: "boolean" } }, required: ["confirm"] },
  };
  return {
    resultType: "input_required",
    inputRequests: { sure: { method: "elicitation/create", params: form } },
    requestState: stateFor(call, String(Date.now() + settings.STATE_SECONDS * 1000)),
  };
}

/** Signs who is asked, about what, and until when. The retry repeats the first two. */
function stateFor(call: Call, expiry: string): string {
  const signed = JSON.stringify([call.user, call.method, call.params.name, call.args.name, expiry]);
  return `${expiry}.${createHmac("sha256", settings.SECRET).update(signed).digest("hex")}`;
}

function requireState(call: Call, state: string): void {
  const expiry = state.split(".")[0];
  const given = Buffer.from(state);
  const expected = Buffer.from(stateFor(call, expiry));
  const isOurs = given.length === expected.length && timingSafeEqual(given, expected);
  if (!isOurs || Date.now() >= Number(expiry)) throw new RpcError(-32602, "this requestState is not valid. Call again");
}

// Tokens: stages 8 to 10.

/** Whom a token stands for, and what it allows. */
type Grant = { user: string; scopes: string[] };

/** A refusal that tells the client how to get a token that will do. Its message is the header's value. */
class Challenge extends Error {
  status: number;

  constructor(status: number, error?: string, scopes: string[] = [READ]) {
    const start = `Bearer resource_metadata="${settings.ORIGIN}${METADATA_PATH}", scope="${scopes.join(" ")}"`;
    super(error ? `${start}, error="${error}"` : start);
    this.status = status;
  }
}

function metadata(): Json {
  return { resource: settings.URL, authorization_servers: [settings.ISSUER], scopes_supported: [READ] };
}

async function authenticate(exchange: Exchange): Promise<Grant> {
  if (!settings.ISSUER) return { user: "local", scopes: [READ, WRITE] };
  const token = exchange.header("Authorization")?.match(/^Bearer +(.+)$/i)?.[1];
  if (!token) throw new Challenge(401);
  const { iss, aud, exp, nbf = 0, sub, scope } = signedClaims(token, await issuerKeys(settings.ISSUER));
  const now = Date.now() / 1000;
  const isInDate = Number(nbf) - LEEWAY_SECONDS <= now && now < Number(exp) + LEEWAY_SECONDS;
  if (iss !== settings.ISSUER || ![aud].flat().includes(settings.URL) || !isInDate || typeof sub !== "string") {
    throw new Challenge(401, "invalid_token");
  }
  return { user: sub, scopes: typeof scope === "string" ? scope.split(" ") : [] };
}

/** Returns the token's claims, or none unless one of these keys has signed them with ES256. */
function signedClaims(token: string, keys: JsonWebKey[]): Json {
  const read = (encoded: string): Json => part(JSON.parse(Buffer.from(encoded, "base64url").toString()));
  const [header, claims, signature, ...more] = token.split(".");
  try {
    const { alg, kid } = read(header);
    const jwk = keys.find((key) => key.kid === kid && key.crv === "P-256");
    if (alg !== "ES256" || !jwk || more.length > 0) return {};
    const key = { key: createPublicKey({ key: jwk, format: "jwk" }), dsaEncoding: "ieee-p1363" } as const;
    const isSigned = verify("sha256", Buffer.from(`${header}.${claims}`), key, Buffer.from(signature, "base64url"));
    return isSigned ? read(claims) : {};
  } catch {
    return {};
  }
}

let kept: { keys: JsonWebKey[]; until: number } | undefined;

/** The keys are kept for a minute, since an issuer may replace them. */
async function issuerKeys(issuer: string): Promise<JsonWebKey[]> {
  if (!kept || Date.now() > kept.until) {
    const get = async (url: unknown): Promise<Json> => part(await (await fetch(String(url))).json());
    const about = await get(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`);
    kept = { keys: (await get(about.jwks_uri)).keys as JsonWebKey[], until: Date.now() + 60_000 };
  }
  return kept.keys;
}

function requireScopes(call: Call, grant: Grant): void {
  const needed = isTool(call, "add", "count", "reset", "erase") ? [READ, WRITE] : [READ];
  if (!needed.every((scope) => grant.scopes.includes(scope))) throw new Challenge(403, "insufficient_scope", needed);
}

// The stretch task.

function hasTasks(call: Call): boolean {
  return TASKS_EXTENSION in part(call.meta, CAPABILITIES_KEY, "extensions");
}

function startTask({ user, args }: Call): Json {
  const id = randomUUID();
  noteTask(user, id, { status: "working" });
  tallies
    .count(user, args, () => findTask(user, id).status === "working")
    .then((result) => noteTask(user, id, { status: "completed", result }))
    .catch(console.error);
  return { ...findTask(user, id), resultType: "task" };
}

function manageTask(call: Call): Json {
  if (!hasTasks(call)) throw missingCapability({ extensions: { [TASKS_EXTENSION]: {} } });
  const task = findTask(call.user, call.params.taskId);
  if (call.method === "tasks/cancel") noteTask(call.user, task.taskId, { status: "cancelled" });
  return rpc.complete(call.method === "tasks/get" ? task : {});
}

function noteTask(owner: string, id: unknown, state: Json): void {
  tallies.append(TASKS_FILE, { owner, id, state: { ...state, lastUpdatedAt: new Date().toISOString() } });
}

/** A task's first record starts it, and its second ends it. Any later record came too late. */
function findTask(user: string, taskId: unknown): Json {
  const own = tallies.records(TASKS_FILE).filter((record) => record.owner === user && record.id === taskId);
  const [first, second] = own.map((record) => part(record, "state"));
  if (!first) throw new RpcError(-32602, "no such task");
  return { ...(second ?? first), taskId, createdAt: first.lastUpdatedAt, ttlMs: null, pollIntervalMs: 100 };
}
// STARTER
// import type { Json } from "./rpc.ts";
//
// /** Answers one HTTP request. Several may be under way at once. */
// async function handle(exchange: Exchange): Promise<void> {
//   throw new Error(`not implemented: ${exchange.method} ${exchange.path}`);
// }
//
// /** Returns the result of one JSON-RPC request, or throws an `rpc.RpcError`. Until stage 10, `user` is "local". */
// export async function answer(user: string, request: Json): Promise<Json> {
//   rpc.requireMeta(request);
//   rpc.requireVersion(request);
//   if (request.method === "server/discover") return rpc.discovery({ tools: {}, resources: {} });
//   return tallies.answer(user, request);
// }
// END

serve(settings.PORT, handle);
