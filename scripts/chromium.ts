import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";

/** The headless shell comes first: it starts no processes for toolbars, and parses no forms for autofill. */
const PROGRAM_NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome.exe"];

const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  // SwiftShader is for WebGL alone. Chromium's own software paints the rest of a page for far less.
  "--disable-gpu-compositing",
  "--disable-gpu-rasterization",
  "--disable-accelerated-2d-canvas",
  "--disable-quic",
  "--disable-sync",
  "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

/** The browser named by CHROMIUM, or else the first on the PATH. */
export function findChromium(): string | undefined {
  const folders = (Deno.env.get("PATH") ?? "").split(delimiter);
  return Deno.env.get("CHROMIUM") ??
    PROGRAM_NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** A headless browser with software WebGL 2 that reaches only this machine, where names in `.test` lead too. */
export async function launchChromium(moreFlags: readonly string[] = []): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not on the PATH: install it, or set CHROMIUM to its path.");
  const { chromium } = await import("playwright-core");
  return await chromium.launch({ executablePath, args: [...FLAGS, ...moreFlags] });
}
