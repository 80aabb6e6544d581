// The server lesson's Abacus on the official TypeScript SDK: on stdio, or with `http`.

const { createServer } = require("node:http");
const { setTimeout } = require("node:timers/promises");
const sdk = require("@modelcontextprotocol/server");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");
const { z } = require("zod");

const number = z.number().int().min(0).max(1000);
const pair = z.object({ a: number, b: number });
const content = (text) => [{ type: "text", text: String(text) }];
const range = (count) => Array.from({ length: count }, (_, index) => index + 1);
const tables = range(99).map((n) => ({ uri: `abacus://tables/${n}`, name: String(n) }));

function abacus() {
  const server = new sdk.McpServer({ name: "abacus", version: "1" });
  server.registerTool("multiply", { description: "Multiply.", inputSchema: pair }, ({ a, b }) => ({ content: content(a * b) }));
  const outputSchema = z.object({ quotient: number, remainder: number });
  const divide = { description: "Divide.", inputSchema: pair, outputSchema, annotations: { readOnlyHint: true } };
  server.registerTool("divide", divide, ({ a, b }) => {
    if (b === 0) throw new Error("b is 0");
    const structuredContent = { quotient: Math.floor(a / b), remainder: a % b };
    return { content: content(JSON.stringify(structuredContent)), structuredContent };
  });
  server.registerTool("count", { description: "Count.", inputSchema: z.object({ to: number }) }, async ({ to }, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    for (const progress of range(to)) {
      await setTimeout(100, null, { signal: mcpReq.signal });
      const params = { progressToken, progress, total: to };
      if (progressToken !== undefined) await mcpReq.notify({ method: "notifications/progress", params });
    }
    return { content: content(to) };
  });
  for (const { uri, name } of tables) {
    const text = range(10).map((times) => times * name);
    server.registerResource(name, uri, {}, () => ({ contents: [{ uri, text: text.join(" ") }] }));
  }
  server.server.setRequestHandler("resources/list", ({ params }) => {
    const cursor = params?.cursor ?? "0";
    if (!["0", "20", "40", "60", "80"].includes(cursor)) throw new sdk.ProtocolError(-32602, "no such cursor");
    const end = Number(cursor) + 20;
    return { resources: tables.slice(end - 20, end), nextCursor: end < tables.length ? String(end) : undefined };
  });
  server.registerPrompt("quiz", { argsSchema: z.object({ topic: z.string() }) }, ({ topic }) => ({
    messages: [{ role: "user", content: content(`Quiz me on ${topic}.`)[0] }],
  }));
  return server;
}

if (process.argv[2] === "http") {
  const handler = sdk.createMcpHandler(abacus);
  const http = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const body = method === "POST" ? Buffer.concat(await incoming.toArray()) : undefined;
    const request = new Request("http://127.0.0.1/mcp", { method, headers, body });
    const response = sdk.originValidationResponse(request, sdk.localhostAllowedOrigins()) ?? (await handler.fetch(request));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    for await (const chunk of response.body ?? []) outgoing.write(chunk);
    outgoing.end();
  });
  http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
} else {
  serveStdio(abacus);
}
