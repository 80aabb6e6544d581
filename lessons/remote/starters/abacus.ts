// Abacus on the web. `notebooks/remote.md` has the stages.
// Node runs this file by removing its types, so it can't have an `enum`.

import * as rpc from "./rpc.ts";
import * as settings from "./settings.ts";
import * as tallies from "./tallies.ts";
import { type Exchange, serve } from "./web.ts";
import type { Json } from "./rpc.ts";

/** Answers one HTTP request. Several may be under way at once. */
async function handle(exchange: Exchange): Promise<void> {
  throw new Error(`not implemented: ${exchange.method} ${exchange.path}`);
}

/** Returns the result of one JSON-RPC request, or throws an `rpc.RpcError`. Until stage 10, `user` is "local". */
export async function answer(user: string, request: Json): Promise<Json> {
  rpc.requireMeta(request);
  rpc.requireVersion(request);
  if (request.method === "server/discover") return rpc.discovery({ tools: {}, resources: {} });
  return tallies.answer(user, request);
}

serve(settings.PORT, handle);
