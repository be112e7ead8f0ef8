// A program written against the release finds all that it used. Additions pass, and removals fail.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import * as library from "../../src/mod.ts";
import { needs } from "../support/needs.ts";
import { startService } from "../support/service.ts";
import { COMMANDS, helpOf, runBridge } from "./observe.ts";
import { installBridge } from "../native-bridge/harness.ts";
import { ask, assertNoBreaks, v1 } from "./support.ts";
import { breaksBetween, helpSurface, httpSurface, librarySurfaces } from "./surface.ts";

const openapi = v1.json("surface/openapi.json.gz");
const helpBreaks = (command, help) =>
  breaksBetween(helpSurface(command, v1.text(`surface/${command}.txt`)), helpSurface(command, help));

Deno.test("the release's routes are served, with their options, settings, defaults and answers", async () => {
  await using service = await startService();
  const breaks = breaksBetween(httpSurface(openapi), httpSurface(await ask(service, "GET", "/openapi.json")));
  for (const [path, methods] of Object.entries(openapi.paths)) {
    for (const method of Object.keys(methods).map((name) => name.toUpperCase())) {
      // With no body and a made-up name most refuse, but not as an unknown route does.
      const response = await fetch(service.url + path.replace(/{\w+}/, "main"), { method });
      const { code } = response.ok ? await response.body?.cancel() ?? {} : await response.json();
      if (["not-found", "method-not-allowed", "internal-error"].includes(code)) {
        breaks.push(`${method} ${path} is ${code}`);
      }
    }
  }
  assertNoBreaks(breaks);
});

Deno.test("the release's commands keep their flags, choices, defaults and variables", async () => {
  const breaks = await Promise.all(COMMANDS.map(async (command) => helpBreaks(command, await helpOf(command))));
  assertNoBreaks(breaks.flat());
});

Deno.test("the bridge keeps the release's flags", needs("node"), async () => {
  // Its help is not made from its parser, which refuses an unknown flag even beside --help.
  const flags = "--url http://127.0.0.1:1 --stage side --token sesame --replay take.json --loop -h --help";
  installBridge();
  assertNoBreaks(helpBreaks("bridge", await runBridge(...flags.split(" "))));
});

Deno.test("the library keeps the release's exports, with their members, arguments and results", () => {
  const [released, today] = librarySurfaces(
    v1.at("surface/posewire.d.ts"),
    fileURLToPath(new URL("../../src/mod.ts", import.meta.url)),
  );
  assertNoBreaks(breaksBetween(released, today));
  const values = [...released.keys()].filter((path) => /^\w+$/.test(path));
  assert.equal(values.length, 12);
  assert.deepEqual(values.filter((name) => typeof library[name] !== "function"), []);
  assert.ok(library.MissingBonesError.prototype instanceof library.PosewireError);
});
