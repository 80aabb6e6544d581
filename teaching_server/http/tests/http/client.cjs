// Counts and buys with the official client, signing in when it is told to. Takes URL MODE.

const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");

const [url, mode] = process.argv.slice(2);
const kept = {};
const authProvider = {
  redirectUrl: "http://localhost/callback",
  clientMetadata: { redirect_uris: ["http://localhost/callback"] },
  async redirectToAuthorization(address) {
    const response = await fetch(address, { redirect: "manual" });
    kept.redirect = new URL(response.headers.get("location")).searchParams;
  },
};
for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
  authProvider[name] = () => kept[name];
  authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (kept[name] = value);
}

// The SDK throws once it has sent the user to sign in. The app finishes that, and tries again.
async function call(request, maySignIn = true) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const transport = new StreamableHTTPClientTransport(new URL(url), { authProvider });
  kept.redirect = undefined;
  try {
    await client.connect(transport);
    return (await client.callTool(request)).content[0].text;
  } catch (error) {
    if (!kept.redirect || !maySignIn) throw error;
    await transport.finishAuth(kept.redirect);
    return await call(request, false);
  } finally {
    await client.close();
  }
}

async function visit() {
  const count = await call({ name: "word_count", arguments: { text: "one two" } });
  return [count, await call({ name: "place_purchase", arguments: { flavor: "crème", tubs: 2 } })];
}

visit().then((seen) => console.log(JSON.stringify(seen)));
