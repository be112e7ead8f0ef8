// Bundles src/dashboard/ into build/dashboard/, unless that is up to date. The kernels must have been built.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../", import.meta.url));
const target = join(root, "build/dashboard"), stampFile = join(root, "build/dashboard.stamp");

const filesIn = (folder: string): string[] => fs.readdirSync(folder).sort().map((name) => join(folder, name));
const entries = filesIn(join(root, "src/dashboard/pages")), assets = filesIn(join(root, "src/dashboard/static"));
const partsFolder = join(root, "src/dashboard/html");
const recipes = ["deno.json", "scripts/build-dashboard.ts", "scripts/decoder-workers.ts"].map((path) =>
  join(root, path)
);

/** The entries and every module of ours that they import. */
function modules(): Set<string> {
  const found = new Set(entries);
  for (const file of found) {
    for (const [, path] of fs.readFileSync(file, "utf8").matchAll(/(?:from |import[ (])"(\.[^"]+)"/g)) {
      found.add(join(dirname(file), path));
    }
  }
  return found;
}

function sourceStamp(): string {
  const hash = createHash("sha256");
  for (const file of [...modules(), ...assets, ...filesIn(partsFolder), ...recipes]) {
    hash.update(relative(root, file)).update(fs.readFileSync(file));
  }
  return hash.digest("hex");
}

/** The stamp file holds the sources' hash and then the names of the files made from them. */
function isFresh(stamp: string): boolean {
  if (!fs.existsSync(stampFile)) return false;
  const [built, ...names] = fs.readFileSync(stampFile, "utf8").split("\n");
  return built === stamp && names.every((name) => fs.existsSync(join(target, name)));
}

/** A page's markup, with a file of src/dashboard/html/ in the place of each `<!-- include NAME -->`. */
function withParts(file: string): string {
  return fs.readFileSync(file, "utf8")
    .replace(/<!-- include (\S+) -->/g, (_, name: string) => withParts(join(partsFolder, name)).trimEnd());
}

async function build(stamp: string, scratch: string): Promise<void> {
  const flags = ["--quiet", "--platform", "browser", "--minify", "--code-splitting", "--outdir", scratch];
  const bundle = new Deno.Command(Deno.execPath(), { args: ["bundle", ...flags, ...entries], cwd: root });
  const { success, stderr } = await bundle.output();
  if (!success) throw new Error(`The dashboard did not build:\n${new TextDecoder().decode(stderr)}`);
  for (const asset of assets) {
    fs.writeFileSync(
      join(scratch, basename(asset)),
      asset.endsWith(".html") ? withParts(asset) : fs.readFileSync(asset),
    );
  }
  const { decoderWorkerFiles } = await import("./decoder-workers.ts");
  for (const [name, content] of Object.entries(decoderWorkerFiles())) fs.writeFileSync(join(scratch, name), content);

  // Renamed into place one by one, so that a running service never serves half a file.
  const names = fs.readdirSync(scratch);
  for (const name of names) fs.renameSync(join(scratch, name), join(target, name));
  for (const name of fs.readdirSync(target)) if (!names.includes(name)) fs.rmSync(join(target, name), { force: true });
  fs.writeFileSync(stampFile, [stamp, ...names].join("\n"));
}

const stamp = sourceStamp();
if (!isFresh(stamp)) {
  console.error("Building the dashboard…");
  fs.mkdirSync(target, { recursive: true });
  const scratch = fs.mkdtempSync(`${target}-`);
  await build(stamp, scratch).finally(() => fs.rmSync(scratch, { recursive: true }));
}
