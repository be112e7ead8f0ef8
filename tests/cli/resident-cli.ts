// Runs one command line after another, so that the CLI is loaded once. Each request and answer is a line of JSON.
import { Buffer } from "node:buffer";
import process from "node:process";
import { createInterface } from "node:readline";
import { format } from "node:util";
import { runCommandLine } from "../../src/cli/command-line.ts";

const home = Deno.cwd(), answer = console.log;
let stdout, stderr;

Deno.stdout.write = (bytes) => Promise.resolve((stdout.push(Buffer.from(bytes)), bytes.length));
process.stdout.write = (text) => stdout.push(Buffer.from(text));
process.stderr.write = (text) => stderr += text;
console.error = (...values) => stderr += `${format(...values)}\n`;
Object.defineProperty(Deno.stdin, "readable", { get: () => ReadableStream.from([]) });

for await (const line of createInterface({ input: process.stdin })) {
  const { cwd, args } = JSON.parse(line);
  [stdout, stderr] = [[], ""];
  Deno.chdir(cwd);
  const code = await runCommandLine(args).catch((defect) => (console.error(defect), 1));
  // Windows will not remove a process's working folder.
  Deno.chdir(home);
  answer("%s", JSON.stringify({ code, stdout: Buffer.concat(stdout).toString(), stderr }));
}
