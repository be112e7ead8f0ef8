// What a test needs beyond Deno. Without it the test is ignored, visibly. `.ci/run` sets POSEWIRE_NO_SKIP, which
// makes it run, and so fail, instead.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findChromium } from "../../scripts/chromium.ts";

const mustRun = Boolean(Deno.env.get("POSEWIRE_NO_SKIP"));

/** A path in the folder of real recordings and rigs that sits beside the checkout. */
export const sharedPath = (path) => fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));

/** Options for `Deno.test`: `Deno.test("…", needs("shared", "chromium"), () => …)`. */
export function needs(...things) {
  const present = { shared: () => existsSync(sharedPath("data")), chromium: () => findChromium() !== undefined };
  return { ignore: !mustRun && !things.every((thing) => present[thing]()) };
}
