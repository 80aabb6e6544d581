// What the official suite starts as its client. It runs a worked client, and plays that one's user.
//
// It never speaks to the MCP server or reads metadata, so the worked client earns those checks.
// It prints the last line of each call as one JSON array.

const { startClient } = require("./user.cjs");

const url = process.argv[2];
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const { command, document, redirectUris } = JSON.parse(process.env.WORKED_CLIENT);
const redirectUri = redirectUris[scenario];

const named = (prefix, names) => names.split(" ").map((name) => ({ name: prefix + name }));
const CALLS = {
  tools_call: [{ name: "add_numbers", arguments: { a: 2, b: 3 } }],
  "sep-2322-client-request-state": named("test_mrtr_", "echo_state no_state unrelated no_result_type"),
  "http-standard-headers": named("", "test_headers my-hyphenated-tool"),
  "http-custom-headers": context.toolCalls,
  "http-invalid-tool-headers": [
    { name: "valid_tool", arguments: { region: "north" } },
    ...named("invalid_", "empty_header object_header array_header null_header duplicate_same_case"),
    ...named("invalid_", "duplicate_diff_case space_in_name colon_in_name non_ascii_name control_char_name"),
  ],
  "json-schema-ref-no-deref": [{ name: "lookup_user", arguments: { id: "ada" } }],
};

// Most of the suite's authorization servers offer only dynamic registration, which is deprecated.
// So this registers the worked client's own metadata document, as an administrator would.
async function register(issuer) {
  if (context.client_id) return { client_id: context.client_id, client_secret: context.client_secret };
  const response = await fetch(`${issuer}/register`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ application_type: "native", ...document, client_id: undefined, redirect_uris: [redirectUri] }),
  });
  const { client_id, client_secret } = await response.json();
  return { client_id, client_secret };
}

async function run() {
  const registered = {};
  for (;;) {
    const environment = {
      REDIRECT_URI: redirectUri,
      REGISTERED_CLIENTS: JSON.stringify(registered),
      // The suite compares this address, and does not fetch it in this scenario.
      CLIENT_METADATA_URL: scenario === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : undefined,
    };
    const client = startClient(command, url, environment);
    const endings = [];
    for (const call of CALLS[scenario] ?? [{ name: "test-tool" }]) {
      endings.push((await client.call(call.name, call.arguments)).at(-1));
    }
    await client.end();
    const issuer = endings[0].error?.match(/not registered with (\S+)$/)?.[1];
    if (!issuer || issuer in registered) return endings;
    registered[issuer] = await register(issuer);
  }
}

// The suite also starts its scenarios on extensions, which are not required and have no port.
if (redirectUri) run().then((endings) => console.log(JSON.stringify(endings)));
