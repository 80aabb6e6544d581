// A small HTTP server that knows nothing of MCP.

import { createServer, type IncomingMessage, type ServerResponse } from "node:http";

const MAX_BODY_BYTES = 1 << 20;

type Headers = Record<string, string>;

/** One request, and the means to answer it. Call either `reply`, or `start` and then `write`. */
export class Exchange {
  /** HTTP's method, such as "POST". */
  method: string;
  /** The path, such as "/mcp", without any query. */
  path: string;
  body: string;
  #response: ServerResponse;

  constructor(response: ServerResponse, body: string) {
    this.method = response.req.method ?? "";
    this.path = (response.req.url ?? "").split("?")[0];
    this.body = body;
    this.#response = response;
  }

  /** Returns the value of a header. The case of its name doesn't matter. */
  header(name: string): string | undefined {
    return this.#response.req.headers[name.toLowerCase()]?.toString();
  }

  /** Sends a whole response, with a body of JSON or with none. */
  reply(status: number, body?: unknown, headers: Headers = {}): void {
    const type = body === undefined ? {} : { "Content-Type": "application/json" };
    this.#response.writeHead(status, { ...type, ...headers }).end(JSON.stringify(body));
  }

  /** Starts a response with the status 200. Its body ends when your handler returns. */
  start(headers: Headers): void {
    this.#response.writeHead(200, headers).flushHeaders();
  }

  /** Sends more of the body at once. Returns false if the client has gone. */
  write(text: string): boolean {
    if (this.#response.destroyed) return false;
    this.#response.write(text);
    return true;
  }
}

/** Listens on this machine alone, and calls `handle` for each request. */
export function serve(port: number, handle: (exchange: Exchange) => Promise<void>): void {
  const server = createServer(async (request, response) => {
    try {
      await handle(new Exchange(response, await readBody(request)));
      if (!response.headersSent) throw new Error("the handler returned, and had sent no response");
      response.end();
    } catch (error) {
      console.error(error);
      response.destroy();
    }
  });
  server.listen(port, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${port}`));
}

async function readBody(request: IncomingMessage): Promise<string> {
  let body = "";
  for await (const chunk of request.setEncoding("utf8")) {
    body += chunk;
    if (body.length > MAX_BODY_BYTES) throw new Error("the request's body is too long");
  }
  return body;
}
