// From a file's unit and axes to glTF's. The unit is multiplied into every length, so that no node is scaled for it.
// The axes become the rotation of one root node, so that the other nodes keep the rotations that the file gives them.
import * as mat4 from "../math/mat4.ts";
import type { Mat4, Trs } from "../math/mat4.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { invalidFbx } from "./limits.ts";
import type { Properties } from "./properties.ts";

/** In the order of glTF's X, Y and Z. */
const AXES = ["CoordAxis", "UpAxis", "FrontAxis"];

export class FileSpace {
  /** Of the root node. */
  readonly rotation: Quat;
  /** From the file's coordinates to those below the root node: metres, and right-handed. */
  readonly toLocal: Mat4;
  /** From the file's world to glTF's. */
  readonly toWorld: Mat4;
  readonly #isMirrored: boolean;

  constructor(settings: Properties) {
    const centimetres = settings.number("UnitScaleFactor", 1), metres = centimetres / 100;
    if (!(centimetres > 1e-9 && centimetres < 1e9)) throw invalidFbx(`has a unit of ${centimetres} cm`);
    const axes = AXES.map((name, usual) => settings.number(name, usual));
    if (axes.toSorted().join() !== "0,1,2") throw invalidFbx(`has ${axes.join(", ")} for its three axes`);
    const [x, y, z] = axes.map((axis, i): Vec3 =>
      vec3.scale([vec3.X, vec3.Y, vec3.Z][axis], settings.number(`${AXES[i]}Sign`, 1) < 0 ? -1 : 1)
    );
    const hand = vec3.dot(vec3.cross(x, y), z), mirror = (v: Vec3): Vec3 => [hand * v[0], v[1], v[2]];
    this.#isMirrored = hand < 0;
    this.rotation = quat.invert(quat.fromAxes(mirror(x), mirror(y), mirror(z)));
    this.toLocal = mat4.scaling(mirror([metres, metres, metres]));
    const root = mat4.compose({ translation: vec3.ZERO, rotation: this.rotation, scale: [1, 1, 1] });
    this.toWorld = mat4.multiply(root, this.toLocal);
  }

  /** A node's local transform, as glTF has it. */
  convert({ translation, rotation, scale }: Trs): Trs {
    return {
      translation: mat4.transformVector(this.toLocal, translation),
      rotation: this.convertRotation(rotation),
      scale,
    };
  }

  convertRotation([x, y, z, w]: Quat): Quat {
    return this.#isMirrored ? [x, -y, -z, w] : [x, y, z, w];
  }
}
