// What the environment says. The page has a table of the variables.

import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";

export const PORT = Number(process.env.PORT || 8000);
/** The endpoint's public URL, such as "https://abacus.example/mcp". */
export const URL = process.env.ABACUS_URL || `http://127.0.0.1:${PORT}/mcp`;
/** The start of the URL, such as "https://abacus.example". */
export const ORIGIN = new globalThis.URL(URL).origin;
/** The URL's host, such as "abacus.example". It has the port, if the URL has one. */
export const HOST = new globalThis.URL(URL).host;
export const DATA = process.env.ABACUS_DATA || ".data";
if (!existsSync(DATA)) mkdirSync(DATA);
export const SECRET = process.env.ABACUS_SECRET || randomBytes(32).toString("hex");
export const STATE_SECONDS = Number(process.env.ABACUS_STATE_SECONDS || 300);
export const ISSUER = process.env.ABACUS_ISSUER || undefined;
