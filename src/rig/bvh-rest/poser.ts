// Builds a rest pose out of a posed skeleton, by turning its nodes in neutral space.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { SIDES } from "../../pose/humanoid.ts";
import { type BoneMap, type RigNode, withAncestors } from "../rig.ts";
import { BvhFigure } from "./figure.ts";

export class Poser {
  /** The lowest node that carries the whole body. Those above it only place the body, and are left unturned. */
  readonly base: number;
  readonly #nodes: RigNode[];
  readonly #bones: BoneMap;

  constructor({ nodes, bones }: BvhFigure) {
    const carriers = (["hips", "leftUpperLeg", "rightUpperLeg", "leftUpperArm"] as const)
      .map((bone) => withAncestors(nodes, [bones[bone]!]));
    const common = [...nodes.keys()].filter((node) => carriers.every((isAbove) => isAbove[node]));
    this.base = common.pop() ?? carriers[0].indexOf(true);
    this.#nodes = [...nodes];
    this.#bones = bones;
    for (const node of common) this.#nodes[node] = { ...nodes[node], translation: vec3.ZERO, rotation: quat.IDENTITY };
  }

  /** A node's world rotation. */
  rotation(node: number): Quat {
    let rotation = quat.IDENTITY;
    for (; node >= 0; node = this.#nodes[node].parent) rotation = quat.multiply(this.#nodes[node].rotation, rotation);
    return rotation;
  }

  /** Gives a node a world rotation. What is below it goes along. */
  orient(node: number, rotation: Quat): void {
    const local = quat.multiply(quat.invert(this.rotation(this.#nodes[node].parent)), rotation);
    this.#nodes[node] = { ...this.#nodes[node], rotation: quat.normalize(local) };
  }

  /** From a node to one below it, in the upper one's space. */
  offset(node: number, below: number): Vec3 {
    let offset = vec3.ZERO;
    for (; below > node; below = this.#nodes[below].parent) {
      offset = vec3.add(this.#nodes[below].translation, quat.rotate(this.#nodes[below].rotation, offset));
    }
    return offset;
  }

  /** Turns a node the shortest way, until a direction in its own space is `along`. */
  aim(node: number, direction: Vec3, along: Vec3): void {
    const rotation = this.rotation(node);
    this.orient(node, quat.multiply(quat.fromTo(quat.rotate(rotation, direction), along), rotation));
  }

  /** The nodes, over the origin and with the lowest joint of the feet on the floor. */
  standing(): RigNode[] {
    const figure = new BvhFigure(this.#nodes, this.#bones), [x, , z] = figure.between("UpperLeg");
    const inFoot = new Set(SIDES.map((side) => figure.chain(side, "leg").at(-1)!));
    this.#nodes.forEach(({ parent }, node) => inFoot.has(parent) && inFoot.add(node));
    const floor = Math.min(...[...inFoot].map((node) => figure.world[node].position[1])), base = this.#nodes[this.base];
    return this.#nodes.with(this.base, { ...base, translation: vec3.sub(base.translation, [x, floor, z]) });
  }
}
