// The skeleton files of MSR Daily Activity 3D: the counts of frames and joints, then each frame's count of lines. A
// joint has two, of its position and of its place in the picture, and each ends with a confidence that is of no use.
import { BODY_SLOTS, type SensedBody } from "../frame.ts";
import { KINECT1 } from "../sensors/kinect.ts";
import { bodyBuilder } from "./body-builder.ts";
import { widthOf } from "./cells.ts";
import { type CountedFormat, isCount } from "./counted.ts";

const JOINTS = KINECT1.joints.length, BODY_LINES = 2 * JOINTS, WIDTH = 4;
const POSITION = { x: 0, y: 1, z: 2 };

export const MSR: CountedFormat = {
  layout: "msr",

  findStart: (rows) =>
    rows.findIndex((cells, i) =>
      widthOf(cells) === 2 && /^\d+$/.test(cells[0]) && cells[1] === String(JOINTS) && isCount(rows[i + 1]) &&
      Number(rows[i + 1][0]) % BODY_LINES === 0
    ),

  *head() {
    const cells = yield ["the count of frames and joints", 2];
    if (cells.number(1) !== JOINTS) throw cells.refusal(1, `Give ${JOINTS} joints`);
    return cells.integer(0, Number.MAX_SAFE_INTEGER, "the number of frames");
  },

  *frame() {
    const counted = yield ["a frame's count of lines", 1], meaning = `${BODY_LINES} for each body`;
    const count = counted.integer(0, BODY_SLOTS * BODY_LINES, meaning) / BODY_LINES, bodies: SensedBody[] = [];
    if (!Number.isInteger(count)) throw counted.refusal(0, `Give ${meaning}`);
    for (let slot = 0; slot < count; slot++) {
      const partial = bodyBuilder({ sensor: KINECT1 });
      for (let joint = 0; joint < JOINTS; joint++) {
        partial.setJoint(joint, yield ["a joint's position", WIDTH], POSITION);
        yield ["a joint's place in the picture", WIDTH];
      }
      const body = partial.finish(undefined, slot);
      if (body) bodies.push(body);
    }
    return bodies;
  },
};
