// An FBX scene is a flat list of objects, and connections between their ids.
import { groupBy } from "../../math/group.ts";
import type { Stash } from "../key-buffer.ts";
import { array, int, type OutputRecord, type OutputValue } from "./binary.ts";

export const SCENE_ROOT = 0n;
const FIRST_ID = 1_000_000;
const MAX_NAME_LENGTH = 200;

/** The class that follows an object's name, where that is not its record's name. */
const CLASSES: Readonly<Record<string, string>> = {
  AnimationStack: "AnimStack",
  AnimationLayer: "AnimLayer",
  AnimationCurveNode: "AnimCurveNode",
  AnimationCurve: "AnimCurve",
  Cluster: "SubDeformer",
  BlendShapeChannel: "SubDeformer",
};

/** A property's type, the label that goes with it, and whether a take may key it. */
const TYPES = {
  int: ["int", "Integer", ""],
  enum: ["enum", "", ""],
  bool: ["bool", "", ""],
  double: ["double", "Number", ""],
  vector: ["Vector3D", "Vector", ""],
  text: ["KString", "", ""],
  path: ["KString", "XRefUrl", ""],
  time: ["KTime", "Time", ""],
  number: ["Number", "", "A"],
  color: ["Color", "", "A"],
} as const;

/** The type `own` is that of a node's three transforms, which is named as they are. */
export type Property = readonly [name: string, type: keyof typeof TYPES | "own", ...values: OutputValue[]];

export function properties(...all: readonly Property[]): OutputRecord {
  const records = all.map(([name, type, ...values]): OutputRecord => {
    const isWhole = type === "int" || type === "enum" || type === "bool";
    return ["P", [
      name,
      ...type === "own" ? [name, "", "A"] : TYPES[type],
      ...isWhole ? [int(Number(values[0]))] : values,
    ]];
  });
  return ["Properties70", [], records];
}

export const version = (number: number): OutputRecord => ["Version", [int(number)]];

/** Readers find things by name, so each must be their own, even to those that drop its punctuation. */
export class UniqueNames {
  readonly #taken = new Set<string>();

  /** A control character or `::` would part the name from its class. */
  take(wanted: string): string {
    const plain = wanted.slice(0, MAX_NAME_LENGTH).toWellFormed().replace(/\p{Cc}|::+/gu, "_");
    const keyOf = (name: string): string => name.replace(/\s/g, "_").replace(/[[\].:/]/g, "");
    let name = plain;
    for (let n = 2; keyOf(name) === "" || this.#taken.has(keyOf(name)); n++) name = `${plain}_${n}`;
    this.#taken.add(keyOf(name));
    return name;
  }
}

export class FbxObjects {
  readonly #objects: OutputRecord[] = [];
  readonly #connections: OutputRecord[] = [];

  constructor(private readonly stash: Stash) {}

  array(numbers: Parameters<typeof array>[0], deflates?: boolean): OutputValue {
    return array(numbers, this.stash, deflates);
  }

  /** Returns its id. */
  add(type: string, name: string, subtype: string, children: readonly OutputRecord[]): bigint {
    const id = BigInt(FIRST_ID + this.#objects.length);
    this.#objects.push([type, [id, `${name}\0\x01${CLASSES[subtype] ?? CLASSES[type] ?? type}`, subtype], children]);
    return id;
  }

  /** To the object `to`, or to one of its properties. */
  connect(from: bigint, to: bigint, property?: string): void {
    this.#connections.push(["C", property ? ["OP", from, to, property] : ["OO", from, to]]);
  }

  records(): OutputRecord[] {
    const counts = [...groupBy(this.#objects, ([type]) => type)].map(([type, all]) => [type, all.length] as const);
    const types = [["GlobalSettings", 1] as const, ...counts]
      .map(([type, count]): OutputRecord => ["ObjectType", [type], [["Count", [int(count)]]]]);
    return [
      ["Definitions", [], [version(100), ["Count", [int(this.#objects.length + 1)]], ...types]],
      ["Objects", [], this.#objects],
      ["Connections", [], this.#connections],
    ];
  }
}
