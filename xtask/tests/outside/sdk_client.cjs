// Uses the worked server through the official TypeScript client. Takes URL TOKEN.

const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");

async function visit(url, token) {
  const seen = { progress: [], questions: 0 };
  const options = { versionNegotiation: { mode: "auto" }, capabilities: { elicitation: { form: {} } } };
  const client = new Client({ name: "test", version: "1" }, options);
  client.setRequestHandler("elicitation/create", () => {
    seen.questions += 1;
    return { action: "accept", content: { confirm: true } };
  });
  const changed = new Promise((resolve) => {
    client.setNotificationHandler("notifications/resources/list_changed", () => resolve(true));
    setTimeout(resolve, 120_000, false).unref();
  });
  const authProvider = { token: async () => token };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
  const subscription = await client.listen({ resourcesListChanged: true });

  seen.product = (await client.callTool({ name: "multiply", arguments: { a: 6, b: 7 } })).content[0].text;
  const onprogress = ({ progress }) => seen.progress.push(progress);
  await client.callTool({ name: "count", arguments: { name: "sheep", to: 3 } }, { onprogress });
  seen.list_changed = await changed;
  await client.callTool({ name: "reset", arguments: { name: "sheep" } });
  seen.after_reset = (await client.readResource({ uri: "abacus://tallies/sheep" })).contents[0].text;
  await subscription.close();
  await client.close();
  return seen;
}

visit(...process.argv.slice(2)).then((seen) => console.log(JSON.stringify(seen)));
