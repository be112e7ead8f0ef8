// The `posewire` command.
import { runCommandLine } from "./command-line.ts";

Deno.exit(await runCommandLine(Deno.args));
