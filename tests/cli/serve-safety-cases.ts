import assert from "node:assert/strict";
import process from "node:process";
import { buildProgram } from "../../src/cli/program.ts";
import { checkSafety } from "../../src/cli/serve-safety.ts";
import { UsageError } from "../../src/cli/terminal.ts";
import { eventually, frames } from "../server/support.ts";
import { spawnCli, startService } from "../support/service.ts";
import { finished, workspace } from "./support.ts";

const serveCommand = (program = buildProgram()) => program.commands.find((command) => command.name() === "serve");

/** The flags that `serve` would run with. */
function flagsFrom(variables, ...args) {
  const command = serveCommand().action(() => {}).configureOutput({ writeErr: () => {} });
  // The real environment is shared with the test files that run meanwhile.
  const { env } = process;
  process.env = variables;
  try {
    return command.parse(args, { from: "user" }).opts();
  } finally {
    process.env = env;
  }
}

Deno.test("serve will not start less safe than its flags suggest", async () => {
  await using folder = await workspace();
  const cases = [
    [["--host", "0.0.0.0"], /needs a token: set --token or POSEWIRE_TOKEN/],
    [["--host", "::"], /needs a token/],
    [["--view-token", "secret"], /set --token too/],
    [["--token", "secret", "--view-token", "secret"], /same as --token/],
    [["--token", "secret", "--view-token", "a secret"], /--view-token is empty, or has spaces/],
    [[], /--token is empty/, { POSEWIRE_TOKEN: "" }],
  ];
  for (const [args, message, env = {}] of cases) {
    const isRefusal = (error) =>
      error instanceof UsageError && message.test(error.message) && !/secret/.test(error.message);
    assert.throws(() => checkSafety(flagsFrom(env, ...args)), isRefusal);
  }
  const child = spawnCli(["serve", "--port", "0", "--view-token", "secret"], { cwd: folder.path, stdin: "null" });
  const watchdog = setTimeout(() => child.kill(), 20_000), { code, stderr } = await finished(child);
  clearTimeout(watchdog);
  assert.equal(code, 2, stderr);
  assert.match(stderr, /set --token too/);
  assert.doesNotMatch(stderr, /secret/);
});

Deno.test("every serve flag has a variable, which --help names and the flag overrides", () => {
  const command = serveCommand(), help = command.helpInformation();
  for (const { envVar, long } of command.options) {
    assert.ok(envVar?.startsWith("POSEWIRE_") && help.includes(envVar), long);
  }

  const variables = { POSEWIRE_PORT: "9000", POSEWIRE_VIEW_TOKEN: "v", POSEWIRE_CORS: "http://A.example/, null" };
  const { port, viewToken, cors } = flagsFrom(variables);
  assert.deepEqual([port, viewToken, cors], [9000, "v", ["http://a.example", "null"]]);
  const flags = flagsFrom(variables, "--port", "1", "--cors", "http://b.example", "--cors", "http://c.example:81");
  assert.deepEqual([flags.port, flags.cors], [1, ["http://b.example", "http://c.example:81"]]);
  assert.deepEqual(["1", "true", "0", "false", ""].map((text) => flagsFrom({ POSEWIRE_DEMO: text }).demo), [
    true,
    true,
    false,
    false,
    false,
  ]);
  assert.equal(flagsFrom({ POSEWIRE_DEMO: "0" }, "--demo").demo, true);
});

Deno.test("a faulty variable is refused by its name", () => {
  const faulty = {
    PORT: "many",
    DATA: "",
    REPLAY: "",
    DEMO: "maybe",
    CORS: "localhost:5173",
    ALLOW_HOST: "https://a.example",
    LOG_LEVEL: "loud",
  };
  for (const [name, value] of Object.entries(faulty)) {
    assert.throws(() => flagsFrom({ [`POSEWIRE_${name}`]: value }), new RegExp(`POSEWIRE_${name}`));
  }
});

Deno.test("off a terminal the log is JSON lines, unless text is asked for", async () => {
  await using service = await startService();
  await (await fetch(`${service.url}/v1/stages/main/frames`, { method: "POST", body: JSON.stringify(frames(1)) }))
    .json();
  await eventually(() => service.stderr().includes("bridge-"));
  await service.stop();
  const entries = service.stderr().trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual([entries[0].url, entries[1].stage, entries.at(-1).event], [service.url, "main", "stopping"]);

  await using plain = await startService({ args: ["--log-format", "text"] });
  assert.match(plain.stderr(), /^\d\d:\d\d:\d\d Posewire is listening/);
});
