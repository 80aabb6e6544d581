// The parts of MCP 2026-07-28 that are the same on every transport. The Server lesson teaches them.

/** A JSON object. Nothing is known about its values until you have checked them. */
export type Json = Record<string, unknown>;

export const REVISION = "2026-07-28";
export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
export const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";

/** A fault in the request itself, which the client gets as a JSON-RPC error. */
export class RpcError extends Error {
  code: number;
  data?: Json;

  constructor(code: number, message: string, data?: Json) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Follows the keys to an object. One that is missing, or is no object, counts as empty. */
export function part(value: unknown, ...keys: string[]): Json {
  for (const key of keys) value = isObject(value) ? value[key] : undefined;
  return isObject(value) ? value : {};
}

/** Makes the reply to the request that has this id. */
export function reply(id: unknown, answer: Json | RpcError): Json {
  if (!(answer instanceof RpcError)) return { jsonrpc: "2.0", id, result: answer };
  const { code, message, data } = answer;
  return { jsonrpc: "2.0", id, error: { code, message, data } };
}

export function notification(method: string, params: Json): Json {
  return { jsonrpc: "2.0", method, params };
}

/** Adds the fields that every final result has. */
export function complete(result: Json): Json {
  const _meta = { "io.modelcontextprotocol/serverInfo": { name: "abacus", version: "0.1.0" } };
  return { ...result, resultType: "complete", _meta };
}

/** Makes a final result that clients may keep for a minute, and share among their users. */
export function shared(result: Json): Json {
  return complete({ ...result, ttlMs: 60_000, cacheScope: "public" });
}

/** Makes a tool's result from one piece of text. */
export function text(value: string | number): Json {
  return complete({ content: [{ type: "text", text: String(value) }] });
}

/** Makes the result of `server/discover`. */
export function discovery(capabilities: Json): Json {
  return shared({ supportedVersions: [REVISION], capabilities });
}

/** Throws -32602 unless `_meta` has a version and the client's capabilities. */
export function requireMeta(request: Json): void {
  const meta = part(request, "params", "_meta");
  if (typeof meta[VERSION_KEY] !== "string" || !isObject(meta[CAPABILITIES_KEY])) {
    throw new RpcError(-32602, `in ${REVISION}, _meta has protocolVersion and clientCapabilities`);
  }
}

/** Throws -32022 unless the version in `_meta` is ours. */
export function requireVersion(request: Json): void {
  const requested = part(request, "params", "_meta")[VERSION_KEY];
  if (requested !== REVISION) {
    throw new RpcError(-32022, "unsupported protocol version", { supported: [REVISION], requested });
  }
}
