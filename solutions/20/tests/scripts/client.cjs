// Plays a list of calls with an official TypeScript SDK, and prints what came back.

async function play({ mode, command, env, calls }) {
  const isOld = mode === "1.x";
  const { Client } = require(isOld ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
  const { StdioClientTransport } = require(
    isOld ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio",
  );
  const seen = { results: [], complaints: 0 };
  const client = new Client({ name: "test", version: "1" }, isOld ? {} : { versionNegotiation: { mode } });
  const transport = new StdioClientTransport({ command, env });
  // 1.x tells only its transport which revision was agreed.
  if (isOld) transport.setProtocolVersion = (version) => (seen.protocol = version);
  client.onerror = () => seen.complaints++;
  await client.connect(transport);
  seen.protocol ??= client.getNegotiatedProtocolVersion();
  seen.tools = (await client.listTools()).tools.map((tool) => tool.name);
  for (const { seconds = 120, ...call } of calls) {
    const options = { timeout: seconds * 1000 };
    try {
      const result = await (isOld ? client.callTool(call, undefined, options) : client.callTool(call, options));
      seen.results.push({ isError: result.isError, text: result.content[0].text });
    } catch (error) {
      seen.results.push({ failure: String(error) });
    }
  }
  await client.close();
  return seen;
}

play(JSON.parse(process.argv[2])).then((seen) => console.log(JSON.stringify(seen)));
