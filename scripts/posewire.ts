// `deno task posewire`: the CLI from its sources, under the same permissions as the installed command.
import { fileURLToPath } from "node:url";
import { launch } from "../bin/launch.js";

// The API works without the dashboard, and its pages say how to build it, so a failure here is only shown.
if (Deno.args[0] === "serve") {
  const args = ["run", "-A", fileURLToPath(new URL("build-dashboard.ts", import.meta.url))];
  await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
}

launch({
  deno: Deno.execPath(),
  flags: ["--node-modules-dir=manual", "--config", fileURLToPath(new URL("../deno.json", import.meta.url))],
  main: new URL("../src/cli/main.ts", import.meta.url),
  // A task runs in the repository's root, but users' paths are relative to where they typed it.
  cwd: Deno.env.get("INIT_CWD") ?? Deno.cwd(),
});
