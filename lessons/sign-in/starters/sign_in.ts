// An MCP client that signs in: `sign_in.ts URL`. `notebooks/sign-in.md` has the stages.
// Node runs this file by removing its types, so it can't have an `enum`.

import * as support from "./support.ts";
import type { Json, Settings } from "./support.ts";

/** Whatever you keep from one call to the next goes in here. */
class Client {
  settings: Settings;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  /**
   * Calls a tool, and returns its result, which is the object that has `content`.
   * To end the call with an `error` line, throw `new support.Failed("why")`.
   */
  async call(name: string, given: Json): Promise<Json> {
    throw new Error(`not implemented: call ${name} with ${JSON.stringify(given)}`);
  }
}

/** The client ID metadata document, which you write in stage 4. */
function clientDocument(settings: Settings): Json {
  throw new Error(`not implemented: describe the client at ${settings.redirectUri}`);
}

const settings = support.readSettings();
if (settings.url === "document") {
  console.log(JSON.stringify(clientDocument(settings)));
} else {
  const client = new Client(settings);
  await support.runCalls((name, given) => client.call(name, given));
}
