import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { parseBusAddress } from "../../../src/server/bus/address.ts";
import { Session } from "../../../src/server/bus/session.ts";
import { startNats } from "../../support/nats.ts";
import { needs } from "../../support/needs.ts";
import { spawnCli } from "../../support/service.ts";
import { inProcess } from "../support.ts";
import { busInProcess, startInstance } from "./support.ts";

Deno.test("a bus address has servers, and a password or a token", () => {
  assert.deepEqual(parseBusAddress("nats://one"), { servers: ["one:4222"], tls: false, credentials: {} });
  assert.deepEqual(parseBusAddress("tls://me:p%40ss%2C@one:1, tls://[::1]:2/"), {
    servers: ["one:1", "[::1]:2"],
    tls: true,
    credentials: { user: "me", pass: "p@ss," },
  });
  assert.deepEqual(parseBusAddress("nats://secret@one").credentials, { token: "secret" });
});

Deno.test("a bad bus address is refused without being repeated", async () => {
  const bad = ["", "me:secret@one", "http://me:secret@one", "nats://me:1/secret@one", "nats://me:secret%@one"];
  for (const text of bad) {
    assert.throws(() => parseBusAddress(text), ({ message }) => /^--bus/.test(message) && !/secret/.test(message));
  }
  const child = spawnCli(["serve", "--port", "0"], { stdin: "null", env: { POSEWIRE_BUS: bad[1] } });
  const { code, stderr } = await child.output(), text = new TextDecoder().decode(stderr);
  assert.deepEqual([code, /--bus is not a NATS URL/.test(text), /secret/.test(text)], [2, true, false]);
});

Deno.test("a password is used, and right or wrong stays out of the log and the answers", needs("nats"), async () => {
  await using nats = await startNats({ args: ["-js", "--user", "show", "--pass", "secret@1"] });
  for (const [password, status, logged] of [["secret%401", "ok", /Joined/], ["secret2", "degraded", /Authorization/]]) {
    await using instance = await startInstance(nats.url.replace("//", `//show:${password}@`));
    const answers = [await instance.json("GET", "/healthz"), await instance.json("GET", "/v1/stages/main")];
    assert.equal(answers[0].status, status);
    assert.match(instance.stderr(), logged);
    assert.doesNotMatch(instance.stderr() + JSON.stringify(answers), /secret/);
  }
});

Deno.test("a refusal that NATS follows with a reset leaves no uncaught error", needs("nats"), async () => {
  await using nats = await startNats({ args: ["--auth", "right"] });
  const address = parseBusAddress(nats.url.replace("//", "//wrong@"));
  // The two arrive together about every other time.
  for (let i = 0; i < 100; i++) await assert.rejects(Session.open(address, "test"), /Authorization/);
});

Deno.test("the log says what to do about a NATS without JetStream", needs("nats"), async () => {
  await using bus = await busInProcess({ args: [] });
  assert.match((await bus.join()).log[0], /start nats-server with -js/);
});

Deno.test("without the flag, answers say nothing of a bus and the NATS client is not loaded", async () => {
  await using api = await inProcess();
  assert.deepEqual([(await api.json("GET", "/healthz")).bus, (await api.status()).bus], [undefined, undefined]);

  const serve = fileURLToPath(new URL("../../../src/cli/commands/serve.ts", import.meta.url));
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json", serve] }).output();
  const { roots, modules } = JSON.parse(new TextDecoder().decode(stdout)), loaded = new Set(roots);
  for (const specifier of loaded) {
    const { dependencies = [] } = modules.find((module) => module.specifier === specifier) ?? {};
    for (const { code, isDynamic } of dependencies) if (code && !isDynamic) loaded.add(code.specifier);
  }
  assert.deepEqual([/hono/, /nats-io/].map((name) => loaded.values().some((found) => name.test(found))), [true, false]);
});
