// Abacus, an MCP server. `notebooks/server.md` has the stages.
// Node runs this file by removing its types, so it can't have an `enum`.

/** A JSON object. Nothing is known about its values until you have checked them. */
export type Json = Record<string, unknown>;

async function main(): Promise<void> {
  throw new Error("not implemented");
}

await main();
