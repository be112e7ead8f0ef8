// Runs the manual's `sh`, `ts` and `js` blocks, page by page, in a folder of simulated sample files. A comment before a
// block changes that:
//   <!-- not run: REASON -->   leaves it out
//   <!-- saved as NAME -->     writes it to a file, for the page's later blocks
//   <!-- printed -->           says that it is what the block before prints
// The examples use the default ports, so 8787, 8788, 4222, 9000 and 39539 must be free.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { writeSamples } from "./samples.ts";
import { pages, root, run, start, tempFolder } from "./support.ts";

const BLOCK = /(?:<!--\s*((?:(?!-->)[^])*?)\s*-->\s*)?^ *```(\w*)\n([^]*?)^ *```$/gm;
const SERVES = /posewire serve|task (-q )?start/;
const ENDLESS = new RegExp(`${SERVES.source}|curl .*/stages/.*/poses|bridge .*--loop|^nats-server`);
const HOSTS = /(?:\w+:\/\/(?:[^/\s@]*@)?|--vmc )([^\s/:'"`]+)/g;

function blocksOf(text) {
  return [...text.matchAll(BLOCK)].map(({ 0: whole, 1: note = "", 2: language, 3: code, index }) => ({
    line: text.slice(0, index + whole.length - code.length).split("\n").length - 1,
    language,
    code,
    isLeftOut: /^not run: \S/.test(note),
    isOutput: note === "printed",
    file: /^saved as (\S+)$/.exec(note)?.[1],
  }));
}

/** The commands as a reader has them: `posewire` installed, and `deno` in a checkout. */
const PRELUDE = `
deno() { case $1 in task | run) "$DENO" "$1" --config "$CHECKOUT/deno.json" "\${@:2}" ;; *) "$DENO" "$@" ;; esac; }
posewire() { deno task -q posewire "$@"; }
posewire-bridge() { node "$CHECKOUT/native-bridge" "$@"; }
curl() { command curl --fail-with-body --silent --show-error "$@"; }
`;

/** A command that goes on until it is stopped runs beside the later ones, and must still be running at the end. */
function withoutWaiting(command) {
  if (!ENDLESS.test(command)) return command;
  const health = `http://127.0.0.1:${/(?:--port |POSEWIRE_PORT=)(\d+)/.exec(command)?.[1] ?? 8787}/healthz`;
  const ready = SERVES.test(command)
    ? `until command curl -so /dev/null ${health} || ! kill -0 $!; do sleep 0.1; done`
    : "sleep 3";
  return `log=$(mktemp -p .); { ${command.replace(/&\s*(#.*)?$/, "")}\n} > $log 2>&1 & endless+=("$! $log"); ${ready}`;
}

function shellScript(code) {
  const commands = code.replaceAll("\\\n", " ").split("\n").map(withoutWaiting);
  const check = 'for each in "${endless[@]}"; do kill -0 ${each% *} || { cat ${each#* } >&2; exit 1; }; done';
  return [PRELUDE, "endless=()", ...commands, check].join("\n");
}

/** Whatever else has the port must not be sent the examples' requests. The last block's service may still be dying. */
async function waitForFreePort(port, tries = 50) {
  try {
    Deno.listen({ hostname: "127.0.0.1", port }).close();
  } catch (error) {
    if (tries === 0) throw error;
    await delay(100);
    await waitForFreePort(port, tries - 1);
  }
}

/** Gives what it printed. */
async function runBlock({ language, code }, cwd) {
  for (const port of [8787, ...code.match(/(?<=127\.0\.0\.1:)\d+/g) ?? []]) await waitForFreePort(Number(port));
  for (const [, host] of code.matchAll(HOSTS)) {
    assert.match(host, /^(127\.0\.0\.1|localhost)$/, `${host} is another machine: mark the block as not run`);
  }
  const options = { cwd, env: { DENO: Deno.execPath(), CHECKOUT: root }, seconds: 180 };
  const needsService = /:8787|--replay|curl\.sh/.test(code) && !SERVES.test(code);
  await using service = needsService ? start(`${PRELUDE} posewire serve --demo`, options) : undefined;
  await service?.prints(/listening on/);
  if (language === "sh") return await run(shellScript(code), options);
  const library = JSON.stringify(pathToFileURL(`${root}src/mod.ts`));
  await Deno.writeTextFile(`${cwd}/example.${language}`, code.replaceAll('from "posewire"', `from ${library}`));
  return await run(`${PRELUDE} deno run -A --check example.${language}`, options);
}

for (const page of pages) {
  const text = Deno.readTextFileSync(root + page), blocks = blocksOf(text);
  const runs = ({ language, isLeftOut, file }) => ["sh", "ts", "js"].includes(language) && !isLeftOut && !file;
  if (!blocks.some(runs)) continue;

  Deno.test(`the examples in ${page}`, async (t) => {
    await using vmc = createSocket("udp4").bind(39539, "127.0.0.1");
    await using osc = createSocket("udp4").bind(9000, "127.0.0.1");
    await Promise.all([once(vmc, "listening"), once(osc, "listening")]);
    await using temp = await tempFolder();
    await writeSamples(temp.path);
    for (const name of ["src", "build", "scripts", "examples", "native-bridge"]) {
      await Deno.symlink(root + name, `${temp.path}/${name}`);
    }
    let printed;
    for (const block of blocks) {
      const step = (check) => t.step(`line ${block.line}`, check);
      if (block.file) await Deno.writeTextFile(`${temp.path}/${block.file}`, block.code);
      else if (block.isOutput) await step(() => assert.equal(printed, block.code));
      else if (runs(block)) await step(async () => printed = await runBlock(block, temp.path));
    }
  });
}
