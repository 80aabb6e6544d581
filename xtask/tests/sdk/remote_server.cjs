// A server on the official TypeScript SDK that asks a question and changes its tools.
// It runs on stdio, or with `http`, where it wants the token `good-token`.

const { randomBytes } = require("node:crypto");
const { createServer } = require("node:http");
const { Readable, pipeline } = require("node:stream");
const sdk = require("@modelcontextprotocol/server");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");
const { z } = require("zod");

const says = (text) => ({ content: [{ type: "text", text }] });
const person = z.object({ name: z.string(), age: z.number().optional() });
const codec = sdk.createRequestStateCodec({ key: randomBytes(32) });
let hasGrown = false;
let handler;

function remote() {
  const server = new sdk.McpServer({ name: "remote", version: "1" }, { requestState: { verify: codec.verify } });
  const addTool = () => server.registerTool("grown", {}, () => says("new"));
  server.registerTool("greet", { annotations: { readOnlyHint: true } }, async ({ mcpReq }) => {
    const answer = sdk.acceptedContent(mcpReq.inputResponses, "who", person);
    if (answer) return says(`Hello, ${answer.name}`);
    const who = sdk.inputRequired.elicit({ message: "What is your name?", requestedSchema: person });
    return sdk.inputRequired({ inputRequests: { who }, requestState: await codec.mint("asked") });
  });
  server.registerTool("grow", {}, () => {
    if (!hasGrown) addTool();
    hasGrown = true;
    handler?.notify.toolsChanged();
    return says("grown");
  });
  if (hasGrown) addTool();
  server.registerResource("note", "test://note", {}, () => ({ contents: [{ uri: "test://note", text: "A note." }] }));
  return server;
}

async function verifyAccessToken(token) {
  if (token !== "good-token") throw new sdk.OAuthError(sdk.OAuthErrorCode.InvalidToken, "unknown token");
  return { token, clientId: "test", scopes: ["read"], expiresAt: Date.now() / 1000 + 60 };
}

async function respond(request, resourceServerUrl) {
  const issuer = "https://auth.example";
  const oauthMetadata = { issuer, authorization_endpoint: issuer, token_endpoint: issuer, response_types_supported: ["code"] };
  const early =
    sdk.originValidationResponse(request, sdk.localhostAllowedOrigins()) ??
    sdk.oauthMetadataResponse(request, { oauthMetadata, resourceServerUrl, scopesSupported: ["read"] });
  if (early) return early;
  const resourceMetadataUrl = sdk.getOAuthProtectedResourceMetadataUrl(resourceServerUrl);
  const authInfo = await sdk.requireBearerAuth({ verifier: { verifyAccessToken }, requiredScopes: ["read"], resourceMetadataUrl })(request);
  return authInfo instanceof Response ? authInfo : handler.fetch(request, { authInfo });
}

if (process.argv[2] === "http") {
  handler = sdk.createMcpHandler(remote);
  const address = () => new URL(`http://127.0.0.1:${http.address().port}/mcp`);
  const http = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const body = method === "POST" ? Buffer.concat(await incoming.toArray()) : undefined;
    const response = await respond(new Request(new URL(incoming.url, address()), { method, headers, body }), address());
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    pipeline(Readable.from(response.body ?? []), outgoing, () => {});
  });
  http.listen(0, "127.0.0.1", () => console.log(address().href));
} else {
  serveStdio(remote);
}
