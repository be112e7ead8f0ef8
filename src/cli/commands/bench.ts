import { formatBench } from "../../bench/format.ts";
import { runBench } from "../../bench/run.ts";
import { print, printJson, tell } from "../terminal.ts";

export async function benchCommand({ json }: { readonly json?: boolean }): Promise<void> {
  tell("Measuring. Keep the machine idle meanwhile.");
  const report = await runBench();
  await (json ? printJson(report) : print(`${formatBench(report).trimEnd()}\n`));
}
