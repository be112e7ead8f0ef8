// Things that characters hold or wear: small rigs of any shape, with clips of their own.
import type { HumanBone } from "../../pose/humanoid.ts";
import type { RigNode } from "../../rig/rig.ts";
import type { Channel } from "../clips/channel.ts";
import type { Cutout } from "../parts.ts";

export const MAX_ITEM_NODES = 256;

export interface ItemClip {
  readonly name: string;
  /** Seconds. */
  readonly duration: number;
  /** The properties that it keys. It leaves all others to the tracks below it. */
  readonly channels: readonly Channel[];
}

/** An item from a glTF file has no slots: its own meshes draw it. */
export interface Item extends Cutout {
  readonly name: string;
  /** Parents first, at rest, in metres. When attached, the origin is the bone's joint and the axes are the T-pose's. */
  readonly nodes: readonly RigNode[];
  /** The bone that it is made for, where a scene names none. */
  readonly bone?: HumanBone;
  /** By name. The item plays the one that is named like its holder's clip. */
  readonly clips: ReadonlyMap<string, ItemClip>;
}
