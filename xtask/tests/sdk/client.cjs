// The client lesson's client on the official TypeScript SDK. The first argument is its mode.

const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

async function main(mode, command, name, text) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode, probe: { timeoutMs: 2000 } } });
  const options = { timeout: 5000 };
  try {
    await client.connect(new StdioClientTransport({ command }), options);
    const { tools } = await client.listTools(undefined, options);
    if (!tools.some((tool) => tool.name === name)) throw new Error("no such tool");
    const result = await client.callTool({ name, arguments: JSON.parse(text) }, options);
    if (result.isError) throw new Error("the tool failed");
    console.log(result.content.flatMap((piece) => piece.text ?? []).join("\n"));
  } finally {
    await client.close();
  }
}

main(...process.argv.slice(2)).catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
