// What the manual points at must be there: files, headings, source paths and flags.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildProgram } from "../src/cli/program.ts";
import { pages, root } from "./support.ts";

const read = (page) => Deno.readTextFileSync(root + page);
const prose = (page) => read(page).replace(/^ *```[^]*?^ *```$|<!--[^]*?-->/gm, "");

/** As GitHub makes them: lower case, no punctuation, hyphens for spaces, and a number for each repeat. */
function anchorsOf(page) {
  const names = [...prose(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading.replace(/\]\(.*?\)/g, "").toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, "").replaceAll(" ", "-")
  );
  return names.map((name, i) => {
    const earlier = names.slice(0, i).filter((other) => other === name).length;
    return earlier ? `${name}-${earlier}` : name;
  });
}

function resolves(page, link) {
  const [path, anchor] = decodeURI(link).split("#"), target = path ? join(dirname(page), path) : page;
  if (target.startsWith("..") || !existsSync(root + target)) return false;
  return anchor === undefined || anchorsOf(target).includes(anchor);
}

/** Each page with each match of the pattern in it. */
function mentions(textOf, pattern) {
  const found = pages.flatMap((page) => [...textOf(page).matchAll(pattern)].map(([match]) => [page, match]));
  assert.ok(found.length > 0, `nothing matches ${pattern}`);
  return found;
}

Deno.test("every relative link and anchor in the manual resolves", () => {
  const links = mentions(prose, /(?<=\]\(|^\[[^\]]+\]: )(?![a-z]+:)[^)\s]+/gm);
  assert.deepEqual(links.filter(([page, link]) => !resolves(page, link)), []);
});

Deno.test("every source file that the manual names exists", () => {
  const paths = mentions(read, /(?<=[\s`"(]|\.\/)(\.ci|assembly|bin|examples|scripts|src|tests)\/[\w./-]+\.\w+/g);
  assert.deepEqual(paths.filter(([, path]) => !existsSync(root + path)), []);
});

Deno.test("docs/cli.md lists every flag of serve, and no other", () => {
  const { options } = buildProgram().commands.find((command) => command.name() === "serve");
  const [section] = /^## serve$[^]*?(?=^## )/m.exec(read("docs/cli.md"));
  assert.deepEqual(section.match(/(?<=`)--[\w-]+/g).sort(), options.map(({ long }) => long).sort());
});

Deno.test("a page that runs curl says what PowerShell needs, and quotes the @ that PowerShell would refuse", () => {
  const commands = mentions(read, /^curl .*/gm);
  assert.deepEqual(commands.filter(([page]) => !prose(page).includes("cli.md#powershell")), []);
  assert.deepEqual(commands.filter(([, command]) => command.includes(" @")), []);
});
