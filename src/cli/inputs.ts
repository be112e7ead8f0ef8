// Opens the recordings and rigs that a command line names.
import { existsSync } from "node:fs";
import { parse } from "node:path";
import { inFile, parseOrRefuse, PosewireError, quote } from "../errors.ts";
import { type Format, holdsClips } from "../export/formats.ts";
import type { Character } from "../export/writer.ts";
import { BUILT_IN_RIG_NAMES, builtInRig } from "../rig/built-in.ts";
import { hasModel, type Rig } from "../rig/rig.ts";
import { readFile } from "../server/store/files.ts";
import { reasonOf } from "../server/system-errors.ts";
import { boneMapSchema, type BoneOverrides } from "../stage/protocol.ts";
import { joinBytes } from "../text/bytes.ts";
import { describeWrongFile, ROLES } from "../text/file-kind.ts";
import { isFrameFolder, readFrameFolder } from "./frame-folder.ts";
import { filesBeside, readModelFiles } from "./model-files.ts";
import { STDIN, UsageError } from "./terminal.ts";

export interface BoneFlags {
  readonly boneMap?: string;
  readonly bone?: readonly string[];
}

export function openInput(path: string): AsyncIterable<Uint8Array> {
  if (path !== STDIN && path !== "/dev/stdin") return isFrameFolder(path) ? readFrameFolder(path) : readFile(path);
  if (Deno.stdin.isTerminal()) {
    throw new UsageError("Nothing is piped to stdin: pipe a recording in, or name its file.");
  }
  return Deno.stdin.readable;
}

/** Runs `work`, and puts the file's name before a refusal of its content. One of a path or a flag names its own. */
export async function aboutFile<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw inFile(path === STDIN ? "stdin" : path, error);
  }
}

async function readWhole(path: string): Promise<Uint8Array> {
  return joinBytes(await Array.fromAsync(readFile(path)));
}

async function readBoneMapFile(path: string): Promise<BoneOverrides> {
  const bytes = await readWhole(path), text = new TextDecoder().decode(bytes);
  try {
    return parseOrRefuse(boneMapSchema, JSON.parse(text), "invalid-bone-map", "bone map");
  } catch (error) {
    const fault = describeWrongFile(bytes, "boneMap") ?? `${reasonOf(error)}. Give ${ROLES.boneMap.formats}.`;
    throw new PosewireError("invalid-bone-map", `Cannot use "${path}": ${fault}`);
  }
}

function parseBonePair(pair: string): [bone: string, node: string | null] {
  const [, bone, node] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (bone === undefined) throw new UsageError(`--bone is ${quote(pair)}: give BONE=NODE, such as hips=Pelvis.`);
  return [bone, node || null];
}

export function refuseBoneFlags({ boneMap, bone }: BoneFlags, subject: string): void {
  if (boneMap === undefined && bone === undefined) return;
  throw new UsageError(`--bone and --bone-map correct a rig file, and ${subject}: leave them out.`);
}

/** A built-in rig, or a file's. `--bone` overrides `--bone-map`. */
export async function openRig(nameOrPath: string, flags: BoneFlags): Promise<Rig> {
  const builtIn = builtInRig(nameOrPath);
  if (builtIn) {
    refuseBoneFlags(flags, `${quote(nameOrPath)} is built in`);
    return builtIn;
  }
  if (!/[./\\]/.test(nameOrPath) && !existsSync(nameOrPath)) {
    const choices = BUILT_IN_RIG_NAMES.join(", ");
    throw new UsageError(`There is no rig named ${quote(nameOrPath)}: choose ${choices}, or give a rig file's path.`);
  }
  const pairs = Object.fromEntries(flags.bone?.map(parseBonePair) ?? []);
  const boneMap = { ...flags.boneMap === undefined ? {} : await readBoneMapFile(flags.boneMap), ...pairs };
  const { readRig } = await import("../rig/load.ts");
  const remedyFor = (bone: string): string => `Assign each with --bone ${bone}=NODE or --bone-map FILE.json.`;
  const bytes = await readWhole(nameOrPath), { name } = parse(nameOrPath);
  return aboutFile(nameOrPath, () => readRig(bytes, { name, boneMap, remedyFor, resolve: filesBeside(nameOrPath) }));
}

/** A rig, and its model if the format shows one. */
export async function openCharacter(
  nameOrPath: string,
  flags: BoneFlags,
  format: Format,
): Promise<Character & { rig: Rig }> {
  const rig = await openRig(nameOrPath, flags);
  return holdsClips(format) && hasModel(rig)
    ? { rig, model: await aboutFile(nameOrPath, async () => readModelFiles(nameOrPath, await readWhole(nameOrPath))) }
    : { rig };
}
