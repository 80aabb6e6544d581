// An MCP client that signs in: `sign_in.ts URL`. `notebooks/sign-in.md` has the stages.
// Node runs this file by removing its types, so it can't have an `enum`.

import * as support from "./support.ts";
import type { Json, Settings } from "./support.ts";
// ANSWER
import { Failed, asObject } from "./support.ts";
import { createHash, randomBytes } from "node:crypto";

const VERSION = "2026-07-28";
const UNSUPPORTED_VERSION = -32022;
const MAX_NEW_TOKENS = 3;
const MAX_ROUNDS = 10;
const MAX_PAGES = 100;

type Fields = Record<string, string>;

/** What one sign-in gave. It is of no use with any other issuer. */
interface Grant {
  issuer: string;
  /** The scopes that were asked for, which may be more than the user agreed to. */
  scopes: Set<string>;
  accessToken: string;
  refreshToken: unknown;
}

/** An authorization server whose metadata has been checked, and what this client is to tell it. */
interface Issuer {
  name: string;
  metadata: Json;
  authorizationEndpoint: string;
  tokenEndpoint: string;
  resource: string;
  defaultScopes: string[];
  clientId: string;
  clientSecret: string | undefined;
}

class Client {
  settings: Settings;
  lastId = 0;
  grant: Grant | undefined;
  /** How many tokens the present call has asked for. */
  newTokens = 0;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  /** Calls a tool, and returns its result. */
  async call(name: string, given: Json): Promise<Json> {
    this.newTokens = 0;
    const headers = mirroredArguments(await this.inputSchema(name), given);
    headers["Mcp-Name"] = headerValue(name);
    let params: Json = { name, arguments: given };
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const result = await this.request("tools/call", params, headers);
      if (result.resultType !== "input_required") return result;
      // A key whose value is undefined is left out of the JSON.
      const inputResponses = result.inputRequests && (await answersTo(asObject(result.inputRequests)));
      params = { name, arguments: given, inputResponses, requestState: result.requestState };
    }
    throw new Failed("the server never stops asking");
  }

  /** The tool's `inputSchema`, which is empty if the server does not list the tool. */
  async inputSchema(name: string): Promise<Json> {
    let params: Json = {};
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const { tools, nextCursor } = await this.request("tools/list", params, {});
      const tool = asArray(tools).map(asObject).find((own) => own.name === name);
      if (tool || typeof nextCursor !== "string") return asObject(tool?.inputSchema);
      params = { cursor: nextCursor };
    }
    throw new Failed("the server's list never ends");
  }

  /** Sends a request until the server lets it in, and returns its result. */
  async request(method: string, params: Json, headers: Fields): Promise<Json> {
    let mayRepeatVersion = true;
    for (;;) {
      const response = await this.post(method, params, headers);
      const challenge = support.bearerChallenge(response.headers.get("WWW-Authenticate"));
      const lacksScope = challenge.get("error") === "insufficient_scope";
      if (response.status === 401 || (response.status === 403 && lacksScope)) {
        await this.getToken(challenge, response.status === 401);
        continue;
      }
      const reply = await readReply(response, this.lastId);
      if (reply.result) return asObject(reply.result);
      const { code, data } = asObject(reply.error);
      const offersOurs = code === UNSUPPORTED_VERSION && asArray(asObject(data).supported).includes(VERSION);
      if (!mayRepeatVersion || !offersOurs) throw new Failed(`${method} failed: ${JSON.stringify(reply.error)}`);
      mayRepeatVersion = false;
    }
  }

  post(method: string, params: Json, moreHeaders: Fields): Promise<Response> {
    const id = ++this.lastId;
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": VERSION,
      "io.modelcontextprotocol/clientInfo": { name: "my-sign-in", version: "0.1.0" },
      "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
      progressToken: id,
    };
    const headers: Fields = {
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
      "MCP-Protocol-Version": VERSION,
      "Mcp-Method": method,
      ...moreHeaders,
    };
    if (this.grant) headers.Authorization = `Bearer ${this.grant.accessToken}`;
    const body = { jsonrpc: "2.0", id, method, params: { ...params, _meta } };
    return support.post(this.settings.url, headers, JSON.stringify(body));
  }

  /** Answers a challenge with a new token. The user is troubled only if a refresh cannot give one. */
  async getToken(challenge: Map<string, string>, mayRefresh: boolean): Promise<void> {
    if (++this.newTokens > MAX_NEW_TOKENS) throw new Failed("the server refuses every token");
    // The server may have changed its issuer, so both documents are read each time.
    const issuer = await discover(this.settings, challenge);
    if (this.grant?.issuer !== issuer.name) this.grant = undefined;
    if (this.grant && mayRefresh && (await refresh(issuer, this.grant))) return;
    const needed = challenge.get("scope")?.split(" ").filter(Boolean) ?? issuer.defaultScopes;
    const scopes = new Set([...(this.grant?.scopes ?? []), ...needed]);
    if (scopes.size > 0 && asArray(issuer.metadata.scopes_supported).includes("offline_access")) {
      scopes.add("offline_access");
    }
    this.grant = await signIn(issuer, scopes, this.settings.redirectUri);
  }
}

