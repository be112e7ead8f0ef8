import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";

const PROGRAM_NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];

/** The browser named by CHROMIUM, or else the first on the PATH. */
export function findChromium(): string | undefined {
  const folders = (Deno.env.get("PATH") ?? "").split(delimiter);
  return Deno.env.get("CHROMIUM") ??
    PROGRAM_NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** A headless browser with software WebGL 2 that makes no connections of its own. */
export async function launchChromium(moreArgs: readonly string[] = []): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not on the PATH: install it, or set CHROMIUM to its path.");
  const { chromium } = await import("playwright-core");
  return await chromium.launch({
    executablePath,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", "--disable-sync", ...moreArgs],
  });
}
