// A worked client signs in to oidc-provider, and uses a worked server. This prints what happened.
// Takes one JSON object: {issuer, server, otherServer, command, document, secret}.

const { generateKeyPairSync } = require("node:crypto");
const { once } = require("node:events");
const { Provider } = require("oidc-provider");
const { startClient } = require("./user.cjs");

const { issuer, server, otherServer, command, document, secret } = JSON.parse(process.argv[2]);
const exchanges = [];

function key(kid, ...kind) {
  return { ...generateKeyPairSync(...kind).privateKey.export({ format: "jwk" }), kid };
}

const provider = new Provider(issuer, {
  jwks: { keys: [key("rsa", "rsa", { modulusLength: 2048 }), key("ec", "ec", { namedCurve: "P-256" })] },
  clients: secret
    ? [{ ...document, client_id: "abacus", client_secret: secret, token_endpoint_auth_method: "client_secret_basic" }]
    : [],
  // The document's address must be https, so the provider is handed the document in place of fetching it.
  fetch: async () => Response.json(document),
  pkce: { required: () => true },
  rotateRefreshToken: true,
  features: {
    clientIdMetadataDocument: { enabled: true, ack: "draft-03" },
    resourceIndicators: {
      getResourceServerInfo: () => ({
        scope: "abacus:read abacus:write",
        accessTokenFormat: "jwt",
        jwt: { sign: { alg: "ES256" } },
      }),
    },
  },
  formats: {
    customizers: {
      // The first two tokens have expired already, so that the client must refresh twice.
      jwt(context, token, { payload }) {
        if (exchanges.length < 2) payload.exp = payload.iat - 3600;
      },
    },
  },
});
provider.on("grant.success", ({ oidc, body }) => exchanges.push({ sent: oidc.params, got: body }));
provider.on("grant.error", (context, error) => console.error(error));

async function statusWith(token, url) {
  const version = "2026-07-28";
  const _meta = { "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} };
  const response = await fetch(url, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": version,
      "mcp-method": "tools/list",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list", params: { _meta } }),
  });
  return response.status;
}

// The issuer says that it sends `iss`, so a client must refuse a redirect that has lost it.
let dropsIss = false;
provider.use(async (context, next) => {
  await next();
  const location = context.response.get("location");
  if (dropsIss && location?.includes("iss=")) context.set("location", location.replace("iss=", "lost="));
});

async function session(url, calls) {
  const environment = {
    REDIRECT_URI: document.redirect_uris[0],
    CLIENT_METADATA_URL: document.client_id,
    REGISTERED_CLIENTS: JSON.stringify(secret ? { [issuer]: { client_id: "abacus", client_secret: secret } } : {}),
  };
  const client = startClient(command, url, environment);
  const printed = [];
  for (const call of calls) printed.push(await client.call(...call));
  await client.end();
  return printed;
}

async function story() {
  const listener = provider.listen(new URL(issuer).port, "127.0.0.1");
  await once(listener, "listening");
  const multiply = ["multiply", { a: 6, b: 7 }];
  const addOne = ["add", { name: "sheep", amount: 1 }];
  const printed = await session(server, [
    multiply,
    ["count", { name: "sheep", to: 2 }],
    ["reset", { name: "sheep" }],
    addOne,
  ]);
  const token = exchanges.at(-1)?.got.access_token;
  const statuses = [await statusWith(token, server), await statusWith(token, otherServer)];
  const [atOtherServer] = await session(otherServer, [multiply]);
  dropsIss = true;
  const [withoutIss] = await session(server, [multiply]);
  listener.close();
  return { printed, exchanges, statuses, atOtherServer, withoutIss };
}

// The provider prints notices on stdout, so the report is the last line.
story().then((report) => console.log(JSON.stringify(report)));