/** Reads the reply to request `id`, from a JSON body or from an event stream. */
async function readReply(response: Response, id: number): Promise<Json> {
  const contentType = response.headers.get("Content-Type")?.toLowerCase();
  if (!contentType?.startsWith("text/event-stream")) return support.jsonOf(response);
  let data = "";
  for await (const line of support.linesOf(response.body)) {
    if (line.startsWith("data:")) {
      data += line.slice("data:".length) + "\n";
    } else if ((line === "" || line === "\r") && data.trim()) {
      const message = support.parseObject(data, "an event");
      data = "";
      if (message.method === "notifications/progress") support.say("progress", asObject(message.params).progress);
      else if (message.id === id) return message;
    }
  }
  throw new Failed("the stream ended before the reply");
}

async function answersTo(questions: Json): Promise<Json> {
  const answers = new Map<string, Json>();
  for (const [key, question] of Object.entries(questions)) {
    const { method, params } = asObject(question);
    if (method !== "elicitation/create") throw new Failed(`this client cannot answer ${method}`);
    answers.set(key, await support.ask(params));
  }
  return Object.fromEntries(answers);
}

/** Follows a challenge to the server's metadata, and from there to the issuer's. */
async function discover(settings: Settings, challenge: Map<string, string>): Promise<Issuer> {
  const server = new URL(settings.url);
  const named = challenge.get("resource_metadata");
  const about = await firstDocument(named === undefined ? resourceLocations(server) : [named]);
  const resource = text(about.resource, "resource");
  if (![settings.url, server.origin, `${server.origin}/`].includes(resource)) {
    throw new Failed(`the server's metadata is for ${resource}`);
  }

  const name = requireSafe(text(asArray(about.authorization_servers)[0], "issuer"));
  const metadata = await firstDocument(issuerLocations(new URL(name)));
  if (metadata.issuer !== name) throw new Failed(`the metadata of ${name} is another issuer's`);
  if (!asArray(metadata.code_challenge_methods_supported).includes("S256")) {
    throw new Failed(`${name} does not offer PKCE with S256`);
  }

  const registered = settings.registeredClients[name];
  const takesDocuments = metadata.client_id_metadata_document_supported === true;
  const clientId = registered?.client_id ?? (takesDocuments ? settings.clientMetadataUrl : undefined);
  if (clientId === undefined) throw new Failed(`this client is not registered with ${name}`);
  return {
    name,
    metadata,
    authorizationEndpoint: requireSafe(text(metadata.authorization_endpoint, "authorization_endpoint")),
    tokenEndpoint: requireSafe(text(metadata.token_endpoint, "token_endpoint")),
    resource,
    defaultScopes: asArray(about.scopes_supported).map(String),
    clientId,
    clientSecret: registered?.client_secret,
  };
}

