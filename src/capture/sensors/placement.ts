// Puts a body that came without depth into camera space. Its size in the picture says how far away it is, and its place
// there says in which direction. Each frame is placed alone: solve/grounding.ts takes out what that gets wrong.
import { BODY_ORIENTATIONS, BODY_POSITIONS } from "../../kernels/body-layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { isSeen, positionIn } from "../body-row.ts";
import type { Unplaced } from "../frame.ts";
import { Joint, JOINT_NAMES } from "../joints.ts";

/** In lengths of the picture's longer side: a lens that sees 65° across it, as webcams and phones do. */
const FOCAL_LENGTH = 0.785;
/** Where a body without a picture has its feet, in lengths of its spine. */
const USUAL_PLACE: Vec3 = [0, -1.7, 5.5];
/** The joints that show the scale. The others are blends of these, or too small to count. */
const MEASURED = JOINT_NAMES.flatMap((name, joint) =>
  /^(shoulder|elbow|wrist|hip|knee|ankle)|^neck/.test(name) ? joint : []
);
const IS_IN_LEG = JOINT_NAMES.map((name) => /^(hip|knee|ankle|foot)/.test(name));
const ANKLES = [Joint.ankleLeft, Joint.ankleRight];

const mean = (points: readonly Vec3[]): Vec3 => vec3.scale(points.reduce(vec3.add), 1 / points.length);

/** Turns each seen joint and its quaternion by `rotation`, then puts it where `to` says. */
function move(row: Float32Array, rotation: Quat, to: (position: Vec3, joint: number) => Vec3): void {
  JOINT_NAMES.forEach((_, joint) => {
    if (!isSeen(row, joint)) return;
    const at = BODY_ORIENTATIONS + 4 * joint;
    row.set(to(quat.rotate(rotation, positionIn(row, joint)), joint), BODY_POSITIONS + 4 * joint);
    row.set(quat.multiply(rotation, quat.read(row, at)), at);
  });
}

/** With nothing to show travel, the body stands on its lower foot, so that a squat still sinks. */
function standOnFeet(row: Float32Array): void {
  const feet = ANKLES.filter((joint) => isSeen(row, joint)).map((joint) => positionIn(row, joint));
  const spine = vec3.distance(positionIn(row, Joint.spineBase), positionIn(row, Joint.spineShoulder));
  const [x, , z] = feet.length > 0 ? mean(feet) : vec3.ZERO;
  const y = feet.length > 0 ? Math.min(...feet.map((foot) => foot[1])) : -1.5 * spine;
  const shift = vec3.sub(vec3.scale(USUAL_PLACE, spine), [x, y, z]);
  move(row, quat.IDENTITY, (position) => vec3.add(position, shift));
}

export class ImagePlacer {
  /** Per axis of the picture, over all frames: Σ body · picture, and Σ body². They give its shape where nobody says. */
  readonly #products = [0, 0];
  readonly #squares = [0, 0];

  /** Moves the body in `row`, by weak perspective: one scale for all its joints. */
  place(row: Float32Array, { picture, aspect }: Unplaced): void {
    const joints = MEASURED.filter((joint) => isSeen(row, joint) && picture[joint]);
    if (joints.length < 3) return standOnFeet(row);
    // From the picture's middle, along camera space's axes.
    const flat = (joint: number): Vec3 => [0.5 - picture[joint]![0], 0.5 - picture[joint]![1], 0];
    const centre = mean(joints.map((joint) => positionIn(row, joint))), flatCentre = mean(joints.map(flat));
    const products = [0, 0], squares = [0, 0];
    for (const joint of joints) {
      const offset = vec3.sub(positionIn(row, joint), centre), flatOffset = vec3.sub(flat(joint), flatCentre);
      for (const axis of [0, 1]) products[axis] += offset[axis] * flatOffset[axis], squares[axis] += offset[axis] ** 2;
    }
    const shape = aspect ?? this.#guessAspect(products, squares), focal = FOCAL_LENGTH * Math.max(shape, 1);
    const scale = (shape * products[0] + products[1]) / (squares[0] + squares[1]);
    if (!(scale > 0 && shape > 0)) return standOnFeet(row);

    // The tracker sees a crop, as if the camera looked straight at the body.
    const rayOf = ([u, v]: Vec3): Vec3 => [shape * u / focal, v / focal, 1];
    const toward = rayOf(flatCentre), rotation = quat.fromTo(vec3.Z, vec3.normalize(toward));
    const shift = vec3.sub(vec3.scale(toward, focal / scale), quat.rotate(rotation, centre));
    // The picture and the body each give a joint's direction. The legs take the picture's, in which a planted foot is still.
    const placed = (position: Vec3, joint: number): Vec3 => {
      const at = vec3.add(position, shift), ray = picture[joint] && vec3.normalize(rayOf(flat(joint)));
      return ray ? vec3.lerp(at, vec3.scale(ray, vec3.dot(at, ray)), IS_IN_LEG[joint] ? 1 : 0.5) : at;
    };
    const head = vec3.sub(positionIn(row, Joint.head), positionIn(row, Joint.neck));
    move(row, rotation, placed);
    if (!isSeen(row, Joint.head)) return;
    row.set(vec3.add(positionIn(row, Joint.neck), quat.rotate(rotation, head)), BODY_POSITIONS + 4 * Joint.head);
  }

  #guessAspect(products: readonly number[], squares: readonly number[]): number {
    const [across, up] = [0, 1].map((axis) =>
      (this.#products[axis] += products[axis]) / (this.#squares[axis] += squares[axis])
    );
    return up / across;
  }
}
