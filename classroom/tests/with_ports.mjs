// Uses the network and a shared folder as students' programs do, inside the sandbox. ports.json has
// the ports that the test has set up. Each part prints its name when it has passed.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs/promises";
import http from "node:http";
import { DatabaseSync } from "node:sqlite";

const { own } = JSON.parse(await fs.readFile("ports.json", "utf8"));

async function eachAddress() {
  for (const host of ["127.0.0.1", "localhost", "0.0.0.0", undefined]) {
    const server = http.createServer((_, reply) => reply.setHeader("connection", "close").end("mine"));
    await once(server.listen(own, host), "listening");
    assert.equal(server.address().address, "127.0.0.1");
    const get = async () => (await fetch(`http://localhost:${own}/`)).text();
    assert.deepEqual(await Promise.all(Array.from({ length: 30 }, get)), Array(30).fill("mine"));
    const [reply] = await once(http.get(`http://127.0.0.1:${own}/`), "response");
    assert.equal(reply.resume().statusCode, 200);
    await once(server.close(), "close");
  }
}

async function sharedFolder() {
  await fs.mkdir("data/users", { recursive: true });
  await fs.writeFile("draft", "7", { mode: 0o600 });
  await fs.rename("draft", "data/users/ada");
  await fs.appendFile("data/users/ada", "8");
  assert.equal(await fs.readFile("data/users/ada", "utf8"), "78");
  await fs.rm("data/users", { recursive: true });
  const database = new DatabaseSync("data/db");
  database.exec("CREATE TABLE tally (total); INSERT INTO tally VALUES (7)");
  assert.equal(database.prepare("SELECT total FROM tally").get().total, 7);
}

for (const part of [eachAddress, sharedFolder]) {
  await part();
  console.log(part.name);
}
