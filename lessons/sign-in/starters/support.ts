// The parts of the client that are not the lesson. You may change any of them.

import { once } from "node:events";
import { createServer } from "node:http";

/** A JSON object. Nothing is known about its values until you have checked them. */
export type Json = Record<string, unknown>;

/** Throw this to end a call. Its message becomes the call's `error` line. */
export class Failed extends Error {}

/** The program's argument and its environment. */
export interface Settings {
  url: string;
  redirectUri: string;
  clientMetadataUrl: string | undefined;
  registeredClients: Record<string, { client_id: string; client_secret?: string } | undefined>;
}

export function readSettings(): Settings {
  if (process.argv.length !== 3) throw new Error("give URL, or `document`");
  return {
    url: process.argv[2],
    redirectUri: process.env.REDIRECT_URI ?? "http://127.0.0.1:8765/callback",
    clientMetadataUrl: process.env.CLIENT_METADATA_URL,
    registeredClients: JSON.parse(process.env.REGISTERED_CLIENTS ?? "{}"),
  };
}

/** The value if it is a JSON object, and otherwise an empty one. */
export function asObject(value: unknown): Json {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Json) : {};
}

/** Parses a JSON object. Text that is not JSON ends the call. */
export function parseObject(text: string, what: string): Json {
  try {
    return asObject(JSON.parse(text));
  } catch {
    throw new Failed(`${what} is not JSON`);
  }
}

/** Yields each line as it arrives. The "\n" is removed, but a "\r" before it is not. */
export async function* linesOf(stream: AsyncIterable<Uint8Array> | null): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unfinished = "";
  try {
    for await (const chunk of stream ?? []) {
      const lines = (unfinished + decoder.decode(chunk, { stream: true })).split("\n");
      unfinished = lines.pop() ?? "";
      yield* lines;
    }
  } catch (reason) {
    throw new Failed(`the connection broke: ${reason}`);
  }
  if (unfinished) yield unfinished;
}

const input = linesOf(process.stdin);

async function readLine(): Promise<string> {
  for (let line = await input.next(); !line.done; line = await input.next()) {
    if (line.value.trim()) return line.value;
  }
  return "";
}

/** Gives each call on stdin to `call`, and prints the text of its result, or else its error. */
export async function runCalls(call: (name: string, given: Json) => Promise<Json>): Promise<void> {
  for (let line = await readLine(); line; line = await readLine()) {
    try {
      const typed = parseObject(line, "the call");
      if (typeof typed.name !== "string") throw new Failed("type a call as JSON, with a `name` and `arguments`");
      say("result", textOf(await call(typed.name, asObject(typed.arguments))));
    } catch (reason) {
      if (!(reason instanceof Failed)) throw reason;
      say("error", reason.message);
    }
  }
}

function textOf({ content, isError }: Json): string {
  if (!Array.isArray(content)) throw new Failed("the result has no content");
  const text = content.flatMap((piece) => asObject(piece).text ?? []).join("\n");
  if (isError === true) throw new Failed(`the tool failed: ${text}`);
  return text;
}

/** Prints one line for the user, such as `{"progress":2}`. */
export function say(key: string, value: unknown): void {
  console.log(JSON.stringify({ [key]: value }));
}

/** Puts a server's question to the user, and returns their answer. */
export async function ask(params: unknown): Promise<Json> {
  say("ask", params);
  return parseObject(await readLine(), "the user's answer");
}

export function get(url: string): Promise<Response> {
  return send(url, {});
}

export function post(url: string, headers: Record<string, string>, body: string): Promise<Response> {
  return send(url, { method: "POST", headers, body });
}

/** Gives a response of any status. Read it with `jsonOf(response)` or `linesOf(response.body)`. */
async function send(url: string, options: RequestInit): Promise<Response> {
  try {
    // Redirects are left to the library for now. Stage 11 comes back to them.
    return await fetch(url, options);
  } catch (reason) {
    throw new Failed(`cannot reach ${url}: ${(reason as Error).cause ?? reason}`);
  }
}

/** Reads the whole body as a JSON object. */
export async function jsonOf(response: Response): Promise<Json> {
  const text = await response.text().catch(() => "");
  return parseObject(text, `the answer, with the status ${response.status},`);
}

/** The parameters of the `Bearer` challenge in a `WWW-Authenticate` header, by lower-case name. */
export function bearerChallenge(header: string | null): Map<string, string> {
  const parameters = new Map<string, string>();
  const wordAndValue = /([^\s,=]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;
  let isBearer = false;
  for (const [, word, hasValue, quoted, bare] of (header ?? "").matchAll(wordAndValue)) {
    if (!hasValue) isBearer = word.toLowerCase() === "bearer";
    else if (isBearer) parameters.set(word.toLowerCase(), bare ?? quoted.replace(/\\(.)/g, "$1"));
  }
  return parameters;
}

/**
 * Asks the user to open `address`, and waits until their browser comes to `redirectUri`. Returns
 * the parameters that it brings, none of which has been checked.
 */
export async function openInBrowser(address: string, redirectUri: string): Promise<URLSearchParams> {
  const own = new URL(redirectUri);
  const listener = createServer().listen(Number(own.port || 80), "127.0.0.1");
  await once(listener, "listening").catch((reason) => {
    throw new Failed(`cannot listen at ${redirectUri}: ${reason}`);
  });
  say("open", address);
  const redirect = await new Promise<URLSearchParams>((resolve) => {
    listener.on("request", (request, response) => {
      const url = URL.parse(request.url ?? "", redirectUri);
      // A browser also asks for an icon.
      if (url?.pathname !== own.pathname) response.writeHead(404).end();
      else response.on("close", () => resolve(url.searchParams)).end("You can close this tab.");
    });
  });
  listener.close().closeAllConnections();
  return redirect;
}
