// An MCP client: `client.ts SERVER TOOL ARGUMENTS`. `notebooks/client.md` has the stages.
// Node runs this file by removing its types, so it can't have an `enum`.

/** A JSON object. Nothing is known about its values until you have checked them. */
export type Json = Record<string, unknown>;

async function main(program: string, tool: string, argumentsText: string): Promise<void> {
  throw new Error(`not implemented: start ${program}, and call ${tool} with ${argumentsText}`);
}

if (process.argv.length !== 5) throw new Error("give SERVER, TOOL and ARGUMENTS");
await main(process.argv[2], process.argv[3], process.argv[4]);