function resourceLocations({ origin, pathname }: URL): string[] {
  const root = `${origin}/.well-known/oauth-protected-resource`;
  const path = pathname.replace(/\/$/, "");
  return path ? [root + path, root] : [root];
}

function issuerLocations({ origin, pathname }: URL): string[] {
  const path = pathname.replace(/\/$/, "");
  const locations = [
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
  ];
  if (path) locations.push(`${origin}${path}/.well-known/openid-configuration`);
  return locations;
}

async function firstDocument(locations: string[]): Promise<Json> {
  for (const location of locations) {
    const response = await support.get(requireSafe(location));
    if (response.status === 200) return support.jsonOf(response);
  }
  throw new Failed(`there is no metadata at ${locations.join(" or ")}`);
}

/** Allows HTTPS, and plain HTTP only to this machine. */
function requireSafe(address: string): string {
  const url = URL.parse(address);
  const isLoopback = ["127.0.0.1", "localhost", "[::1]"].includes(url?.hostname ?? "");
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback)) return address;
  throw new Failed(`${address} is not a safe address`);
}

/** Sends the user to sign in, and exchanges the code that their browser brings back. */
async function signIn(issuer: Issuer, scopes: Set<string>, redirectUri: string): Promise<Grant> {
  const state = randomBytes(32).toString("base64url");
  const verifier = randomBytes(32).toString("base64url");
  const query: Fields = {
    response_type: "code",
    client_id: issuer.clientId,
    redirect_uri: redirectUri,
    state,
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
    resource: issuer.resource,
  };
  if (scopes.size > 0) query.scope = [...scopes].join(" ");
  // Without this, an OpenID provider ignores that scope.
  if (scopes.has("offline_access")) query.prompt = "consent";
  const address = new URL(issuer.authorizationEndpoint);
  for (const [name, value] of Object.entries(query)) address.searchParams.set(name, value);

  const redirect = await support.openInBrowser(address.href, redirectUri);
  const tokens = await requestTokens(issuer, {
    grant_type: "authorization_code",
    code: codeIn(redirect, issuer, state),
    code_verifier: verifier,
    redirect_uri: redirectUri,
  });
  const accessToken = text(tokens.access_token, "access_token");
  return { issuer: issuer.name, scopes, accessToken, refreshToken: tokens.refresh_token };
}

/** Nothing in a redirect is believed, not even an error, until `state` and `iss` are right. */
function codeIn(redirect: URLSearchParams, issuer: Issuer, state: string): string {
  if (redirect.get("state") !== state) throw new Failed("the redirect is not for this sign-in");
  const isPromised = issuer.metadata.authorization_response_iss_parameter_supported === true;
  if ((redirect.has("iss") || isPromised) && redirect.get("iss") !== issuer.name) {
    throw new Failed(`the redirect is not from ${issuer.name}`);
  }
  if (redirect.has("error")) throw new Failed(`the sign-in failed: ${redirect.get("error")}`);
  return text(redirect.get("code"), "code");
}

/** Returns whether the grant now has a new access token. */
async function refresh(issuer: Issuer, grant: Grant): Promise<boolean> {
  if (typeof grant.refreshToken !== "string") return false;
  try {
    const tokens = await requestTokens(issuer, { grant_type: "refresh_token", refresh_token: grant.refreshToken });
    grant.accessToken = text(tokens.access_token, "access_token");
    grant.refreshToken = tokens.refresh_token ?? grant.refreshToken;
    return true;
  } catch (reason) {
    if (reason instanceof Failed) return false;
    throw reason;
  }
}

