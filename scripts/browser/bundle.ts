import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

/** A module with all that it imports, as the text of one script to add to a page. */
export async function bundleForPage(module: URL): Promise<string> {
  const entry = fileURLToPath(module), args = ["bundle", "--quiet", "--platform", "browser", "--format", "iife", entry];
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: dirname(entry) }).output();
  if (!success) throw new Error(`${entry} did not build:\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}