/** Adds the resource and the client's identity to `fields`, and posts them to the token endpoint. */
async function requestTokens(issuer: Issuer, fields: Fields): Promise<Json> {
  const { clientId, clientSecret } = issuer;
  const headers: Fields = { "Content-Type": "application/x-www-form-urlencoded" };
  const form = new URLSearchParams({ ...fields, resource: issuer.resource });
  const methods = asArray(issuer.metadata.token_endpoint_auth_methods_supported ?? ["client_secret_basic"]);
  if (clientSecret && methods.includes("client_secret_basic")) {
    headers.Authorization = `Basic ${btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`)}`;
  } else {
    form.set("client_id", clientId);
    if (clientSecret && methods.includes("client_secret_post")) form.set("client_secret", clientSecret);
  }
  const response = await support.post(issuer.tokenEndpoint, headers, form.toString());
  const tokens = await support.jsonOf(response);
  if (response.status !== 200) throw new Failed(`the issuer gave no token: ${tokens.error}`);
  return tokens;
}

/** The `Mcp-Param-` headers that a tool's schema asks for. A tool that asks wrongly is refused. */
function mirroredArguments(schema: Json, given: Json): Fields {
  const marked = [...markedProperties(schema, given)];
  if (marked.length !== countMarks(schema)) throw new Failed("the tool has an x-mcp-header that is not on a property");
  const names = new Set<string>();
  const headers: Fields = {};
  for (const [property, value] of marked) {
    const name = property["x-mcp-header"];
    const isName = typeof name === "string" && /^[\w!#$%&'*+.^`|~-]+$/.test(name);
    const isSimple = ["string", "integer", "boolean"].some((type) => property.type === type);
    if (!isName || !isSimple || names.has(name.toLowerCase())) {
      throw new Failed(`the tool's x-mcp-header ${JSON.stringify(name)} is not allowed`);
    }
    names.add(name.toLowerCase());
    if (value !== undefined && value !== null) headers[`Mcp-Param-${name}`] = headerValue(String(value));
  }
  return headers;
}

/** Yields each property that has an `x-mcp-header`, at any depth, with its argument. */
function* markedProperties(schema: Json, given: Json): Generator<[Json, unknown]> {
  for (const [key, rules] of Object.entries(asObject(schema.properties))) {
    const property = asObject(rules);
    if ("x-mcp-header" in property) yield [property, given[key]];
    yield* markedProperties(property, asObject(given[key]));
  }
}

function countMarks(schema: unknown): number {
  if (typeof schema !== "object" || schema === null) return 0;
  const own = "x-mcp-header" in schema ? 1 : 0;
  return Object.values(schema).reduce((sum: number, inner) => sum + countMarks(inner), own);
}

/** Puts the text in Base64 unless a header can carry it unchanged. */
function headerValue(value: string): string {
  const isPlain = /^[ -~]*$/.test(value) && value.trim() === value;
  const looksEncoded = value.startsWith("=?base64?") && value.endsWith("?=");
  return isPlain && !looksEncoded ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

function text(value: unknown, what: string): string {
  if (typeof value !== "string") throw new Failed(`a peer sent no ${what}`);
  return value;
}

function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The client ID metadata document. */
function clientDocument(settings: Settings): Json {
  return {
    client_id: settings.clientMetadataUrl,
    client_name: "My sign-in client",
    application_type: "native",
    redirect_uris: [settings.redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  };
}
// STARTER
//
// /** Whatever you keep from one call to the next goes in here. */
// class Client {
//   settings: Settings;
//
//   constructor(settings: Settings) {
//     this.settings = settings;
//   }
//
//   /**
//    * Calls a tool, and returns its result, which is the object that has `content`.
//    * To end the call with an `error` line, throw `new support.Failed("why")`.
//    */
//   async call(name: string, given: Json): Promise<Json> {
//     throw new Error(`not implemented: call ${name} with ${JSON.stringify(given)}`);
//   }
// }
//
// /** The client ID metadata document, which you write in stage 4. */
// function clientDocument(settings: Settings): Json {
//   throw new Error(`not implemented: describe the client at ${settings.redirectUri}`);
// }
// END

const settings = support.readSettings();
if (settings.url === "document") {
  console.log(JSON.stringify(clientDocument(settings)));
} else {
  const client = new Client(settings);
  await support.runCalls((name, given) => client.call(name, given));
}
